"""Whether the papers' claims held, by a paired bootstrap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..evaluation.scores import Outcomes, summarise

ROUNDS = 1000
type Seeds = Sequence[Outcomes]  # one system's results on the test posts, for each seed


class Claim(NamedTuple):
    claim: str
    compared: str
    difference: float
    low: float  # the ends of its 95% interval
    high: float

    @property
    def verdict(self) -> str:
        return "held" if self.low > 0 else "did not hold" if self.high < 0 else "within noise"


def judge(
    claim: str, compared: str, metric: str, systems: Sequence[Seeds], weights: Sequence[float] = (1, -1)
) -> Claim:
    """The weighted sum of the systems' scores. Each round draws the same posts for all, and each one's seeds."""
    random, posts = np.random.default_rng(0), len(systems[0][0].truth)

    def difference(drawn: Sequence[Seeds], rows: np.ndarray) -> float:
        return float(np.dot(weights, [np.mean([summarise(run.rows(rows))[metric] for run in runs]) for runs in drawn]))

    def redrawn(runs: Seeds) -> Seeds:
        return [runs[seed] for seed in random.integers(len(runs), size=len(runs)).tolist()]

    rounds = [difference(list(map(redrawn, systems)), random.integers(posts, size=posts)) for _ in range(ROUNDS)]
    return Claim(claim, compared, difference(systems, np.arange(posts)), *np.percentile(rounds, [2.5, 97.5]))


def judge_flattening(posts: Sequence[int], systems: Sequence[Seeds]) -> Claim:
    """The gain from 1,000 more posts in the first half of the curve, less that in the second."""
    middle = len(posts) // 2
    early, late = 1000 / np.diff([posts[0], posts[middle], posts[-1]])
    compared = f"acc@5 gained per 1,000 posts, below {posts[middle]:,} against above"
    points = [systems[0], systems[middle], systems[-1]]
    return judge("Gains flatten with more posts per emoji", compared, "acc@5", points, (-early, early + late, -late))
