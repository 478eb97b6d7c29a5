"""A Slack workspace export: one JSON file for each channel and day."""

import html
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ..json_rows import parsed
from .formatting import Message, without_code, without_formatting

SUFFIX = ".json"
NAMES_FILE = Path(__file__).with_name("slack_names.tsv")  # which dataset_scripts/slack_names.py generates
TYPED = (None, "thread_broadcast", "file_share", "me_message")
_markup = re.compile(r"<(?:[@#!][^<>]*|[^<>|]*(?:\|([^<>]*))?)>|:skin-tone-\d:")  # a link keeps its label
_shortcode = re.compile(r":([\w+'-]*[a-z+-][\w+'-]*|100|1234):")


@cache
def _emojis() -> dict[str, str]:
    return dict(line.split("\t") for line in NAMES_FILE.read_text("utf-8").splitlines())


def looks_like(start: str) -> bool:
    return bool(
        re.match(r"\s*\[", start) and re.search(r'"type":\s*"message"', start) and re.search(r'"ts":\s*"', start)
    )


def _characters(node: Any) -> Iterator[tuple[str, str]]:
    """Newer messages spell their emojis out in their blocks, which covers those that the table lacks."""
    if isinstance(node, dict) and node.get("type") == "emoji" and node.get("unicode"):
        yield node["name"], "".join(chr(int(point, 16)) for point in node["unicode"].split("-"))
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _characters(child)


def _text(message: dict[str, Any]) -> str:
    spelled = dict(_characters(message.get("blocks")))
    text = _markup.sub(lambda found: f" {found[1] or ''} ", without_code(message.get("text") or ""))
    # A workspace's custom emoji is no word.
    text = _shortcode.sub(lambda found: _emojis().get(found[1]) or spelled.get(found[1], " "), text)
    return without_formatting(html.unescape(text))


def messages(text: str, name: object) -> Iterator[Message]:
    for message in parsed(text, name):
        by_bot = message.get("bot_id") or message.get("user") == "USLACKBOT"
        yield (_text(message), message.get("user")) if message.get("subtype") in TYPED and not by_bot else None
