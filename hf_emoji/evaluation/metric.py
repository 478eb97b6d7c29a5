"""The metrics as an `evaluate` module that needs no download."""

import evaluate
import numpy as np
from datasets import Features, List, Value

from .scores import Outcomes, summarise


class EmojiMetrics(evaluate.Metric):
    """`EmojiMetrics().compute(predictions=[[3, 0, 7], ...], references=[0, ...])`: label ids, best first.

    Only metrics that the shortest ranking can decide are returned.
    """

    def _info(self) -> evaluate.MetricInfo:
        features = Features(predictions=List(Value("int64")), references=Value("int64"))
        return evaluate.MetricInfo(description="Emoji prediction metrics", citation="", features=features)

    def _compute(self, predictions: list[list[int]], references: list[int]) -> dict[str, float]:
        depth = min(map(len, predictions))
        ranked, truth = np.array([ranking[:depth] for ranking in predictions]), np.array(references)
        found = ranked == truth[:, None]
        rank = np.where(found.any(1), found.argmax(1) + 1, depth + 1)
        scores = summarise(Outcomes(truth, ranked[:, 0], rank, rank))
        undecided = () if found.any(1).all() else ("coverage_error", *(f"@{k}" for k in (3, 5) if k > depth))
        return {name: value for name, value in scores.items() if not name.endswith(undecided)}
