"""Explanations as HTML. Users' text is always escaped."""

import base64
from collections.abc import Sequence
from html import escape
from io import BytesIO

from .explanations import Explanation

FONTS = "Helvetica, Arial, Apple Color Emoji, Segoe UI Emoji, Noto Color Emoji, sans-serif"
HEAD = '<!doctype html><meta charset="utf-8"><title>Explanations</title>'
PARAGRAPH = "white-space:pre-wrap;overflow-wrap:anywhere;line-height:2.1;font-size:1.15em"
LEGEND = "Blue: word attention. Red line: how much came from the word's characters. Bold: unknown word."


def attention_html(explanation: Explanation) -> str:
    strongest, parts = max((word.attention for word in explanation.words), default=1), []
    for text, word in explanation.pieces():
        if word is None:
            parts.append(escape(text))
        else:
            style = (
                f"background:rgba(66,133,244,{0.6 * word.attention / strongest:.2f});"
                "padding:2px 3px;border-radius:4px 4px 0 0;"
                f"border-bottom:4px solid rgba(234,67,53,{word.from_characters:.2f});"
                f"font-weight:{400 if word.known else 700}"
            )
            parts.append(
                f'<span style="{style}" title="attention {word.attention:.2f}, characters '
                f'{word.from_characters:.2f}">{escape(text)}</span>'
            )
    return f'<p style="{PARAGRAPH}">{"".join(parts)}</p>'


def explanation_html(explanation: Explanation) -> str:
    suggestions = " &ensp;".join(
        f"{escape(each['emoji'])} <small>{each['score']:.0%}</small>" for each in explanation.suggestions
    )
    html = f"{attention_html(explanation)}<p>{suggestions}</p>"
    if explanation.activation is not None:
        from .pictures import overlay

        overlay(explanation.photo, explanation.activation).save(jpeg := BytesIO(), "JPEG")
        source, emoji = base64.b64encode(jpeg.getvalue()).decode(), escape(explanation.emoji or "")
        html += (
            f'<img style="max-width:100%" alt="Activation map for {emoji}" '
            f'src="data:image/jpeg;base64,{source}"><p>The map is for {emoji}.</p>'
        )
    return html


def page(explanations: Sequence[Explanation]) -> str:
    body = "<hr>".join(map(explanation_html, explanations))
    style = f"font-family:{FONTS};max-width:50em;margin:2em auto;padding:0 1em"
    return f'{HEAD}<body style="{style}">{body}<hr><small>{LEGEND}</small>'
