"""Finding emojis by Unicode's names and keywords, and by shortcodes."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from functools import cache, lru_cache

import numpy as np

from ..emojis import fold, table
from ..models.labels import Labels

# What a match is worth: with the whole term typed, and with only its start. A term's first character gives its kind.
NAME, SHORTCODE, NAME_WORD, KEYWORD = (1e6, 12), (300, 6), (16, 5), (10, 3)
WITH_A_COLON = 30_000  # how much more a shortcode counts when it is typed as one
POPULARITY = 0.2  # the power of an emoji's prior
SEPARATORS = r"""(?:[\s_:,."“”()!]|(?<=[^\s:])-)+"""  # the web export reads this pattern too
_separators, _marks = re.compile(SEPARATORS), re.compile("[\u0300-\u036f]")


def normalised(text: str) -> str:
    plain = _marks.sub("", unicodedata.normalize("NFKD", text.lower())).replace("’", "'")
    return _separators.sub(" ", plain).strip()


@cache
def index() -> dict[str, dict[int, tuple[float, float]]]:
    """In order, each term with the rows of the table that it finds and what they are worth."""
    found: dict[str, dict[int, tuple[float, float]]] = defaultdict(dict)
    for row, known in enumerate(table().values()):
        name = normalised(known.name)
        for kind, terms, worth in (
            (" ", normalised(" ".join(known.keywords + known.shortcodes)).split(), KEYWORD),
            (" ", name.split(), NAME_WORD),
            (":", map(normalised, known.shortcodes), SHORTCODE),
            ("=", [name], NAME),
        ):
            for term in terms:
                found[kind + term][row] = worth
    return dict(sorted(found.items()))


@cache
def _flat_index() -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    starts = np.cumsum([0, *map(len, index().values())])
    rows = np.array([row for found in index().values() for row in found])
    return list(index()), starts, rows, np.array([worth for found in index().values() for worth in found.values()])


def _matches(typed: str) -> np.ndarray:
    terms, starts, rows, worths = _flat_index()
    first, last = bisect_left(terms, typed), bisect_left(terms, typed + "\uffff")
    whole = first + (first < last and terms[first] == typed)
    worth = np.zeros(len(table()))
    for start, stop, column in ((starts[first], starts[whole], 0), (starts[whole], starts[last], 1)):
        np.maximum.at(worth, rows[start:stop], worths[start:stop, column])
    return worth


def matches(query: str) -> np.ndarray:
    """What each row of the table is worth to a query. Every word of it has to match."""
    if not (words := normalised(query)):
        return np.zeros(len(table()))
    by_shortcode = _matches(f":{words}") * (WITH_A_COLON if query.lstrip().startswith(":") else 1)
    by_words = np.min([_matches(f" {word}") for word in words.split()[:20]], axis=0)
    return np.max([_matches(f"={words}"), by_shortcode, by_words], axis=0)


@lru_cache(maxsize=16)
def rows_of(labels: Labels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row of the table: its label or -1, whether it is that label itself, and its popularity."""
    numbers = {emoji: number for number, emoji in enumerate(labels.emojis)}
    label = np.array([numbers.get(fold(emoji) or emoji, -1) for emoji in table()])
    is_label = np.array([emoji in numbers for emoji in table()])
    prior = np.where(label < 0, labels.prior.min(), labels.prior[label])
    return label, is_label, np.where(is_label, prior, prior / 100) ** POPULARITY
