"""The metrics, in numpy. All are percentages except coverage error, the mean rank of the right answer."""

from typing import NamedTuple

import numpy as np


class Outcomes(NamedTuple):
    """What the metrics need of each post."""

    truth: np.ndarray
    predicted: np.ndarray
    rank: np.ndarray  # of the right answer, from 1
    balanced_rank: np.ndarray  # the same with the prior taken out, so that rare labels compete evenly

    def rows(self, chosen: np.ndarray) -> "Outcomes":
        return Outcomes(*(column[chosen] for column in self))


def rank_of(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Ties and NaNs count against the model."""
    return (~(scores < np.take_along_axis(scores, truth[:, None], axis=1))).sum(1)


def outcomes(truth: np.ndarray, logits: np.ndarray, prior: np.ndarray, balance: float = 0.0) -> Outcomes:
    """`balance` is how much of the log prior the plain metrics take out."""
    log_prior = np.log(np.maximum(prior, 1e-12)).astype(np.float32)
    scores = logits - balance * log_prior
    return Outcomes(truth, scores.argmax(1), rank_of(truth, scores), rank_of(truth, logits - log_prior))


def per_label(results: Outcomes, labels: int = 0) -> dict[str, np.ndarray]:
    truth, predicted = results.truth, results.predicted
    labels = max(labels, truth.max() + 1, predicted.max() + 1)
    posts, offered = np.bincount(truth, minlength=labels), np.bincount(predicted, minlength=labels)
    right = np.bincount(truth, truth == predicted, labels)
    return {
        "posts": posts,
        "offered": offered,
        "precision": 100 * right / np.maximum(offered, 1),
        "recall": 100 * right / np.maximum(posts, 1),
        "f1": 200 * right / np.maximum(posts + offered, 1),
        "acc@5": 100 * np.bincount(truth, results.balanced_rank <= 5, labels) / np.maximum(posts, 1),
    }


def confusion(results: Outcomes, labels: int) -> np.ndarray:
    """Counts of [truth, first suggestion]."""
    return np.bincount(results.truth * labels + results.predicted, minlength=labels**2).reshape(labels, labels)


def summarise(results: Outcomes) -> dict[str, float]:
    each = per_label(results)
    seen = each["posts"] + each["offered"] > 0
    return {
        **{f"macro_{name}": float(each[name][seen].mean()) for name in ("precision", "recall", "f1")},
        **{f"acc@{k}": float(100 * np.mean(results.rank <= k)) for k in (1, 3, 5)},
        "per_label_acc@5": float(each["acc@5"][each["posts"] > 0].mean()),
        "coverage_error": float(results.rank.mean()),
    }


def intervals(results: Outcomes, rounds: int = 300) -> dict[str, list[float]]:
    """95% bootstrap intervals over posts."""
    random, posts = np.random.default_rng(0), len(results.truth)
    samples = [summarise(results.rows(random.integers(posts, size=posts))) for _ in range(rounds)]
    return {name: np.percentile([sample[name] for sample in samples], [2.5, 97.5]).tolist() for name in samples[0]}


def baselines(truth: np.ndarray, counts: np.ndarray) -> dict[str, dict[str, float]]:
    """Ranking by training frequency, and drawing labels in proportion to it."""
    random, flat = np.random.default_rng(0), np.ones(len(counts))
    log_counts = np.log(counts + 1e-9) - 1e-9 * np.arange(len(counts))
    majority = outcomes(truth, np.broadcast_to(log_counts, (len(truth), len(counts))), flat)
    drawn = outcomes(truth, log_counts + random.gumbel(size=(len(truth), len(counts))), flat)
    return {"majority": summarise(majority), "weighted random": summarise(drawn)}


def as_table(metrics: dict[str, dict[str, float]]) -> str:
    """Rows of metrics, for a terminal."""
    names = list(next(iter(metrics.values())))
    rows = [
        f"{row:<12}" + "".join(f"{scores[name]:>{len(name) + 2}.1f}" for name in names)
        for row, scores in metrics.items()
    ]
    return "\n".join([" " * 12 + "".join(f"  {name}" for name in names), *rows])
