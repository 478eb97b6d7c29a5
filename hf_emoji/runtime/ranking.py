"""Logits to suggestions."""

from functools import lru_cache
from typing import Any

import numpy as np

from ..emojis import find, table
from ..emojis.catalogue import SKIN_TONES
from ..errors import UserError
from ..models.labels import Labels, logits_name
from .settings import SKIN_TONE_NAMES, RankingSettings

Suggestion = dict[str, Any]
OFFENSIVE = {"🖕"}


def softmax(logits: np.ndarray) -> np.ndarray:
    scores = logits - logits.max(axis=1, keepdims=True)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return scores


def _listed(option: str, text: str | None) -> set[str | None]:
    if text and text.strip() and not any(find(text)):
        raise UserError(f"{option} takes emojis, not {text!r}")
    return set(find(text or ""))


class Ranker:
    """Everything that a set of options decides, worked out once."""

    def __init__(self, labels: Labels, options: RankingSettings) -> None:
        self.options, level = options, options.level
        if level not in labels.tasks and "emoji" not in labels.tasks:
            raise UserError(f"This model has no {level} head. Ask for level {' or '.join(labels.tasks)}")
        self.membership = None if level in labels.tasks else labels.membership(level)
        self.output = logits_name(level if level in labels.tasks else "emoji")
        offered = self._offered(labels.emojis)
        if level == "emoji":
            self.entries = [self._entry(labels, number) for number in range(len(offered))]
            self.hidden = np.flatnonzero(~offered)
        else:
            by_use = [number for number in np.argsort(-labels.prior, kind="stable") if offered[number]]
            faces = {labels.of_each_emoji[level][number]: labels.emojis[number] for number in reversed(by_use)}
            names = labels.names(level)
            self.entries = [
                {"emoji": self._toned(faces.get(name, "")), "name": name, "score": 0.0, level: name} for name in names
            ]
            self.hidden = np.flatnonzero([name not in faces for name in names])
        clusters = labels.numbers("cluster")
        varied = options.one_per_cluster and level == "emoji"
        self.clusters = [np.flatnonzero(clusters == number) for number in np.unique(clusters)] if varied else []

    def _offered(self, emojis: list[str]) -> np.ndarray:
        options = self.options
        allowed = _listed("allow", options.allow)
        banned = _listed("exclude", options.exclude) | (set() if options.offensive else OFFENSIVE - allowed)
        if options.max_version is not None:
            banned |= {each for each in emojis if each not in table() or table()[each].version > options.max_version}
        return np.array([emoji not in banned and (options.allow is None or emoji in allowed) for emoji in emojis])

    def _toned(self, emoji: str) -> str:
        known, tone, newest = table().get(emoji), self.options.skin_tone, self.options.max_version
        if tone is None or known is None or not known.toned or (newest is not None and known.toned_version > newest):
            return emoji
        return known.toned.replace("*", SKIN_TONES[SKIN_TONE_NAMES.index(tone)])

    def _entry(self, labels: Labels, number: int) -> Suggestion:
        emoji = labels.emojis[number]
        groups = {level: labels.of_each_emoji[level][number] for level in ("category", "subcategory", "cluster")}
        name = table()[emoji].name if emoji in table() else ""
        return {"emoji": self._toned(emoji), "name": name, "score": 0.0, **groups}

    def __call__(self, logits: np.ndarray) -> list[list[Suggestion]]:
        scores = softmax(logits)
        if self.membership is not None:
            scores = scores @ self.membership
        scores[:, self.hidden] = -1
        rows = np.arange(len(scores))
        if self.clusters:
            best = np.stack([members[scores[:, members].argmax(1)] for members in self.clusters], axis=1)
            winners = np.full_like(scores, -1)
            winners[rows[:, None], best] = scores[rows[:, None], best]
            scores = winners
        numbers, values = _top(scores, self.options.top_k or scores.shape[1])
        entries, least = self.entries, self.options.min_score
        return [
            [{**entries[number], "score": value} for number, value in zip(*post, strict=True) if value >= least]
            for post in zip(numbers.tolist(), values.tolist(), strict=True)
        ]


ranker_for = lru_cache(maxsize=64)(Ranker)


def _top(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The highest scores of each row and their columns. Overwrites `scores`."""
    if len(scores) == 1 and count < scores.shape[1]:
        best = np.argpartition(scores[0], -count)[-count:]
        best = best[np.argsort(-scores[0, best])]
        return best[None], scores[:, best]
    if count > 12:
        numbers = np.argsort(-scores, axis=1, kind="stable")[:, :count]
        return numbers, np.take_along_axis(scores, numbers, axis=1)
    # Over many rows, a few passes of argmax are several times faster than partitioning.
    rows = np.arange(len(scores))
    numbers, values = np.empty((count, len(rows)), np.int64), np.empty((count, len(rows)), scores.dtype)
    for place in range(count):
        best = numbers[place] = scores.argmax(1)
        values[place] = scores[rows, best]
        scores[rows, best] = -1
    return numbers.T, values.T
