"""Many posts' token ids in one array."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from ..models.layout import TokenLayout

MAX_CHARACTERS = 10_000
MAX_TOKENS = 512
AT_ONCE = 256  # texts; their encodings are gone before the garbage collector looks
_surrogate = re.compile("[\ud800-\udfff]")


def readable(text: str) -> str:
    """Cut to the limit, and free of the surrogates that a clipped emoji leaves in JSON. Offsets stay as they are."""
    text = text[:MAX_CHARACTERS]
    return text if text.isascii() else _surrogate.sub(" ", text)


class Ragged:
    """Rows of ids of different lengths."""

    def __init__(self, values: np.ndarray, lengths: np.ndarray) -> None:
        self.values = np.append(values, 0)  # so that padding has something to index, even if every row is empty
        self.lengths = lengths
        self.starts = lengths.cumsum() - lengths

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "Ragged":
        return cls(np.fromiter(chain.from_iterable(rows), np.int64), np.fromiter(map(len, rows), np.int64))

    def take(self, rows: np.ndarray) -> "Ragged":
        padded = self.padded(rows, -1)
        return Ragged(padded[padded >= 0], self.lengths[rows])

    def __add__(self, other: "Ragged") -> "Ragged":
        return Ragged(np.hstack([self.values[:-1], other.values[:-1]]), np.hstack([self.lengths, other.lengths]))

    def padded(self, rows: np.ndarray, padding: int = 0) -> np.ndarray:
        lengths = self.lengths[rows, None]
        columns = np.arange(lengths.max(initial=1))
        inside = columns < lengths
        return np.where(inside, self.values[inside * (self.starts[rows, None] + columns)], padding)


def ids_of(tokenizer: Tokenizer, text: str) -> list[int]:
    return tokenizer.encode(readable(text)).ids[:MAX_TOKENS]


def tokenize(tokenizer: Tokenizer, texts: Sequence[str]) -> Ragged:
    parts = []
    for start in range(0, len(texts) or 1, AT_ONCE):
        encodings = tokenizer.encode_batch_fast(list(map(readable, texts[start : start + AT_ONCE])))
        parts.append(Ragged.of([encoding.ids[:MAX_TOKENS] for encoding in encodings]))
    return Ragged(np.hstack([part.values[:-1] for part in parts]), np.hstack([part.lengths for part in parts]))


def word_counts(tokens: Ragged, layout: TokenLayout) -> np.ndarray:
    """The model's work follows words, not tokens: an unknown word is many tokens."""
    continues = layout.continues(tokens.values)
    before = continues.cumsum() - continues
    return tokens.lengths - layout.special_tokens - (before[tokens.starts + tokens.lengths] - before[tokens.starts])


def similar_lengths(rows: np.ndarray, sizes: np.ndarray, most_posts: int, most_words: int) -> Iterator[np.ndarray]:
    """Batches of `rows` that need little padding."""
    rows = rows[np.argsort(-sizes[rows], kind="stable")]
    while len(rows):
        count = min(most_posts, max(1, most_words // max(1, sizes[rows[0]])))
        yield rows[:count]
        rows = rows[count:]
