"""Arguments that several commands take, and those made from the settings dataclasses."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args, get_origin

from ..checkpoints import TEXT_MODEL
from ..settings import flag_of


def add_settings(parser: argparse.ArgumentParser, *groups: Any) -> None:
    for field in (field for settings in groups for field in fields(settings)):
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


def settings_from[Settings](options: argparse.Namespace, settings: type[Settings]) -> Settings:
    values = {field.name: getattr(options, field.name) for field in fields(settings)}  # type: ignore[arg-type]
    return settings(**{name: tuple(value) if isinstance(value, list) else value for name, value in values.items()})


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", default=TEXT_MODEL, metavar="MODEL", help=f"(default: {TEXT_MODEL})")


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", required=True, help="a data set's folder or Hub id")


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, help="the folder to write")


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="allow replacing what hf-emoji did not make")


def add_history(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--history", type=typed_text, metavar="EMOJIS", help="those that the user sent, oldest first")


def add_languages(parser: argparse.ArgumentParser) -> None:
    explained = "codes such as de, whose words a search takes beside English (default: the model's own)"
    parser.add_argument("--languages", nargs="+", metavar="CODE", help=explained)


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="such as cpu or cuda:0 (default: the CPU, or for photos any GPU)")
    parser.add_argument("--exact", action="store_true", help="compute in full precision, at about half the speed")


def typed_text(argument: str) -> str:
    """In an ASCII locale, Python leaves an argument's other bytes undecoded."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
