"""The table of emojis, which dataset_scripts/emoji_table.py generates."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLE_FILE = Path(__file__).with_name("emojis.tsv")
SKIN_TONES = "🏻🏼🏽🏾🏿"
VARIATION_SELECTOR = "\ufe0f"


class Emoji(NamedTuple):
    emoji: str
    name: str
    keywords: tuple[str, ...]
    category: str
    subcategory: str
    version: float
    toned: str  # the sequence with * where a skin tone goes; empty if it takes none
    toned_version: float
    shortcodes: tuple[str, ...]


@cache
def table() -> dict[str, Emoji]:
    """Every fully qualified emoji without a skin tone, in Unicode's order."""
    emojis = {}
    for line in TABLE_FILE.read_text("utf-8").splitlines()[1:]:
        emoji, name, keywords, category, subcategory, version, toned, toned_version, codes = line.split("\t")
        listed, since, toned_since = tuple(keywords.split("|")), float(version), float(toned_version or 0)
        emojis[emoji] = Emoji(emoji, name, listed, category, subcategory, since, toned, toned_since, (*codes.split(),))
    return emojis


def is_flag(emoji: str) -> bool:
    """Of a country or a region."""
    return emoji in table() and table()[emoji].subcategory.endswith("-flag")
