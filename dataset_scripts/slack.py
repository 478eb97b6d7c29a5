"""A Slack workspace export, as a zip file or unpacked.

python -m dataset_scripts.slack EXPORT --out DATA
"""

import html
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import emoji

from .chat import Messages, build_from

MARKUP = re.compile(r"<[^<>]*>|```.*?```|:skin-tone-\d:", re.DOTALL)  # mentions, links, code
SHORTCODE = re.compile(r":([\w+'-]*[a-z+-][\w+'-]*|100|1234):")


def _characters(node: Any) -> Iterator[tuple[str, str]]:
    """Slack's own spelling of each shortcode, which newer messages carry in their blocks."""
    if isinstance(node, dict) and node.get("type") == "emoji" and node.get("unicode"):
        yield node["name"], "".join(chr(int(point, 16)) for point in node["unicode"].split("-"))
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _characters(child)


def _text(message: dict[str, Any]) -> str:
    spelled = dict(_characters(message.get("blocks")))

    def character(match: re.Match[str]) -> str:
        found = spelled.get(match[1]) or emoji.emojize(match[0], language="alias")
        return " " if found == match[0] else found  # a workspace's custom emoji is no word

    return html.unescape(SHORTCODE.sub(character, MARKUP.sub(" ", message.get("text", ""))))


def messages(export: Path) -> Messages:
    folders: list[Any] = [zipfile.Path(export) if zipfile.is_zipfile(export) else export]
    while folders:
        for entry in folders.pop().iterdir():
            if entry.is_dir():
                folders.append(entry)
            elif re.fullmatch(r"\d{4}-\d\d-\d\d\.json", entry.name):
                for message in json.loads(entry.read_bytes()):
                    if message.get("subtype") in (None, "thread_broadcast", "file_share") and "bot_id" not in message:
                        yield _text(message), message.get("user")


if __name__ == "__main__":
    build_from(messages, __doc__)
