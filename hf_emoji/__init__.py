"""Emoji prediction for text and photos, as Hugging Face models."""

from importlib import import_module

from wrapt import register_post_import_hook

from .checkpoints import checkpoint
from .errors import UserError
from .loading import load

__all__ = ["UserError", "checkpoint", "load"]

# Registering imports torch, which takes seconds, so it waits until the program imports transformers itself.
register_post_import_hook(lambda _: import_module("hf_emoji.registration"), "transformers")
register_post_import_hook(lambda _: import_module("hf_emoji.inference.pipeline"), "transformers.pipelines")
