"""Finding, folding and removing emoji sequences."""

from functools import cache, lru_cache

import regex

from .catalogue import SKIN_TONES, VARIATION_SELECTOR, table

# The tokenizer's regex engine reads these patterns too, so they keep to the syntax that both know.
# Extended_Pictographic includes the code points reserved for future emojis.
_PICTURE = r"\p{Extended_Pictographic}" + SKIN_TONES
_MARKS = "\ufe0e\ufe0f\u20e3\U000e0020-\U000e007f"
_ELEMENT = f"[{_PICTURE}][{SKIN_TONES}{_MARKS}]*"
_FLAG = "[\U0001f1e6-\U0001f1ff]{1,2}"
_KEYCAP = "[0-9#*]\ufe0f?\u20e3"
_BARE_SIGN = "[©®™](?!\ufe0f)"
SEQUENCE = f"{_FLAG}|{_KEYCAP}|(?!{_BARE_SIGN}){_ELEMENT}(?:\u200d{_ELEMENT})*\u200d?"
# A selector that lost its emoji would give the label away.
SEQUENCE_OR_LEFTOVER = f"{SEQUENCE}|[{_MARKS}]\u200d?"

_sequence = regex.compile(SEQUENCE)
_sequence_or_leftover = regex.compile(SEQUENCE_OR_LEFTOVER)
_without_variants = str.maketrans("", "", SKIN_TONES + VARIATION_SELECTOR + "\ufe0e")
# With two skin tones these are spelled out; with none, Unicode has one character for them.
_SPELLED_OUT = {
    "🫱\u200d🫲": "🤝",
    "👩\u200d🤝\u200d👩": "👭",
    "👩\u200d🤝\u200d👨": "👫",
    "👨\u200d🤝\u200d👨": "👬",
    "🧑\u200d❤\u200d🧑": "💑",
    "🧑\u200d❤\u200d💋\u200d🧑": "💏",
    "🧑\u200d🐰\u200d🧑": "👯",
    "🧑\u200d🫯\u200d🧑": "🤼",
}


@cache
def _qualified() -> dict[str, str]:
    return {emoji.translate(_without_variants): emoji for emoji in table()} | _SPELLED_OUT


@lru_cache(maxsize=8192)
def fold(sequence: str) -> str | None:
    """The fully qualified emoji without skin tone or gender, or None if the table lacks it."""
    plain = sequence.translate(_without_variants).strip("\u200d")
    neutral = regex.sub("\u200d[♀♂]", "", plain)
    if "\u200d" in neutral and plain not in _SPELLED_OUT:
        neutral = regex.sub("[👨👩]", "🧑", neutral)
    # Families have no neutral form of the same size, so they stay as they are.
    stays = "👦" in plain or "👧" in plain
    return (None if stays else _qualified().get(neutral)) or _qualified().get(plain)


def sequences_in(text: str) -> list[str]:
    """The emojis of a text as they were typed."""
    return _sequence.findall(text)


def find(text: str) -> list[str | None]:
    """The folded emojis of a text, in order; None stands for one that the table lacks."""
    return [fold(sequence) for sequence in sequences_in(text)]


def remove(text: str) -> str:
    """The text with a space in place of each emoji, so that words stay apart."""
    return _sequence_or_leftover.sub(" ", text)


def split(text: str) -> list[str]:
    """The stretches of text around the emojis that `find` gives: always one more than those."""
    return _sequence.split(text)
