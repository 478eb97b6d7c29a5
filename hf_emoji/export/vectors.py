"""Emoji vectors, read out of a model."""

from itertools import chain
from pathlib import Path

import numpy as np

from ..emojis import table
from ..errors import UserError
from ..files.atomic import new_file, starts_with
from ..runtime.suggester import Post, Suggester
from ..text import tidy, tokens

DIMENSIONS = 128
PROBE_WORDS = 5000
DESCRIPTION_WEIGHT = 1.5  # in the cosine, against the words that call for an emoji


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _principal(vectors: np.ndarray, size: int) -> np.ndarray:
    return vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :size]


class EmojiVectors:
    """Two emojis are near if the same words call for them, and if like words describe them."""

    def __init__(self, suggester: Suggester) -> None:
        if "emoji" not in suggester.labels.tasks:
            raise UserError("This model has no emoji head, so it has no emoji vectors")
        self.emojis: list[str] = suggester.labels.emojis
        rows = suggester.backend.emoji_rows()
        weights = np.sqrt(suggester.labels.prior) / np.sqrt(suggester.labels.prior).sum()
        views = [(1.0, rows)]
        if suggester.reads_text:
            first_word = suggester.layout.first_word
            words = [suggester.splitter.id_to_token(first_word + rank) or "" for rank in range(PROBE_WORDS)]
            probes = suggester.embed(words)[:, : rows.shape[1]]
            views = [(1.0, rows @ _root(probes - probes.mean(0))), (DESCRIPTION_WEIGHT, _described(suggester))]
        joined = np.hstack([share**0.5 * _unit(view - weights @ view) for share, view in views])
        self.vectors = _unit(_principal(joined, DIMENSIONS)).astype(np.float32)

    def nearest(self, emoji: str, count: int = 10) -> list[tuple[str, float]]:
        if emoji not in self.emojis:
            raise UserError(f"The model does not know {emoji}")
        similarity = self.vectors @ self.vectors[self.emojis.index(emoji)]
        others = [other for other in np.argsort(-similarity) if self.emojis[other] != emoji]
        return [(self.emojis[other], float(similarity[other])) for other in others[:count]]

    def save(self, out: Path, overwrite: bool = False) -> None:
        """In word2vec's text format."""
        lines = [
            f"{emoji} {' '.join(f'{value:.5f}' for value in vector)}\n"
            for emoji, vector in zip(self.emojis, self.vectors, strict=True)
        ]
        with new_file(out, (), overwrite, starts_with(rb"\d+ \d+\r?\n[#*\d]?[^\x00-\x7f]+ -?\d\.\d{5} ")) as path:
            path.write_text("{} {}\n".format(*self.vectors.shape) + "".join(lines), "utf-8")


def _described(suggester: Suggester) -> np.ndarray:
    """The mean word vector of each emoji's Unicode name and keywords."""
    known = [table()[emoji] for emoji in suggester.labels.emojis]
    descriptions = [tokens(tidy(" ".join([each.name, *each.keywords]))) for each in known]
    words = sorted(set(chain.from_iterable(descriptions)))
    batches = suggester.run(map(Post, words), ["word_vector"], keep_empty=True)
    vector_of = {words[row]: vector for rows, (vectors,) in batches for row, vector in zip(rows, vectors, strict=True)}
    return np.stack([np.mean([vector_of[word] for word in description], axis=0) for description in descriptions])


def _root(samples: np.ndarray) -> np.ndarray:
    """R such that (x @ R) has the same dot products as (x @ samples.T), but is no wider than x."""
    spread, directions = np.linalg.eigh(samples.T @ samples)
    return directions * np.sqrt(spread.clip(min=0))
