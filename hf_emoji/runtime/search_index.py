"""The terms that a search looks through: the table's English ones, and CLDR's in other languages."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..emojis import table
from ..emojis.catalogue import TABLE_FILE

LANGUAGES = ("en", *"ar cs de el es fa fr he hi id it ja ko mr nl pl pt ro ru sv th tr uk ur vi zh".split())  # noqa: SIM905
WORDS_FILE = TABLE_FILE.with_name("words.npz")  # which dataset_scripts/emoji_words.py generates
# What each kind of match is worth: with the whole term typed, and with only its start.
NAME, SHORTCODE, NAME_WORD, KEYWORD = range(4)
WORTHS = np.array([(1e6, 12), (300, 6), (16, 5), (10, 3)])
SEPARATORS = r"""(?:[\s_:,."“”„«»()!、،]|(?<=[^\s:])-)+"""  # the web export reads this pattern too
_separators, _marks = re.compile(SEPARATORS), re.compile("[\u0300-\u036f]")


def language_of(locale: str) -> str:
    """A locale such as pt-BR stands for its language."""
    return re.split("[-_]", str(locale).lower())[0]


def normalised(text: str) -> str:
    plain = _marks.sub("", unicodedata.normalize("NFKD", text.lower())).replace("’", "'")
    return _separators.sub(" ", plain).strip()


def terms_of(name: str, keywords: Sequence[str], shortcodes: Sequence[str] = ()) -> Iterator[tuple[str, int]]:
    """An emoji's terms with their kinds. A term's first character says which part of a query can match it."""
    words = normalised(name).split()
    yield f"={' '.join(words)}", NAME
    yield from ((f":{normalised(code)}", SHORTCODE) for code in shortcodes)
    yield from ((f" {word}", NAME_WORD) for word in words)
    others = set(normalised(" ".join([*keywords, *shortcodes])).split()) - set(words)
    yield from ((f" {word}", KEYWORD) for word in others)


class Index(NamedTuple):
    """Each term has a run of entries, and each entry a row of the table, a kind and a language."""

    terms: list[str]  # in order
    starts: np.ndarray
    rows: np.ndarray
    kinds: np.ndarray
    languages: np.ndarray

    @classmethod
    def of(cls, entries: Iterable[tuple[str, int, int, int]]) -> "Index":
        terms, rows, kinds, languages = zip(*sorted(set(entries)), strict=True)
        starts = [at for at, term in enumerate(terms) if at == 0 or term != terms[at - 1]]
        columns = np.array(rows, np.uint16), np.array(kinds, np.uint8), np.array(languages, np.uint8)
        return cls([terms[at] for at in starts], np.array([*starts, len(terms)]), *columns)

    def save(self, path: Path) -> None:
        terms = np.frombuffer("\n".join(self.terms).encode(), np.uint8)
        np.savez_compressed(path, terms, np.diff(self.starts).astype(np.uint16), *self[2:])

    @classmethod
    def load(cls, path: Path) -> "Index":
        with np.load(path) as file:
            terms, sizes, *columns = file.values()
        return cls(terms.tobytes().decode().split("\n"), np.append(0, sizes.cumsum(dtype=np.int64)), *columns)

    def only(self, languages: Sequence[str]) -> "Index":
        kept = np.isin(self.languages, list(map(LANGUAGES.index, languages)))
        starts = np.append(0, kept.cumsum())[self.starts]
        used = np.flatnonzero(np.diff(starts))
        columns = self.rows[kept], self.kinds[kept], self.languages[kept]
        return Index([self.terms[at] for at in used.tolist()], np.append(starts[used], starts[-1]), *columns)

    def add_matches(self, typed: str, worth: np.ndarray) -> None:
        """Raise each row's worth to that of its best term which starts like this."""
        first, last = bisect_left(self.terms, typed), bisect_left(self.terms, typed + "\uffff")
        whole = first + (first < last and self.terms[first] == typed)
        for start, stop, column in ((*self.starts[[first, whole]], 0), (*self.starts[[whole, last]], 1)):
            np.maximum.at(worth, self.rows[start:stop], WORTHS[self.kinds[start:stop], column])


@cache
def _english() -> Index:
    return Index.of(
        (term, row, kind, 0)
        for row, known in enumerate(table().values())
        for term, kind in terms_of(known.name, known.keywords, known.shortcodes)
    )


@cache
def indexes(languages: frozenset[str]) -> list[Index]:
    """English is always searched, since shortcodes are English everywhere."""
    if not (others := sorted(languages & set(LANGUAGES[1:]))):
        return [_english()]
    every = Index.load(WORDS_FILE)
    return [_english(), every if len(others) == len(LANGUAGES) - 1 else every.only(others)]
