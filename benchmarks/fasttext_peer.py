"""The official fastText on one of our data sets, tuned on validation."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import fasttext
import numpy as np

from hf_emoji.data.stored import StoredData
from hf_emoji.evaluation.scores import outcomes, summarise
from hf_emoji.text import tokens

FIRST_GUESS = {"lr": 0.25, "epoch": 10, "wordNgrams": 1, "maxn": 5}
ALTERNATIVES = {"epoch": (5, 20, 30), "lr": (0.1, 0.5, 1.0), "wordNgrams": (2,), "maxn": (0,)}


class OfficialFastText:
    """It gets the same tokens as our models."""

    def __init__(self, texts: Sequence[str], labels: np.ndarray, label_count: int, **settings: Any) -> None:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "train.txt"
            path.write_text(
                "".join(
                    f"__label__{label} {' '.join(tokens(text))}\n" for text, label in zip(texts, labels, strict=True)
                ),
                "utf-8",
            )
            started = time.perf_counter()
            # With fewer than ten threads it leaves part of its matrix uninitialised.
            self.model = fasttext.train_supervised(
                str(path), minn=3 * bool(settings["maxn"]), thread=12, verbose=0, **settings
            )
            self.seconds = time.perf_counter() - started
        self.prior = (np.bincount(labels, minlength=label_count) + 0.5) / len(labels)

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        vectors = np.stack([self.model.get_sentence_vector(" ".join(tokens(text))) for text in texts])
        logits = np.full((len(texts), len(self.prior)), -np.inf, np.float32)
        logits[:, [int(label.removeprefix("__label__")) for label in self.model.labels]] = (
            vectors @ self.model.get_output_matrix().T
        )
        return logits

    def scores(self, data: StoredData, split: str, balance: float = 0.0, retyped: Any = list) -> dict[str, float]:
        table = data.split(split)
        logits = self.logits(retyped(table["text"].to_pylist()))
        return summarise(outcomes(table["emoji"].to_numpy(), logits, self.prior, balance))


def tuned(
    texts: Sequence[str], labels: np.ndarray, label_count: int, *measures: Callable[[OfficialFastText], float]
) -> list[tuple[OfficialFastText, dict[str, Any]]]:
    """One setting at a time, led by the first measure. Each measure gets the model that it likes best."""
    best: list[Any] = [(-np.inf, None, FIRST_GUESS)] * len(measures)
    for change in [{}, *({name: value} for name, values in ALTERNATIVES.items() for value in values)]:
        model = OfficialFastText(texts, labels, label_count, **(settings := best[0][2] | change))
        print(f"fastText {settings}:", scores := [measure(model) for measure in measures], flush=True)
        best = [(score, model, settings) if score > old[0] else old for score, old in zip(scores, best, strict=True)]
    return [(model, settings) for _, model, settings in best]


def tuned_on(data: StoredData, metric: str, balance: float = 0.0) -> tuple[OfficialFastText, dict[str, Any]]:
    table = data.split("train")
    posts = table["text"].to_pylist(), table["emoji"].to_numpy()
    return tuned(*posts, len(data.emojis), lambda model: model.scores(data, "validation", balance)[metric])[0]


def resampled_posts(
    data: StoredData, per_emoji: int, without_source: str = "", emojis: Sequence[str] = ()
) -> tuple[list[str], np.ndarray]:
    """Every training-side post once for each of its emojis, with the common emojis capped."""
    ids = {emoji: number for number, emoji in enumerate(emojis or data.emojis)}
    counts = np.zeros(len(ids))
    pairs = []
    for post in data.all_posts("train").to_pylist():
        for label in (ids[emoji] for emoji in post["emojis"] if emoji in ids and post["source"] != without_source):
            counts[label] += 1
            if counts[label] <= per_emoji:
                pairs.append((post["text"], label))
    order = np.random.default_rng(0).permutation(len(pairs))
    return [pairs[row][0] for row in order], np.array([pairs[row][1] for row in order])
