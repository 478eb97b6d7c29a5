"""Command-line options made from the settings dataclasses."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar, get_args, get_origin

from ..settings import flag_of

Settings = TypeVar("Settings")


def add_settings(parser: argparse.ArgumentParser, settings: Any) -> None:
    for field in fields(settings):
        options = {"dest": field.name, "default": field.default, "help": field.metadata["help"]}
        if field.type is bool:
            options["action"] = "store_true"
        else:
            kind = (get_args(field.type) or [field.type])[0]
            options |= {"type": kind, "choices": field.metadata.get("choices")}
            if get_origin(field.type) is tuple:
                options["nargs"] = "+"
            elif field.default not in (None, ""):
                options["help"] += f" (default: {field.default})"
        parser.add_argument(field.metadata.get("flag", flag_of(field.name)), **options)


def settings_from(options: argparse.Namespace, settings: type[Settings]) -> Settings:
    values = {field.name: getattr(options, field.name) for field in fields(settings)}  # type: ignore[arg-type]
    return settings(**{name: tuple(value) if isinstance(value, list) else value for name, value in values.items()})


def add_command(commands: Any, run: Callable[[argparse.Namespace], None], *settings: Any) -> argparse.ArgumentParser:
    """A command named after its function and described by its docstring."""
    parser = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    for group in settings:
        add_settings(parser, group)
    return parser


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="allow writing over the input, or into a folder that hf-emoji did not make",
    )


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="such as cpu or cuda:0 (default: a GPU if there is one)")


def typed_text(argument: str) -> str:
    """In an ASCII locale, Python leaves an argument's other bytes undecoded."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
