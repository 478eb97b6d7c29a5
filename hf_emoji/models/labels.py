"""The label table: the emojis, each one's groups, and how often each is expected."""

from collections.abc import Mapping
from typing import Any

import numpy as np

TASKS = ("emoji", "category", "subcategory", "cluster")
TABLE_FIELDS = ("id2label", "label2id", "groups", "prior", "tasks")


def logits_name(task: str) -> str:
    return "logits" if task == "emoji" else f"{task}_logits"


class Labels:
    def __init__(self, table: Mapping[str, Any]) -> None:
        """`table` holds the `TABLE_FIELDS` of a config."""
        names = {int(number): emoji for number, emoji in table["id2label"].items()}
        self.emojis: list[str] = [names[number] for number in range(len(names))]
        self.of_each_emoji: dict[str, list[str]] = {"emoji": self.emojis, **(table["groups"] or {})}
        self.tasks: list[str] = table["tasks"]
        self.prior = np.asarray(table["prior"] or [1 / len(names)] * len(names), dtype=np.float32)

    def names(self, task: str) -> list[str]:
        """The names of a head's outputs."""
        return list(dict.fromkeys(self.of_each_emoji[task]))

    def numbers(self, task: str) -> np.ndarray:
        """Each emoji's place in `names(task)`."""
        place = {name: number for number, name in enumerate(self.names(task))}
        return np.array([place[name] for name in self.of_each_emoji[task]])

    def membership(self, task: str) -> np.ndarray:
        """[emojis, groups], to add up emojis' probabilities by group."""
        return (self.numbers(task)[:, None] == np.arange(len(self.names(task)))).astype(np.float32)

    def log_prior(self, task: str) -> np.ndarray:
        return np.log(np.bincount(self.numbers(task), self.prior)).astype(np.float32)
