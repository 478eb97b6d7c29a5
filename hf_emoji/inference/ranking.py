"""Logits to suggestions."""

from typing import Any

import numpy as np

from ..emojis import find, table
from ..emojis.catalogue import SKIN_TONES
from ..errors import UserError
from .options import SKIN_TONE_NAMES, RankingOptions

Suggestion = dict[str, Any]
OFFENSIVE = {"🖕"}


def output_of(head: str) -> str:
    """The name of a head's logits. The models have their own copy, since this side must not import torch."""
    return "logits" if head == "emoji" else f"{head}_logits"


def softmax(logits: np.ndarray) -> np.ndarray:
    scores = logits - logits.max(axis=1, keepdims=True)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return scores


class Labels:
    """A model's label table, read from its config as a plain dictionary."""

    def __init__(self, config: dict[str, Any]) -> None:
        self.emojis: list[str] = [
            emoji for _, emoji in sorted(config["id2label"].items(), key=lambda item: int(item[0]))
        ]
        self.of_each_emoji: dict[str, list[str]] = {"emoji": self.emojis, **config["groups"]}
        self.tasks: list[str] = config["tasks"]
        self.prior = np.asarray(config["prior"], dtype=np.float32)

    def names(self, level: str) -> list[str]:
        return list(dict.fromkeys(self.of_each_emoji[level]))

    def numbers(self, level: str) -> np.ndarray:
        """Each emoji's place in `names(level)`."""
        place = {name: number for number, name in enumerate(self.names(level))}
        return np.array([place[name] for name in self.of_each_emoji[level]])

    def membership(self, level: str) -> np.ndarray:
        """[emojis, groups], to add up emojis' probabilities by group."""
        return (self.numbers(level)[:, None] == np.arange(len(self.names(level)))).astype(np.float32)


def _listed(option: str, text: str | None) -> set[str | None]:
    if text and text.strip() and not any(find(text)):
        raise UserError(f"{option} takes emojis, not {text!r}")
    return set(find(text or ""))


class Ranker:
    """Everything that a set of options decides, worked out once."""

    def __init__(self, labels: Labels, options: RankingOptions) -> None:
        self.options, level = options, options.level
        if level not in labels.tasks and "emoji" not in labels.tasks:
            raise UserError(f"This model has no {level} head. Ask for level {' or '.join(labels.tasks)}")
        self.membership = None if level in labels.tasks else labels.membership(level)
        self.output = output_of(level if level in labels.tasks else "emoji")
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
            banned |= {
                emoji for emoji in emojis if emoji not in table() or table()[emoji].version > options.max_version
            }
        return np.array([emoji not in banned and (options.allow is None or emoji in allowed) for emoji in emojis])

    def _toned(self, emoji: str) -> str:
        known, tone, newest = table().get(emoji), self.options.skin_tone, self.options.max_version
        if tone is None or known is None or not known.toned or (newest is not None and known.toned_version > newest):
            return emoji
        return known.toned.replace("*", SKIN_TONES[SKIN_TONE_NAMES.index(tone)])

    def _entry(self, labels: Labels, number: int) -> Suggestion:
        emoji = labels.emojis[number]
        groups = {level: labels.of_each_emoji[level][number] for level in ("category", "subcategory", "cluster")}
        return {
            "emoji": self._toned(emoji),
            "name": table()[emoji].name if emoji in table() else "",
            "score": 0.0,
            **groups,
        }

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
