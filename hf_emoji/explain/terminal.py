"""Suggestions and explanations for a terminal."""

import os
import re
import sys

import numpy as np

from ..runtime.ranking import Suggestion
from .explanations import Explanation

BLUE, RED = (66, 133, 244), (234, 67, 53)


def tint(colour: tuple[int, int, int], strength: float) -> tuple[int, ...]:
    """From white at 0 to the colour at 1."""
    return tuple(round(255 + strength * (channel - 255)) for channel in colour)


def has_colour() -> bool:
    return not os.environ.get("NO_COLOR") and (sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR")))


def printable(text: str) -> str:
    """On one line, and unable to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def suggestion_line(suggestions: list[Suggestion]) -> str:
    return "  ".join(
        f"{each['emoji'] if 'subcategory' in each and 'category' in each else each['name']} {each['score']:4.0%}"
        for each in suggestions
    )


def _painted(text: str, colour: tuple[int, int, int], strength: float) -> str:
    return "\x1b[38;5;16;48;2;{};{};{}m{}\x1b[0m".format(*tint(colour, strength), text)


def describe(explanation: Explanation, colour: bool) -> str:
    lines = [suggestion_line(explanation.suggestions)]
    if words := explanation.words:
        width, strongest = max(4, *(len(word.text) for word in words)) + 2, max(word.attention for word in words)
        lines.append(f"{'word':<{width}} attention  characters")
        for word in words:
            attention, gate = f"{word.attention:9.2f}", f"{word.from_characters:10.2f}"
            if colour:
                attention = _painted(attention, BLUE, word.attention / strongest)
                gate = _painted(gate, RED, word.from_characters)
            note = "" if word.known else f"  read as {word.read_as}" if word.read_as else "  unknown"
            lines.append(f"{printable(word.text):<{width}} {attention}  {gate}{note}")
    if explanation.activation is not None:
        lines.append(f"Where the photo says {explanation.emoji}:")
        for row in heat(explanation.activation):
            lines.append("".join(_painted("  ", RED, cell) if colour else 2 * " .:+#"[round(4 * cell)] for cell in row))
    return "\n".join(lines) + "\n"


def heat(activation: np.ndarray) -> np.ndarray:
    """From 0 at the map's lowest place to 1 at its highest."""
    return (activation - activation.min()) / (np.ptp(activation) + 1e-9)
