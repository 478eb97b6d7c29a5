"""Logits, or a search's matches, to suggestions."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..emojis import find, fold, table
from ..emojis.catalogue import SKIN_TONES
from ..errors import UserError
from ..models.labels import TASKS, Labels, logits_name
from . import search
from .history import History, traits_of, with_history
from .settings import SKIN_TONE_NAMES, RankingSettings

type Suggestion = dict[str, Any]
OFFENSIVE = {"🖕"}
MEANING_BALANCE = 0.7  # how much of the prior a search takes out of the model's answer
LEAST_MEANING = 0.015  # a smaller share of that answer is noise
BY_MEANING = 1e-3  # what the model's best answer is worth to a search: less than any match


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
        self.labels, self.options, level = labels, options, options.level
        if level not in labels.tasks and "emoji" not in labels.tasks:
            raise UserError(f"This model has no {level} head. Ask for level {' or '.join(labels.tasks)}")
        self.membership = None if level in labels.tasks else labels.membership(level)
        self.output = logits_name(level if level in labels.tasks else "emoji")
        self.numbers = {emoji: number for number, emoji in enumerate(labels.emojis)}
        offered = self._offered(labels.emojis, labels.emojis)
        if level == "emoji":
            self.entries = [self.entry(emoji, number) for number, emoji in enumerate(labels.emojis)]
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

    def _offered(self, emojis: Iterable[str], folded: Iterable[str | None]) -> np.ndarray:
        options, known = self.options, table()
        allowed = _listed("allow", options.allow)
        banned = _listed("exclude", options.exclude) | (set() if options.offensive else OFFENSIVE - allowed)
        newest = options.max_version
        drawn = [newest is None or (emoji in known and known[emoji].version <= newest) for emoji in emojis]
        return np.array(drawn) & [each not in banned and (options.allow is None or each in allowed) for each in folded]

    def _toned(self, emoji: str, usual: str | None = None) -> str:
        known, tone, newest = table().get(emoji), self.options.skin_tone or usual, self.options.max_version
        if tone is None or known is None or not known.toned or (newest is not None and known.toned_version > newest):
            return emoji
        return known.toned.replace("*", SKIN_TONES[SKIN_TONE_NAMES.index(tone)])

    def entry(self, emoji: str, number: int) -> Suggestion:
        """`number` is -1 for an emoji that only a search can find."""
        known, groups = table().get(emoji), self.labels.of_each_emoji
        levels = {level: groups[level][number] if number >= 0 else getattr(known, level, "") for level in TASKS[1:]}
        return {"emoji": self._toned(emoji), "name": known.name if known else "", "score": 0.0, **levels}

    @cached_property
    def _traits(self) -> np.ndarray:
        return traits_of(self.labels)

    def _counts(self, histories: Sequence[History | None]) -> np.ndarray:
        counts = np.zeros((len(histories), len(self.numbers) + 1), np.float32)
        for row, history in zip(counts, histories, strict=True):
            if history:
                row[[self.numbers.get(emoji, -1) for emoji in history.counts]] = list(history.counts.values())
        return counts[:, :-1]

    def __call__(self, logits: np.ndarray, histories: Sequence[History | None] = ()) -> list[list[Suggestion]]:
        scores = softmax(logits)
        if any(histories):
            if self.options.level != "emoji":
                raise UserError("A history ranks emojis, so it takes no other level")
            scores = with_history(np, scores, self._counts(histories), self._traits)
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
        results = [
            [{**entries[number], "score": value} for number, value in zip(*post, strict=True) if value >= least]
            for post in zip(numbers.tolist(), values.tolist(), strict=True)
        ]
        for result, history in zip(results, histories, strict=False):
            for each in result if history and history.skin_tone else ():
                each["emoji"] = self._toned(each["emoji"], history and history.skin_tone)
        return results

    @cached_property
    def _searched(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The table's emojis, which of them are offered, and which only to someone who types their name."""
        emojis, options = list(table()), self.options
        if options.level != "emoji":
            raise UserError("A search finds emojis, so it takes no other level")
        offered = self._offered(emojis, map(fold, emojis))
        asked_for = set() if options.allow is not None else OFFENSIVE - _listed("exclude", options.exclude)
        return emojis, offered, np.array([emoji in asked_for for emoji in emojis])

    def found(self, matches: np.ndarray, history: History | None, logits: np.ndarray | None = None) -> list[Suggestion]:
        """A search's results. With the model's `logits` for the query, what it means follows the matches."""
        (emojis, offered, on_request), (labels, is_label, popularity) = self._searched, search.rows_of(self.labels)
        worth = matches * popularity * (offered | (on_request & (matches >= search.ASKED_FOR)))
        if logits is not None:
            meaning = softmax(logits - MEANING_BALANCE * np.log(self.labels.prior))[0]
            worth = np.maximum(worth, BY_MEANING * (meaning * (meaning > LEAST_MEANING))[labels] * is_label * offered)
        if history:
            worth *= np.sqrt(1 + self._counts([history])[0, labels] * is_label)
        total, results, rows = worth.sum(), list[Suggestion](), np.flatnonzero(worth)
        for row in rows[np.argsort(-worth[rows], kind="stable")]:
            if len(results) == self.options.top_k or worth[row] < total * self.options.min_score:
                break
            entry = self.entry(emojis[row], labels[row]) | {"score": float(worth[row] / total)}
            if not self.clusters or all(each["cluster"] != entry["cluster"] for each in results):
                results.append(entry | {"emoji": self._toned(emojis[row], history.skin_tone if history else None)})
        return results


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
