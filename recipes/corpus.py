"""The posts that the shipped model learns from, its label set, and how often people really use each emoji."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hf_emoji.data.stored import StoredData, label_table
from hf_emoji.emojis import fold, table
from hf_emoji.runtime.tokens import Ragged
from hf_emoji.text import tokens
from hf_emoji.training.examples import Examples

QUERIED_SOURCES = (
    "kaggle_tweets_with_emoji",
    "preston_emoji_queries",
)  # sampled by emoji, so their frequencies are false
HELD_OUT_SOURCE = "instagram_influencers"  # never trained on, to measure another platform
NEWEST_VERSION = 15.0  # newer emojis draw as boxes on too many devices
USES_WITHOUT_A_NAME = 30
NAMELESS = ("family", "keycap", "alphanum", "geometric", "av-symbol", "arrow", "other-symbol", "punctuation")


def is_nameable(emoji: str) -> bool:
    """Whether anyone would type its name: not clock faces, hair colours or arrows."""
    known = table()[emoji]
    variant = ":" in known.name and known.category != "Flags"
    return not (variant or known.subcategory in NAMELESS or known.name.endswith(("o’clock", "-thirty")))


class Corpus:
    def __init__(self, data: StoredData, most_posts: int | None = None) -> None:
        self.data, self.most_posts = data, most_posts
        posts = self.posts("train")
        self.texts: list[str] = posts["text"].to_pylist()
        self.authors: list[int | None] = posts["author"].to_pylist()
        self.used: list[list[str]] = posts["emojis"].to_pylist()
        self.sources = self.source_numbers(posts)
        uses = Counter(emoji for post in self.used for emoji in post)
        candidates = [
            emoji for emoji, known in table().items() if fold(emoji) == emoji and known.version <= NEWEST_VERSION
        ]
        rare = [emoji for emoji in candidates if is_nameable(emoji) or uses[emoji] >= USES_WITHOUT_A_NAME]
        # The data set's emojis come first, so its label ids are the model's too.
        self.emojis = list(dict.fromkeys([*data.emojis, *rare]))
        self.ids = {emoji: number for number, emoji in enumerate(self.emojis)}

    def posts(self, split: str) -> Any:
        return self.data.all_posts(split).filter(pc.field("source") != HELD_OUT_SOURCE)[: self.most_posts]

    @staticmethod
    def source_numbers(posts: Any) -> np.ndarray:
        """0 for posts with natural frequencies, else the place in QUERIED_SOURCES from 1."""
        return np.array(
            [QUERIED_SOURCES.index(name) + 1 if name in QUERIED_SOURCES else 0 for name in posts["source"].to_pylist()]
        )

    def examples(self, used: list[list[str]]) -> tuple[np.ndarray, Examples]:
        """The rows that have one of our emojis, and their labels."""
        labels = [[self.ids[emoji] + 1 for emoji in post if emoji in self.ids] for post in used]
        return np.flatnonzero(list(map(len, labels))), Examples(Ragged.of(list(filter(None, labels))), len(self.emojis))

    def natural_shares(self) -> np.ndarray:
        """Mostly from posts sampled by account. A tenth comes from all posts, which include newer emojis."""
        rows, examples = self.examples(self.used)
        natural, overall = examples.counts(self.sources[rows] == 0) + 1, examples.counts() + 1
        return 0.9 * natural / natural.sum() + 0.1 * overall / overall.sum()

    def label_table(self) -> dict[str, Any]:
        shares = self.natural_shares()
        return label_table(self.emojis, self._clusters(), shares * 1e9)

    def _clusters(self) -> list[str]:
        """A rare emoji joins the cluster nearest to its and its name's vectors, leaning to its sub-category's."""
        vectors, common = self.data.vectors(), self.data.emojis
        centre = np.mean([vectors[emoji] for emoji in common], axis=0)

        def direction(words: list[str]) -> np.ndarray:
            total = np.sum([vectors.get(word, centre) - centre for word in words], axis=0)
            return total / (np.linalg.norm(total) + 1e-9)

        members = {
            name: [emoji for emoji, of in zip(common, self.data.clusters, strict=True) if of == name]
            for name in self.data.clusters
        }
        centres = np.stack([direction(emojis) for emojis in members.values()])
        clusters = list(self.data.clusters)
        for emoji in self.emojis[len(common) :]:
            known = table()[emoji]
            kin = np.array(
                [
                    sum(table()[member].subcategory == known.subcategory for member in emojis)
                    for emojis in members.values()
                ]
            )
            nearness = centres @ (direction([emoji]) + direction(tokens(known.name.lower()))) + 0.5 * kin / max(
                kin.sum(), 1
            )
            clusters.append(list(members)[nearness.argmax()])
        return clusters
