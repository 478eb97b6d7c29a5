"""Registering imports torch, which takes seconds, so it waits until the program imports transformers itself."""

import sys
from contextlib import suppress
from importlib import import_module
from pkgutil import iter_modules

from wrapt import register_post_import_hook

from . import models


def _register(module: str) -> None:
    # Either torch is not installed, or one of the models' files is half imported and its own hook will try again.
    with suppress(ImportError):
        if "transformers" in sys.modules:
            import_module(f"hf_emoji.{module}")


def register_with_transformers() -> None:
    for trigger in ("transformers", *(file.name for file in iter_modules(models.__path__, "hf_emoji.models."))):
        register_post_import_hook(lambda _: _register("registration"), trigger)
    register_post_import_hook(lambda _: _register("pipeline"), "transformers.pipelines")
