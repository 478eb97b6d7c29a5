"""Emoji prediction for text and photos, as Hugging Face models."""

from .errors import UserError
from .hooks import register_with_transformers
from .loading import checkpoint, load

__all__ = ["UserError", "checkpoint", "load"]

register_with_transformers()
