"""A model's results on a data set. Labels are matched by name, never by position."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import tqdm

from ..data.stored import StoredData
from ..errors import UserError
from ..models.labels import TASKS, Labels, logits_name
from ..parallel import is_main, spread
from ..runtime.ranking import softmax
from ..runtime.suggester import Post, Suggester
from .scores import Outcomes, outcomes, rank_of, summarise

logger = logging.getLogger(__name__)


@dataclass
class Evaluation:
    labels: Labels  # the data set's
    tasks: dict[str, Outcomes]
    unknown_emojis: list[str]  # in the data but not in the model, so always missed
    open_ranks: np.ndarray  # of each post's emoji among all the model's, as a user meets them

    def metrics(self) -> dict[str, dict[str, float]]:
        return {task: summarise(results) for task, results in self.tasks.items()}

    def among_all_emojis(self) -> dict[str, float]:
        return {f"acc@{k}": float(100 * np.mean(self.open_ranks <= k)) for k in (1, 3, 5)}


def posts_of(table: Any, with_photos: bool) -> list[Post]:
    photos = table["image"].to_pylist() if with_photos and "image" in table.column_names else [None] * len(table)
    return [Post(text, photo and photo["bytes"]) for text, photo in zip(table["text"].to_pylist(), photos, strict=True)]


def _projection(model: Labels, data: Labels, task: str) -> tuple[str, np.ndarray] | None:
    """The head that answers a task, and a matrix from its outputs to the data's labels."""
    theirs = dict(zip(data.emojis, data.of_each_emoji[task], strict=True))
    same_groups = all(
        theirs.get(emoji, name) == name for emoji, name in zip(model.emojis, model.of_each_emoji[task], strict=True)
    )
    if task in model.tasks and same_groups:
        head, names = task, model.names(task)
    elif "emoji" in model.tasks:
        head, names = "emoji", [theirs.get(emoji, "") for emoji in model.emojis]
    else:
        return None
    return head, (np.array(names)[:, None] == np.array(data.names(task))).astype(np.float32)


def evaluate(suggester: Suggester, data: StoredData, split: str = "test", balance: float = 0.0) -> Evaluation:
    """Rank among the data set's labels. A task without a fitting head is answered by adding up emojis."""
    model, labels = suggester.labels, Labels(data.label_table())
    if not suggester.reads_text and not data.has_photos:
        raise UserError(f"This model reads only photos, and {data.name} has none")
    known = {emoji: number for number, emoji in enumerate(model.emojis)}
    in_model = np.array([known.get(emoji, -1) for emoji in labels.emojis])
    unknown = [emoji for emoji in labels.emojis if emoji not in known]
    if len(unknown) == len(labels.emojis):
        raise UserError(f"The model knows none of the emojis in {data.name}")
    if unknown and is_main():
        logger.warning(f"The model does not know {' '.join(unknown)}; their posts count as misses")
    projections = {task: found for task in TASKS if (found := _projection(model, labels, task))}
    outputs = [logits_name(head) for head, _ in projections.values()]
    priors = {task: model.prior @ model.membership(head) @ matrix for task, (head, matrix) in projections.items()}
    truths = {task: labels.numbers(task) for task in projections}

    def judge(table: Any) -> tuple[np.ndarray, np.ndarray]:
        emojis, open_ranks = table["emoji"].to_numpy(), np.full(len(table), np.inf)
        judged = np.zeros((len(projections), len(Outcomes._fields), len(table)), np.int64)
        # The model finishes first: its threads and numpy's slow each other down when they alternate.
        batches = list(suggester.run(posts_of(table, suggester.reads_photos), outputs, keep_empty=True))
        for rows, heads in batches:
            if "emoji" in projections:
                truth = in_model[emojis[rows]]
                open_ranks[rows] = np.where(truth < 0, np.inf, rank_of(truth, heads[0]))
            for number, (task, (_, matrix)) in enumerate(projections.items()):
                with np.errstate(divide="ignore"):
                    logits = np.log(softmax(heads[number]) @ matrix)
                judged[number][:, rows] = outcomes(truths[task][emojis[rows]], logits, priors[task], balance)
        return judged, open_ranks

    table = data.split(split, None if suggester.reads_photos else ["text", "emoji"])
    size = 128 if "image" in table.column_names else 4096
    parts = [table.slice(start, size) for start in range(0, len(table), size)]
    progress = tqdm(spread(judge, parts), "Evaluating", len(parts), disable=not is_main(), leave=False, delay=1)
    judged, open_ranks = (np.concatenate(each, axis=-1) for each in zip(*progress, strict=True))
    tasks = {task: Outcomes(*rows) for task, rows in zip(projections, judged, strict=True)}
    return Evaluation(labels, tasks, unknown, open_ranks)
