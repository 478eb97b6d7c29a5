"""From a shipped name, a folder or a Hub id to something that suggests emojis."""

from pathlib import Path
from typing import Any

from .checkpoints import FOLDER, PHOTO_MODEL, SHIPPED, TEXT_MODEL
from .errors import UserError, require
from .files.downloads import download
from .runtime.folder import EXPORT_FILE, GRAPH_FILE, has_photo_side, read_config
from .runtime.onnx import onnx_suggester
from .runtime.suggester import Suggester


def checkpoint(name: str = TEXT_MODEL) -> str:
    """The folder of a shipped model. The photo model downloads its image tower on first use."""
    if name not in SHIPPED:
        raise UserError(f"No model named '{name}' ships with hf_emoji, only {', '.join(SHIPPED)}")
    if name != PHOTO_MODEL:
        return str(FOLDER / name)
    require("photos")
    from .photo_model.assembly import assembled

    return str(assembled())


def locate(model: str | Path) -> Path:
    """The folder of a model."""
    if Path(model).exists():
        folder = Path(model)
    else:
        folder = Path(checkpoint(str(model))) if model in SHIPPED else download(str(model))
    read_config(folder)
    return folder


def load(model: str | Path = TEXT_MODEL, device: str | None = None, exact: bool = False) -> Suggester:
    """A text model runs on onnxruntime. A photo model, or a device other than the CPU, takes PyTorch.

    It computes with 8-bit numbers where those are faster. With `exact`, it scores as the pipeline does.
    """
    folder = locate(model)
    if (folder / EXPORT_FILE).exists() or ((folder / GRAPH_FILE).exists() and (device or "cpu").startswith("cpu")):
        return onnx_suggester(folder, exact)
    pipeline = load_pipeline(folder, device)
    if pipeline.reads_photos and not exact:
        from .int8_tower import speed_up

        speed_up(pipeline.backend.image_side)
    return pipeline


def load_pipeline(model: str | Path, device: str | None = None) -> Any:
    """The transformers pipeline, with the PyTorch model and its preprocessors as attributes."""
    folder = locate(model)
    require("photos" if has_photo_side(folder) else "torch")
    from .parts import Parts
    from .pipeline import EmojiPipeline

    return EmojiPipeline(*Parts.load(folder), device=device)
