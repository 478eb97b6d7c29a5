"""DiscordChatExporter's JSON."""

import re
from collections.abc import Iterator
from typing import Any

from ..json_rows import parsed
from .formatting import Message, without_formatting

SUFFIX = ".json"
TYPED = ("Default", "Reply")
# As Discord sends them, and as the exporter writes a custom emoji.
_markup = re.compile(r"<(?:@[!&]?|#|a?:\w+:)\d+>|<t:-?\d+(?::\w)?>|:(?=\d*[^\W\d])\w{2,32}:")


def looks_like(start: str) -> bool:
    return bool(re.match(r'\s*\{\s*"guild":', start)) and '"channel":' in start


def _text(message: dict[str, Any], names: set[str]) -> str:
    text = message.get("content") or ""
    # The exporter writes a mention as @ and a display name, which may hold spaces and emojis.
    for name in sorted(names, key=len, reverse=True) if "@" in text else ():
        text = re.sub(rf"@{re.escape(name)}(?!\w)", " ", text) if f"@{name}" in text else text
    return without_formatting(_markup.sub(" ", text))


def messages(text: str, name: object) -> Iterator[Message]:
    found = parsed(text, name)["messages"]
    people = [person for message in found for person in (message["author"], *message.get("mentions", []))]
    named = [each for person in people for each in (person, *person.get("roles", []))]
    names = {"everyone", "here"} | {each[key] for each in named for key in ("name", "nickname") if each.get(key)}
    for message in found:
        typed = message.get("type", "Default") in TYPED and not message["author"].get("isBot")
        yield (_text(message, names), message["author"]["id"]) if typed else None
