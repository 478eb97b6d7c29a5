"""Which emojis a new model has, and how often it expects each."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..data.stored import StoredData
from ..emojis import find, table
from ..errors import UserError
from ..files.reader import PostReader, cell
from ..models.labels import Labels

PRIOR_POSTS = 100  # with fewer posts than this, the base model's frequencies count for more than the user's


def label_set(
    data: StoredData, base: Labels | None, teacher: Labels | None, suggested: Iterable[str]
) -> tuple[list[str], list[str]]:
    """The emojis and their clusters. The data set's come first, so its label ids are the model's too."""
    emojis = list(dict.fromkeys([*data.emojis, *(base.emojis if base else ()), *suggested]))
    wider = base or (teacher if teacher and min(len(emojis), len(teacher.emojis)) > len(data.emojis) else None)
    known = (wider.emojis, wider.of_each_emoji["cluster"]) if wider else (data.emojis, data.clusters)
    cluster_of = dict(zip(*known, strict=True))

    def nearest(emoji: str) -> str:
        """The commonest cluster in its sub-category, or else in its category, or else of all."""
        votes = Counter[str]()
        for other, cluster in cluster_of.items():
            kinship = [
                getattr(table()[emoji], level) == getattr(table()[other], level)
                for level in ("category", "subcategory")
            ]
            votes[cluster] += 10_000 ** sum(kinship)
        return votes.most_common(1)[0][0]

    return emojis, [cluster_of.get(emoji) or nearest(emoji) for emoji in emojis]


def counts_in(path: Path, emojis: list[str]) -> np.ndarray:
    """From a table of `emoji` and `count`."""
    counts = Counter[Any]()
    for number, row in enumerate(PostReader(text_column="emoji").rows(path), 1):
        try:
            (emoji,) = find(str(cell(row, "emoji")))
            counts[emoji] += abs(int(cell(row, "count")))
        except (TypeError, ValueError) as error:
            raise UserError(f"{path}, row {number}: each row needs one 'emoji' and a whole 'count'") from error
    return np.array([counts[emoji] for emoji in emojis], float)


def with_habits(base: Labels, emojis: list[str], counts: np.ndarray) -> np.ndarray:
    """Counts that raise the emojis which the user sends, and leave the rest as likely as they were."""
    expected = dict(zip(base.emojis, base.prior, strict=True))
    before = np.array([expected.get(emoji, base.prior.min()) for emoji in emojis])
    return 1e9 * np.maximum(before, counts / (counts.sum() + PRIOR_POSTS))
