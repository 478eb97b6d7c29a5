"""Turning probabilities into one label a post, so that macro-F1 is highest. Every system gets the same choice."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hf_emoji.data.stored import StoredData
from hf_emoji.evaluation.scores import Outcomes, outcomes, summarise
from hf_emoji.runtime.ranking import softmax

Rule = Callable[[np.ndarray], np.ndarray]  # from probabilities to scores, of which the highest is chosen
BALANCES = (0.0, 0.25, 0.5, 0.75, 1.0)


def first_choice_f1(truth: Any, predicted: np.ndarray) -> float:
    """Macro-F1 of a system that gives only its first choice."""
    unranked = np.ones(len(predicted))
    return summarise(Outcomes(np.asarray(truth), predicted, unranked, unranked))["macro_f1"]


def thresholds(probabilities: np.ndarray) -> Rule:
    """One more post raises a label's F1 by (2p - F1) / (its true posts + those given to it): take the largest rise.

    The counts are those that the probabilities themselves expect, so no labels are needed.
    """
    expected, labels = probabilities.sum(0), probabilities.shape[1]
    sizes, scores = 2 * expected, np.zeros(labels)

    def rule(probabilities: np.ndarray) -> np.ndarray:
        return (2 * probabilities - scores) / sizes

    for _ in range(30):  # half steps, or the choices swing to and fro
        chosen = rule(probabilities).argmax(1)
        hits = np.bincount(chosen, probabilities[np.arange(len(chosen)), chosen], labels)
        sizes = (sizes + expected + np.bincount(chosen, minlength=labels)) / 2
        scores = (scores + 2 * hits / sizes) / 2
    return rule


def macro_f1(logits: Callable[[list[str]], np.ndarray], data: StoredData) -> dict[str, Any]:
    """With a share of the log prior taken out, and with thresholds. Both are fitted on validation."""
    tables = {split: data.split(split) for split in ("validation", "test")}
    found = {split: softmax(logits(table["text"].to_pylist())) for split, table in tables.items()}

    def scored(rule: Rule, balance: float = 0.0) -> dict[str, float]:
        results = {
            split: outcomes(table["emoji"].to_numpy(), rule(found[split]), data.training_counts, balance)
            for split, table in tables.items()
        }
        return {split: summarise(each)["macro_f1"] for split, each in results.items()}

    balanced = [scored(np.log, share) | {"balance": share} for share in BALANCES]
    return {
        "prior taken out": max(balanced, key=lambda each: each["validation"]),
        "thresholds": scored(thresholds(found["validation"])),
    }
