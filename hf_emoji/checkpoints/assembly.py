"""Putting emoji-fusion-en together from the shipped text model, our small image pieces and SigLIP's tower."""

import hashlib
import json
import logging
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import constants

from ..files.atomic import new_folder
from . import FOLDER, PHOTO_MODEL, TEXT_MODEL

logger = logging.getLogger(__name__)

PIECES = FOLDER / PHOTO_MODEL / "image_pieces.safetensors"
RECORD = FOLDER / PHOTO_MODEL / "training.json"


def assembled() -> Path:
    """The checkpoint in the cache. Its name changes with its ingredients, so an upgrade gets a new one."""
    digest = hashlib.sha256()
    for path in (PIECES, RECORD, *sorted((FOLDER / TEXT_MODEL).iterdir()), *sorted((FOLDER.parent / "models").glob("*.py"))):
        digest.update(path.read_bytes())
    out = Path(constants.HF_ASSETS_CACHE) / "hf_emoji" / f"{PHOTO_MODEL}-{digest.hexdigest()[:12]}"
    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(out.with_name(f"{out.name}.waiting")):
            if not out.exists():  # another process may have finished while this one waited
                logger.warning(f"Setting up {PHOTO_MODEL}, once. Its image tower is an 813 MB download")
                with new_folder(out, "model") as folder:
                    _assemble(folder)
    return out


def zero_shot_fusion(text: Any, pieces: Path, scale: float, prior_weight: float, side_share: float) -> Any:
    """An emoji's image logit is its text embedding's similarity to the photo, less its mean over photos."""
    import torch
    from safetensors import safe_open

    from ..models.configuration import EmojiImageConfig
    from ..models.image import EmojiImage
    from ..training.adapting import relabelled
    from ..training.starting import new_fusion_model
    from .siglip import BACKBONE, tower_weights

    labels = text.config.label_table()
    image = EmojiImage(EmojiImageConfig(**labels | {"tasks": ["emoji"]}, backbone=BACKBONE, unit_length=True))
    image.backbone.load_state_dict(tower_weights())
    with safe_open(pieces, "pt") as file:
        row_of = {emoji: row for row, emoji in enumerate(file.metadata()["emojis"].split())}
        rows = [row_of[emoji] for emoji in text.config.labels_of("emoji")]
        directions, means = file.get_tensor("directions")[rows].float(), file.get_tensor("means")[rows]
    bias = prior_weight * torch.tensor(labels["prior"]).log() - scale * means
    image.heads["emoji"].load_state_dict({"weight": scale * directions, "bias": bias})
    return new_fusion_model(text, relabelled(image, labels), labels, side_share=side_share, dropout=0.1).eval()


def _assemble(folder: Path) -> None:
    from transformers import ViTImageProcessor

    from ..hub.cards import write_card
    from ..loading import load_pipeline
    from ..models.saving import save_model
    from .siglip import PREPROCESSING

    text, record = load_pipeline(FOLDER / TEXT_MODEL, "cpu"), json.loads(RECORD.read_text("utf-8"))
    save_model(folder, zero_shot_fusion(text.model, PIECES, **record["settings"]), text.tokenizer, ViTImageProcessor(**PREPROCESSING))
    write_card(folder, PHOTO_MODEL, record)
