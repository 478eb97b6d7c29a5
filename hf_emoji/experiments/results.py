"""The finished runs, for looking up."""

from typing import Any

import numpy as np

from ..evaluation.scores import Outcomes, baselines, summarise
from .plan import FULL_MODEL, Run


class Results:
    def __init__(self, finished: list[tuple[Run, dict[str, Any]]]) -> None:
        self.finished = finished

    def of(self, part: str, **wanted: Any) -> list[tuple[Run, dict[str, Any]]]:
        wanted["part"] = part
        found = [pair for pair in self.finished if all(getattr(pair[0], key) == wanted[key] for key in wanted)]
        return sorted(found, key=lambda pair: (pair[0].emojis, pair[0].per_emoji or 0))

    def outcomes(self, part: str, task: str = "emoji", system: str = "model", **wanted: Any) -> list[Outcomes]:
        """One for each run that fits."""
        return [Outcomes(*np.array(result["systems"][system][task])) for _, result in self.of(part, **wanted)]

    def alone(self, task: str) -> list[Outcomes]:
        part, variant = ("ablation", FULL_MODEL) if task == "emoji" else ("multitask", task)
        return self.outcomes(part, task, variant=variant)

    def together(self, task: str) -> list[Outcomes]:
        return self.outcomes("multitask", task, variant="all tasks")

    def guessing(self, emojis: int) -> dict[str, dict[str, float]]:
        """What the photos score without a model."""
        counts = np.array(self.of("photos", emojis=emojis)[0][1]["training_posts"])
        return baselines(self.outcomes("photos", system="textual", emojis=emojis)[0].truth, counts)

    def sizes(self, part: str) -> dict[int, int]:
        """For each number of emojis that was asked for, how many the data had."""
        return {run.emojis: len(result["emojis"]) for run, result in self.of(part)}


def scores(runs: list[Outcomes], metric: str) -> list[float]:
    return [summarise(run)[metric] for run in runs]
