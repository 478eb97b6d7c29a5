"""Meta's JSON for Messenger and Instagram, and Messenger's own download of end-to-end encrypted chats."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ..json_rows import parsed
from .formatting import Message, without_formatting

SUFFIX = ".json"
TYPED = ("Generic", "Share", "text", "media", "link")
BOTS = ("Meta AI",)
# Meta gives these the same fields as a typed message, so only their English wording tells them apart.
_reaction = re.compile(r"(?:.{1,60} r|R)eacted \S+ to your message|(?:.{1,60} l|L)iked a message")
_notice = re.compile(
    r" (?:sent an attachment|shared a (?:story|post|product)|sent a (?:photo|link|sticker|voice message|live location)"
    r"|set the (?:emoji|quick reaction) to|set (?:your|the|his own|her own|their own) nickname|cleared .* nickname"
    r"|changed the (?:chat )?theme|changed the group photo|named the group|created (?:the group|a poll)|left the group"
    r"|(?:added|removed) .* (?:to|from) the group|voted for .* in the poll|pinned a message|unsent a message"
    r"|(?:started|joined|missed) (?:a|an|the|your) (?:call|video chat|audio call|video call))"
)


def looks_like(start: str) -> bool:
    return bool(re.match(r"\s*\{", start) and '"participants":' in start and re.search('"sender(_n|N)ame":', start))


def _mended(text: str) -> str:
    """Meta writes each byte of UTF-8 as a character of its own, except in the encrypted chats' download."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode("utf-8")
    return text


def messages(text: str, name: object) -> Iterator[Message]:
    document = parsed(text, name)
    people = [_mended(each if isinstance(each, str) else each["name"]) for each in document["participants"]]
    for message in document["messages"]:
        sender = _mended(message.get("sender_name") or message.get("senderName") or "")
        typed = _mended(message.get("content") or message.get("text") or "").strip()
        subjects = [each for each in ("You", sender, sender.partition(" ")[0]) if typed.startswith(each)]
        by_app = _reaction.fullmatch(typed) or any(_notice.match(typed, len(each)) for each in subjects)
        gone = message.get("is_unsent") or message.get("isUnsent") or "call_duration" in message
        if by_app or gone or sender in BOTS or message.get("type", "Generic") not in TYPED:
            yield None
            continue
        for person in people if "@" in typed else ():
            typed = typed.replace(f"@{person}", " ")
        yield without_formatting(typed.removesuffix("(edited)")), sender or None
