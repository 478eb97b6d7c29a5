"""From a shipped name, a folder or a Hub id to something that suggests emojis."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .checkpoints import SHIPPED, TEXT_MODEL, checkpoint
from .errors import UserError, require

if TYPE_CHECKING:
    from .inference.suggester import Suggester

ONNX_FILE = "model.onnx"
PHOTO_TYPES = ("emoji-image", "emoji-fusion")


def download(repository: str, kind: str = "model", **options: Any) -> Path:
    """A Hub repository's files, from the cache if the network is down."""
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", repository) or Path(repository).parent.is_dir():
        shipped = f" The shipped models are {' and '.join(SHIPPED)}." * (kind == "model")
        raise UserError(f"There is no folder {repository}, and it is no Hub id (account/name).{shipped}")
    from huggingface_hub import snapshot_download

    from .hub.access import explained

    with explained(repository):
        return Path(snapshot_download(repository, repo_type=kind, **options))


def locate(model: str | Path) -> Path:
    """The folder of a model."""
    if Path(model).exists():
        folder = Path(model)
    else:
        folder = Path(checkpoint(str(model))) if model in SHIPPED else download(str(model))
    if not (folder / "config.json").is_file() or not str(read_config(folder).get("model_type")).startswith("emoji-"):
        raise UserError(f"{model} is not an hf_emoji model: it has no config.json that says so")
    return folder


def read_config(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / "config.json").read_text("utf-8"))
    except json.JSONDecodeError as error:
        raise UserError(f"{folder / 'config.json'} is damaged: {error}") from error


def load(model: str | Path = TEXT_MODEL, device: str | None = None) -> "Suggester":
    """The `emoji-prediction` pipeline for a model; for an exported folder, its twin that needs no torch."""
    folder = locate(model)
    if (folder / ONNX_FILE).exists():
        require("export")
        from .inference.exported import ExportedModel

        return ExportedModel(folder)
    return load_pipeline(folder, device)


def load_pipeline(model: str | Path, device: str | None = None) -> Any:
    """The PyTorch pipeline, with the model and its preprocessors as attributes."""
    folder = locate(model)
    if not any(folder.glob("model*.safetensors")):
        raise UserError(f"{model} has no model.safetensors. This needs the trained model's folder, not an exported one")
    model_type = read_config(folder)["model_type"]
    with_photos = model_type in PHOTO_TYPES
    if with_photos:
        require("photos")
    import transformers
    from safetensors import SafetensorError

    from .inference.pipeline import EmojiPipeline
    from .registration import model_class

    try:
        network = model_class(model_type).from_pretrained(folder, use_safetensors=True)
    except SafetensorError as error:
        raise UserError(f"The weights in {model} are damaged ({error}). Copy or download the model again") from error
    if not (folder / "tokenizer.json").is_file():
        raise UserError(f"{model} has no tokenizer.json. Copy or download the model again")
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(folder)
    images = transformers.ViTImageProcessor.from_pretrained(folder) if with_photos else None
    return EmojiPipeline(network, tokenizer=tokenizer, image_processor=images, device=device, task="emoji-prediction")
