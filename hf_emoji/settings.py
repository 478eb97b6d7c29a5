"""Dataclass fields that carry their own help and limits, so that Python and the command line share them."""

from dataclasses import field, fields
from typing import Any

from .errors import UserError


def setting(default: Any, help: str, **limits: Any) -> Any:
    """Limits: `least` and `most` for numbers, `choices` for names, `flag` where the option is spelled otherwise."""
    return field(default=default, metadata={"help": help, **limits})


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def check_settings(settings: Any) -> None:
    for definition in fields(settings):
        value, limits = getattr(settings, definition.name), definition.metadata
        flag = limits.get("flag", flag_of(definition.name))
        if value is None:
            continue
        if "least" in limits and not value >= limits["least"]:
            raise UserError(f"{flag} must be at least {limits['least']}, not {value}")
        if "most" in limits and value > limits["most"]:
            raise UserError(f"{flag} must be at most {limits['most']}, not {value}")
        if "choices" in limits and not set(value if isinstance(value, tuple | list) else [value]) <= set(
            limits["choices"]
        ):
            raise UserError(f"{flag} takes {', '.join(limits['choices'])}, not {value}")
