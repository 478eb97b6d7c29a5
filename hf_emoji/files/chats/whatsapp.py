"""WhatsApp's "Export chat", from Android or an iPhone. Dates are only recognised, so their order does not matter."""

import re
from collections.abc import Iterator

from .formatting import Message, without_formatting

SUFFIX = ".txt"
_DATE = r"\d{1,4}\u200f?(?:[/-]|\. ?|年)\d{1,2}\u200f?(?:[/-]|\. ?|月)\d{1,4}"
_TIME = r"\d{1,2}(?:[:.]| h )\d\d(?:[:.]\d\d)?"
_WORDS = r"[^\d\[\]\r\n:]"  # commas, "klo", "p. m.", "오후"
_STAMP = rf"(?:{_DATE}{_WORDS}{{1,12}}?{_TIME}|{_TIME}{_WORDS}{{1,12}}?{_DATE}){_WORDS}{{0,16}}?"
_start = re.compile(rf"^[\u200e\u200f]*(?:\[\u200f?{_STAMP}\]|{_STAMP}(?: [-–]|:)) ", re.MULTILINE)
# A system line has no sender, though it may quote a group's name with a colon in it.
_sender = re.compile(r"([^:\n]{1,80}):(?: |\n|$)(.*)", re.DOTALL)
_quotes = re.compile('["“”„«»]')
_added_by_the_app = re.compile(
    r"\u200e.*"  # an iPhone marks everything that it adds, in any language
    r"|<[^\W\d][^<>\n]*>$"  # <Media omitted>, <This message was edited>
    r"|\A.*\.\w{2,4} \([^()\n]+\)$"  # IMG-1.jpg (file attached)
    r"|@\u2068[^\u2069]*\u2069"
    r"|^\[\d[^\]\n]{3,25}\d[:.]\d\d[^\]\n]{0,10}\] [^:\n]{1,80}: ",  # the sender of a pasted message
    re.MULTILINE,
)
_notice = re.compile(
    r"(?:This message was deleted|You deleted this message|Waiting for this message|Missed (?:voice|video) call|null"
    r"|live location shared|location: http\S+|POLL:\n.*)\.?",
    re.DOTALL,
)
BOTS = ("Meta AI",)


def looks_like(start: str) -> bool:
    return any(_start.match(line) for line in start.lstrip().splitlines()[:3])


def messages(text: str, name: object) -> Iterator[Message]:
    for entry in _start.split(re.sub(r"\r\n?", "\n", text))[1:]:
        sent = _sender.fullmatch(entry.strip("\n"))
        if not sent or len(_quotes.findall(sent[1])) % 2 or sent[1] in BOTS or sent[2].startswith("\u200ePOLL:"):
            yield None
        else:
            typed, sender = _added_by_the_app.sub("", sent[2]), re.sub("[\u200e\u202a\u202c]|^~\\s", "", sent[1])
            yield None if _notice.fullmatch(typed.strip()) else (without_formatting(typed), sender)
