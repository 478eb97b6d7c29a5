"""Explanations as pictures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from ..emojis import table
from .explanations import Explanation, explain
from .terminal import BLUE, RED, heat, tint

EXAMPLES = Path(__file__).parents[1] / "demo" / "examples"
WIDTH, LINE, MARGIN = 900, 52, 12


def overlay(photo: Image.Image, activation: np.ndarray) -> Image.Image:
    """Red where the photo speaks for the emoji, dim where it does not."""
    strength = Image.fromarray((255 * heat(activation) ** 2).astype(np.uint8)).resize(photo.size)
    cold, hot = (Image.blend(photo, Image.new("RGB", photo.size, rgb), 0.5) for rgb in ((10, 10, 50), (255, 40, 0)))
    return Image.composite(hot, cold, strength)


def attention_picture(explanation: Explanation) -> Image.Image:
    """Blue is word attention, the red bar the characters' weight; unknown words are boxed. Emojis appear by name."""
    font, places, x, y = ImageFont.load_default(22), [], float(MARGIN), MARGIN
    for word in explanation.words:
        width = font.getlength(word.text) + 10
        if x + width > WIDTH - MARGIN and x > MARGIN:
            x, y = MARGIN, y + LINE
        places.append((word, x, y, width))
        x += width + 4
    image = Image.new("RGB", (WIDTH, y + LINE + 36), "white")
    draw, strongest = ImageDraw.Draw(image), max((word.attention for word in explanation.words), default=1)
    for word, left, top, width in places:
        draw.rectangle(
            (left, top, left + width, top + 32), tint(BLUE, word.attention / strongest), None if word.known else "black"
        )
        draw.rectangle((left, top + 34, left + width, top + 41), tint(RED, word.from_characters))
        draw.text((left + 5, top + 3), word.text, "black", font)
    names = ",  ".join(f"{each['name']} {each['score']:.0%}" for each in explanation.suggestions)
    draw.text((MARGIN, y + LINE + 4), names, "dimgray", ImageFont.load_default(14))
    return image


def _stacked(images: Sequence[Image.Image], across: bool = False) -> Image.Image:
    axis = 0 if across else 1
    ends = np.cumsum([0, *(image.size[axis] for image in images)]).tolist()
    breadth = max((image.size[1 - axis] for image in images), default=1)
    sheet = Image.new("RGB", (ends[-1], breadth) if across else (breadth, ends[-1] or 1), "white")
    for image, start in zip(images, ends, strict=False):
        sheet.paste(image, (start, 0) if across else (0, start))
    return sheet


def _picture(each: Explanation) -> Image.Image:
    return attention_picture(each) if each.activation is None else overlay(each.photo, each.activation)


def save_png(explanations: Sequence[Explanation], path: Path) -> None:
    """Signed, so that a later run knows that it may replace the file."""
    (signature := PngImagePlugin.PngInfo()).add_text("Software", "hf-emoji")
    _stacked(list(map(_picture, explanations))).save(path, "PNG", pnginfo=signature)


def example_maps(pipeline: Any, emojis: int = 4) -> Image.Image:
    """Each example photo beside the maps of its first suggestions, as in the photo paper's figure 2."""
    rows = []
    for path in sorted(EXAMPLES.glob("*.jpg")):
        tiles = []
        for suggestion in pipeline({"image": path}, top_k=emojis):
            found = explain(pipeline, image=path, emoji=suggestion["emoji"])
            tiles.append(_picture(found).resize((200, 200)))
            title = f"{table()[suggestion['emoji']].name} {suggestion['score']:.0%}"
            ImageDraw.Draw(tiles[-1]).text((6, 4), title, "white", ImageFont.load_default(14))
        rows.append(_stacked([found.photo.resize((200, 200)), *tiles], across=True))
    return _stacked(rows)
