"""Putting emoji-fusion-en together from the shipped text model, our small image pieces and SigLIP's tower."""

import json
import logging
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from huggingface_hub import constants
from safetensors import safe_open
from transformers import ViTImageProcessor

from ..cards import write_card
from ..checkpoints import FOLDER, PHOTO_MODEL, TEXT_MODEL
from ..emojis import find, is_flag, table
from ..files.atomic import digest_of, new_folder
from ..models.configuration import EmojiImageConfig
from ..models.fusion import EmojiFusion
from ..models.image import EmojiImage
from ..models.relabelling import relabelled
from ..parts import Parts
from . import siglip

logger = logging.getLogger(__name__)

PIECES = FOLDER / PHOTO_MODEL / "image_pieces.safetensors"
LOOKALIKE_SHARE = 0.5
CAUTION = 0.035  # in similarity: how much more clearly a photo must show a flag or an ape than anything else
APES = find("🐒🐵🦍🦧")
RECORD = FOLDER / PHOTO_MODEL / "training.json"


def assembled() -> Path:
    """The checkpoint in the cache. Its name changes with its ingredients, so an upgrade gets a new one."""
    digest = digest_of(
        [PIECES, RECORD, *sorted((FOLDER / TEXT_MODEL).iterdir()), *sorted((FOLDER.parent / "models").glob("*.py"))]
    )
    out = Path(constants.HF_ASSETS_CACHE) / "hf_emoji" / f"{PHOTO_MODEL}-{digest}"
    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(out.with_name(f"{out.name}.waiting")):
            if not out.exists():  # another process may have finished while this one waited
                logger.warning(f"Setting up {PHOTO_MODEL}, once. Its image tower is an 813 MB download")
                with new_folder(out, "model") as folder:
                    _assemble(folder)
    return out


def is_about_looks(emoji: str) -> bool:
    """Such an emoji would guess at someone's age, sex, body, faith or family. A baby is plain to see."""
    return emoji in find("👳👲🧕🤰🫃🫄") or (table()[emoji].subcategory in ("person", "family") and emoji != "👶")


def image_head(pieces: Path, config: Any, scale: float, prior_weight: float) -> dict[str, Any]:
    """An emoji's logit is its text embedding's similarity to the photo, less its usual similarity to any photo."""
    with safe_open(pieces, "pt") as file:
        row_of = {emoji: row for row, emoji in enumerate(file.metadata()["emojis"].split())}
        rows = [row_of[emoji] for emoji in config.labels.emojis]
        head = torch.cat([file.get_tensor("directions")[rows].float(), -file.get_tensor("usual")[rows, None]], dim=1)
    # An emoji scores by what sets it apart from its nearest commoner look-alike, or six dogs would fill the top five.
    log_prior, centred = torch.tensor(config.prior).log(), head - head.mean(0)
    unit = torch.nn.functional.normalize(centred[:, :-1], dim=1)
    likeness, lookalike = (unit @ unit.T).masked_fill(log_prior <= log_prior[:, None], 0).max(1)
    head = head - LOOKALIKE_SHARE * likeness[:, None] * centred[lookalike]
    # Left alone, a landscape or a face would call up a country. A caption can still ask for any of these.
    head[[is_about_looks(emoji) for emoji in config.labels.emojis]] = head.mean(0)
    head[[is_flag(emoji) or emoji in APES for emoji in config.labels.emojis], -1] -= CAUTION
    return {"weight": scale * head[:, :-1], "bias": scale * head[:, -1] + prior_weight * log_prior}


def zero_shot_fusion(text: Any, pieces: Path, scale: float, prior_weight: float, caption_weight: float) -> Any:
    labels = text.config.label_table()
    image = EmojiImage(EmojiImageConfig(**labels | {"tasks": ["emoji"]}, backbone=siglip.BACKBONE, unit_length=True))
    image.backbone.load_state_dict(siglip.tower_weights())
    image.heads["emoji"].load_state_dict(image_head(pieces, text.config, scale, prior_weight))
    model = EmojiFusion.of(text, relabelled(image, labels), dropout=0.1)
    model.add_up_sides(caption_weight)
    return model.eval()


def _assemble(folder: Path) -> None:
    text, record = Parts.load(FOLDER / TEXT_MODEL), json.loads(RECORD.read_text("utf-8"))
    model = zero_shot_fusion(text.model, PIECES, **record["settings"])
    Parts(model, text.tokenizer, ViTImageProcessor(**siglip.PREPROCESSING)).save(folder)
    write_card(folder, PHOTO_MODEL, record)
