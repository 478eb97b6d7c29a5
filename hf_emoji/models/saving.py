"""A checkpoint as a complete repository: weights, config, preprocessors and code."""

import shutil
from pathlib import Path
from typing import Any

from .base import EmojiModel
from .processing import EmojiProcessor


def save_model(folder: Path, model: EmojiModel, tokenizer: Any, image_processor: Any = None) -> None:
    # A model class writes only its AutoModel entry; the stock classification pipeline needs the other.
    code = f"{type(model).__module__.rpartition('.')[2]}.{type(model).__name__}"
    model.config.auto_map = {"AutoModelForSequenceClassification": code}
    model.save_pretrained(folder)
    tokenizer.backend_tokenizer.no_padding()  # left over from the last call, and other languages would obey it
    tokenizer.save_pretrained(folder)
    if image_processor is not None:
        image_processor.save_pretrained(folder)
        EmojiProcessor(image_processor, tokenizer).save_pretrained(folder)
    shutil.copymode(folder / "config.json", folder / "model.safetensors")  # safetensors writes for the owner only
