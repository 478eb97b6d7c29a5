"""Telegram Desktop's JSON export, of one chat or a whole account."""

import re
from collections.abc import Iterator
from typing import Any

from ..json_rows import parsed
from .formatting import Message

SUFFIX = ".json"
NOT_WORDS = ("link", "url", "mention", "mention_name", "email", "phone", "bot_command", "bank_card")
CODE = ("code", "pre", "preformatted", "fixed")
NOT_TYPED = {"forwarded_from", "via_bot", "inline_bot_buttons"}
BOT_CHATS = ("bot_chat", "verification_codes")


def looks_like(start: str) -> bool:
    account = re.match(r'\s*\{\s*"(?:about|personal_information|chats)":', start)
    kinds = r'"(?:personal_information|date_unixtime|from_id|actor_id)":'
    return bool((account or re.search(r'"messages":\s*\[', start)) and re.search(kinds, start))


def _text(node: Any) -> str:
    """A string, a list of formatted parts, or the nested blocks of a rich message."""
    if isinstance(node, list):
        return "".join(map(_text, node))
    if not isinstance(node, dict):
        return node if isinstance(node, str) else ""
    if node.get("type") in (*NOT_WORDS, *CODE):
        return " "
    blocks = [child for name in ("blocks", "items") for child in node.get(name, [])]
    return "\n".join(filter(None, map(_text, [node.get("text"), *blocks])))


def messages(text: str, name: object) -> Iterator[Message]:
    document = parsed(text, name)
    chats = [document, *(chat for kind in ("chats", "left_chats") for chat in document.get(kind, {}).get("list", []))]
    bots = {f"user{chat.get('id')}" for chat in chats if chat.get("type") in BOT_CHATS}
    for chat in chats:
        for message in chat.get("messages", []):
            by_person = chat.get("type") not in BOT_CHATS and message.get("from_id") not in bots
            if by_person and message.get("type") == "message" and NOT_TYPED.isdisjoint(message):
                yield _text(message.get("text") or message.get("rich_message")), message.get("from_id")
            else:
                yield None
