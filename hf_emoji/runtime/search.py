"""Finding emojis by Unicode's names and keywords, and by shortcodes."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from ..emojis import fold, table
from ..errors import UserError
from ..models.labels import Labels
from .search_index import LANGUAGES, SHORTCODE, WORTHS, indexes, language_of, normalised

ASKED_FOR = WORTHS[SHORTCODE, 0]  # a match of this worth is no accident
WITH_A_COLON = 30_000  # how much more a shortcode counts when it is typed as one
POPULARITY = 0.2  # the power of an emoji's prior


def language_codes(languages: str | Iterable[str]) -> frozenset[str]:
    listed = [languages] if isinstance(languages, str) else languages
    codes = frozenset(map(language_of, listed))
    if unknown := sorted(codes - set(LANGUAGES)):
        raise UserError(f"Search has no words for '{unknown[0]}', only for {', '.join(sorted(LANGUAGES))}")
    return codes


def matches(query: str, languages: frozenset[str]) -> np.ndarray:
    """What each row of the table is worth to a query. Every word of it has to match."""

    def worth_of(typed: str) -> np.ndarray:
        worth = np.zeros(len(table()))
        for index in indexes(languages):
            index.add_matches(typed, worth)
        return worth

    if not (words := normalised(query)):
        return np.zeros(len(table()))
    by_shortcode = worth_of(f":{words}") * (WITH_A_COLON if query.lstrip().startswith(":") else 1)
    by_words = np.min([worth_of(f" {word}") for word in words.split()[:20]], axis=0)
    return np.max([worth_of(f"={words}"), by_shortcode, by_words], axis=0)


@lru_cache(maxsize=16)
def rows_of(labels: Labels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row of the table: its label or -1, whether it is that label itself, and its popularity."""
    numbers = {emoji: number for number, emoji in enumerate(labels.emojis)}
    label = np.array([numbers.get(fold(emoji) or emoji, -1) for emoji in table()])
    is_label = np.array([emoji in numbers for emoji in table()])
    prior = np.where(label < 0, labels.prior.min(), labels.prior[label])
    return label, is_label, np.where(is_label, prior, prior / 100) ** POPULARITY
