"""The `hf-emoji` program: arguments and printing. Each command is the module of its name, imported when it runs."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

import huggingface_hub
from wrapt import register_post_import_hook

from ..parallel import is_main

COMMANDS = {
    "predict": "Suggest emojis for typed posts, standard input or a file.",
    "search": "Find emojis by name, keyword, shortcode or meaning.",
    "embed": "Turn posts into vectors.",
    "explain": "Show which words, or which part of a photo, led to the suggestions.",
    "build": "Make a balanced, labelled data set from posts.",
    "train": "Train a model, or fine-tune one. After a crash, the same command resumes.",
    "evaluate": "Measure one or more models on a data set.",
    "experiments": "Run both papers' experiments on your posts. Finished runs are kept, so the same command resumes.",
    "export": "Write a text model as ONNX, for onnxruntime or the browser.",
    "vectors": "Export a model's emoji vectors, or list an emoji's nearest neighbours.",
    "push": "Upload a model, a data set or the Space to the Hugging Face Hub.",
    "demo": "Start the Gradio app.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    program = _Parser(prog="hf-emoji", description="Emoji prediction for text and photos.")
    commands = program.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        parser = commands.add_parser(name, help=purpose, description=purpose)
        if name in arguments[:1]:
            command = import_module(f".{name}", __name__)
            command.add_arguments(parser)
            parser.set_defaults(run=command.run)
    return program.parse_args(arguments)


def _hide_loading_bars(transformers: Any) -> None:
    """Weights load and save in a blink. Downloads keep their bars."""
    if not huggingface_hub.utils.are_progress_bars_disabled():
        transformers.logging.disable_progress_bar()
        huggingface_hub.utils.enable_progress_bars()


def _set_up_output() -> None:
    streams: list[Any] = [sys.stdout, sys.stderr]
    for stream in streams:
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # emojis, in any locale
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    register_post_import_hook(_hide_loading_bars, "transformers")
    ours = logging.getLogger("hf_emoji")
    ours.setLevel(logging.INFO if is_main() else logging.WARNING)
    ours.handlers = [logging.StreamHandler()]


def main(arguments: Sequence[str] | None = None) -> None:
    _set_up_output()
    options = parse(sys.argv[1:] if arguments is None else arguments)
    try:
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # `| head` has what it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if os.environ.get("HF_EMOJI_DEBUG"):
            raise
        # Libraries report bad input and full disks as all kinds of errors; any other kind keeps its name.
        expected = isinstance(error, ValueError | OSError)
        kind = "" if expected else f"{type(error).__name__} (HF_EMOJI_DEBUG=1 shows where): "
        sys.exit(f"hf-emoji: {kind}{' '.join(str(error).split())}")
