"""Emoji vectors, read out of a model."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..emojis import table
from ..errors import UserError
from ..files.atomic import new_file
from ..inference.tokens import tokenize
from ..models.words import group_words

DIMENSIONS = 128
PROBE_WORDS = 5000
DESCRIPTION_WEIGHT = 1.5  # in the cosine, against the words that call for an emoji


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _principal(vectors: np.ndarray, size: int) -> np.ndarray:
    return vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :size]


class EmojiVectors:
    """Two emojis are near if the same words call for them, and if like words describe them."""

    def __init__(self, pipeline: Any) -> None:
        if "emoji" not in pipeline.labels.tasks:
            raise UserError("This model has no emoji head, so it has no emoji vectors")
        self.emojis: list[str] = pipeline.labels.emojis
        model = getattr(pipeline.model, "text_side", pipeline.model)
        rows = model.heads["emoji"].weight.detach().float().cpu().numpy()
        weights = np.sqrt(pipeline.labels.prior) / np.sqrt(pipeline.labels.prior).sum()
        views = [(1.0, rows)]
        if pipeline.reads_text:
            first_word = model.config.inside_word.stop
            words = [pipeline.splitter.id_to_token(first_word + rank) or "" for rank in range(PROBE_WORDS)]
            probes = pipeline.embed(words)[:, : model.width]
            views = [(1.0, rows @ _root(probes - probes.mean(0))), (DESCRIPTION_WEIGHT, _described(pipeline, model))]
        joined = np.hstack([share**0.5 * _unit(view - weights @ view) for share, view in views])
        self.vectors = _unit(_principal(joined, DIMENSIONS)).astype(np.float32)

    def nearest(self, emoji: str, count: int = 10) -> list[tuple[str, float]]:
        if emoji not in self.emojis:
            raise UserError(f"The model does not know {emoji}")
        similarity = self.vectors @ self.vectors[self.emojis.index(emoji)]
        return [
            (self.emojis[other], float(similarity[other]))
            for other in np.argsort(-similarity)
            if self.emojis[other] != emoji
        ][:count]

    def save(self, out: Path) -> None:
        """In word2vec's text format."""
        lines = [
            f"{emoji} {' '.join(f'{value:.5f}' for value in vector)}\n"
            for emoji, vector in zip(self.emojis, self.vectors, strict=True)
        ]
        with new_file(out) as path:
            path.write_text("{} {}\n".format(*self.vectors.shape) + "".join(lines), "utf-8")


@torch.no_grad()
def _described(pipeline: Any, model: Any) -> np.ndarray:
    """The mean word vector of each emoji's Unicode name and keywords."""
    texts = [" ".join([table()[emoji].name, *table()[emoji].keywords]) for emoji in pipeline.labels.emojis]
    ids = tokenize(pipeline.splitter, texts).padded(np.arange(len(texts)))
    words = group_words(torch.from_numpy(ids).to(model.device), None, model.config)
    total = (model.word_encoder(words)[0] * words.mask[..., None]).sum(0)
    return (total / words.lengths[:, None]).float().cpu().numpy()


def _root(samples: np.ndarray) -> np.ndarray:
    """R such that (x @ R) has the same dot products as (x @ samples.T), but is no wider than x."""
    spread, directions = np.linalg.eigh(samples.T @ samples)
    return directions * np.sqrt(spread.clip(min=0))
