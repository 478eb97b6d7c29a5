"""The `hf-emoji` program: arguments and printing. Each command imports what it needs when it runs."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from wrapt import register_post_import_hook

from ..parallel import is_main
from . import making, sharing, using


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def parser() -> argparse.ArgumentParser:
    program = _Parser(prog="hf-emoji", description="Emoji prediction for text and photos.")
    commands = program.add_subparsers(required=True, metavar="COMMAND")
    for module in (using, making, sharing):
        module.add_commands(commands)
    return program


def _hide_loading_bars(transformers: Any) -> None:
    """Weights load and save in a blink. Downloads keep their bars."""
    from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars

    if not are_progress_bars_disabled():
        transformers.logging.disable_progress_bar()
        enable_progress_bars()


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
    options = parser().parse_args(arguments)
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
        kind = (
            ""
            if isinstance(error, ValueError | OSError)
            else f"{type(error).__name__} (HF_EMOJI_DEBUG=1 shows where): "
        )
        sys.exit(f"hf-emoji: {kind}{' '.join(str(error).split())}")
