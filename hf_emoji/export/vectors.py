"""Emoji vectors, read out of a model."""

from pathlib import Path
from typing import Any

import numpy as np

from ..emojis import table
from ..errors import UserError
from ..files.atomic import new_file

DIMENSIONS = 128
PROBE_WORDS = 5000


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _principal(vectors: np.ndarray, size: int) -> np.ndarray:
    return vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :size]


class EmojiVectors:
    """Two emojis are near if the same words call for them, and if the model reads their Unicode descriptions alike."""

    def __init__(self, pipeline: Any) -> None:
        if "emoji" not in pipeline.labels.tasks:
            raise UserError("This model has no emoji head, so it has no emoji vectors")
        self.emojis: list[str] = pipeline.labels.emojis
        model = getattr(pipeline.model, "text_side", pipeline.model)
        rows = model.heads["emoji"].weight.detach().float().cpu().numpy()
        weights = np.sqrt(pipeline.labels.prior) / np.sqrt(pipeline.labels.prior).sum()
        views = [rows]
        if pipeline.reads_text:
            first_word = model.config.inside_word.stop
            words = [
                pipeline.splitter.id_to_token(token) or "" for token in range(first_word, first_word + PROBE_WORDS)
            ]
            known = [table()[emoji] for emoji in self.emojis]
            descriptions = pipeline.embed([" ".join([each.name, *each.keywords]) for each in known])[:, : model.width]
            probes = pipeline.embed(words)[:, : model.width]
            # Both views are logits, so a direction counts as much as it moves predictions.
            views = [
                rows @ _root(probes - probes.mean(0)),
                descriptions @ _root((rows - weights @ rows) * np.sqrt(weights)[:, None]),
            ]
        self.vectors = _unit(
            _principal(np.hstack([_unit(view - weights @ view) for view in views]), DIMENSIONS)
        ).astype(np.float32)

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


def _root(samples: np.ndarray) -> np.ndarray:
    """R such that (x @ R) has the same dot products as (x @ samples.T), but is no wider than x."""
    spread, directions = np.linalg.eigh(samples.T @ samples)
    return directions * np.sqrt(spread.clip(min=0))
