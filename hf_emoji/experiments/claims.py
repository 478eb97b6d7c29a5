"""Whether the papers' claims held."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import ttest_ind


class Claim(NamedTuple):
    claim: str
    compared: str
    difference: float
    verdict: str


def _verdict(gain: float, is_clear: object) -> str:
    return ("held" if gain > 0 else "did not hold") if is_clear else "within noise"


def judge(claim: str, compared: str, better: Sequence[float], worse: Sequence[float]) -> Claim:
    """Welch's t-test over the seeds at the 5% level. One seed cannot tell an effect from noise."""
    difference = float(np.mean(better) - np.mean(worse))
    varies = min(len(better), len(worse)) > 1 and np.ptp(better) + np.ptp(worse) > 0
    clear = varies and ttest_ind(better, worse, equal_var=False).pvalue < 0.05
    return Claim(claim, compared, difference, _verdict(difference, clear))


def judge_flattening(posts: Sequence[int], scores: Sequence[float], noise: float) -> Claim:
    """Gain per 1,000 more posts, early against late. `noise` is one run's standard deviation."""
    middle = len(posts) // 2
    spans = np.diff([posts[0], posts[middle], posts[-1]]) / 1000
    early, late = np.diff([scores[0], scores[middle], scores[-1]]) / spans
    error = noise * np.linalg.norm([1 / spans[0], 1 / spans[0] + 1 / spans[1], 1 / spans[1]])
    verdict = _verdict(early - late, noise and abs(early - late) > 2 * error)
    compared = f"acc@5 gained per 1,000 posts: {early:.1f} up to {posts[middle]:,}, {late:.1f} beyond"
    return Claim("Gains flatten with more posts per emoji", compared, float(early - late), verdict)
