"""Learning from a teacher's answers, beside the real labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from ..errors import UserError
from ..evaluation.evaluator import posts_of
from ..models.labels import Labels
from ..parallel import is_main, processes, spread
from ..runtime.history import NAMED_EVIDENCE, NAMED_SHARE
from ..runtime.ranking import softmax
from ..runtime.suggester import Suggester
from ..runtime.tokens import Ragged
from .examples import Examples
from .lessons import Lesson

SUGGESTED_SHARE = 0.22  # of a target: enough for the top five, but not to push out the usual answers
FLATTENING, RAREST = 0.9, 1.5e-4  # how much of the prior one loss takes out, so that rare emojis are learned
WEIGHTS = {"all heads": 0.3, "flattened": 1.0, "avoided": 9.0, "suggested": 0.4}


def teachers_evidence(teacher: Suggester, table: pa.Table, labels: Labels, path: Path) -> np.ndarray:
    """For each post and each of our emojis, the log of the teacher's probability over its prior, kept on disk.

    An emoji that the teacher does not know gets 0.
    """
    if "emoji" not in teacher.labels.tasks or "emoji" not in labels.tasks:
        raise UserError("A teacher and its student both need an emoji head")
    theirs = {emoji: number for number, emoji in enumerate(teacher.labels.emojis)}
    columns = np.array([theirs.get(emoji, -1) for emoji in labels.emojis])

    def from_logits(_: np.ndarray, logits: np.ndarray) -> np.ndarray:
        return np.log(softmax(logits) / teacher.labels.prior + 1e-6)[:, columns] * (columns >= 0)

    def answer(rows: pa.Table) -> np.ndarray:
        evidence = np.zeros((len(rows), len(columns)), np.float16)
        for at, part in teacher.run(posts_of(rows, teacher.reads_photos), ["logits"], from_logits):
            evidence[at] = part
        return evidence

    answered = path.exists()
    processes().wait_for_everyone()
    if not answered:
        size, scratch = 128 if teacher.reads_photos else 4096, path.with_suffix(f".{processes().process_index}")
        path.parent.mkdir(parents=True, exist_ok=True)
        answers = spread(answer, (table.slice(start, size) for start in range(0, len(table), size)))
        with scratch.open("wb") as file:
            for part in tqdm(answers, "Teacher", -(-len(table) // size), disable=not is_main(), delay=1):
                file.write(part.tobytes() * is_main())
        scratch.replace(path) if is_main() else scratch.unlink()
        processes().wait_for_everyone()
    return np.memmap(path, np.float16, "r").reshape(len(table), len(columns))


class Taught(Examples):
    """The labelled posts, then the lessons."""

    def __init__(
        self, posts: Examples, lessons: Sequence[Lesson], evidence: np.ndarray, labels: Labels, label_weight: float
    ) -> None:
        super().__init__(posts.emojis + Ragged.of([[0]] * len(lessons)), posts.label_count)
        self.chances[: len(posts)] = posts.chances
        self.evidence, self.label_weight = evidence, label_weight
        self.log_prior = torch.from_numpy(labels.log_prior("emoji"))
        ids = {emoji: number for number, emoji in enumerate(labels.emojis, 1)}
        self.suggested, self.avoided = (
            Ragged.of(
                [[]] * len(posts) + [[ids[each] for each in getattr(one, name) if each in ids] for one in lessons]
            )
            for name in ("suggest", "avoid")
        )
        # The logits expect the prior. A shift makes them expect an epoch's posts with several emojis, or with one.
        counts = np.stack([posts.counts((posts.emojis.lengths == 1) == single) + 0.5 for single in (False, True)])
        self.shifts = torch.from_numpy(np.log(counts / counts.sum(1, keepdims=True))).float() - self.log_prior

    def __getitems__(self, indices: Sequence[int]) -> dict[str, Tensor]:
        rows = np.asarray(indices)
        real, suggested, avoided = (self.marked(each, rows) for each in (self.emojis, self.suggested, self.avoided))
        evidence = torch.from_numpy(self.evidence[rows]).float()
        target = (evidence + self.log_prior).masked_fill(avoided > 0, -1e4).softmax(1)
        least = SUGGESTED_SHARE * suggested / suggested.sum(1, keepdim=True).clamp(min=1)
        target = target.maximum(least)
        count = real.sum(1, keepdim=True)
        # Most people who name a thing use another emoji, and that must not count against the thing's own.
        spared = (evidence > np.log(NAMED_EVIDENCE)) & (target > NAMED_SHARE) & (real == 0)
        return self.inputs(rows) | {
            "labels": target / target.sum(1, keepdim=True),
            "real": real / count.clamp(min=1),
            "shift": self.shifts[(count[:, 0] == 1).long()].masked_fill(spared, -100),
            "avoided": avoided > 0,
            "least": least,
        }

    def loss(self, model: Any, batch: dict[str, Tensor]) -> Tensor:
        real, shift, avoided, least = map(batch.pop, ("real", "shift", "avoided", "least"))
        output = model(**batch)
        logits = output["logits"].float()
        flatten = FLATTENING * self.log_prior.clamp(min=np.log(RAREST)).to(logits.device)
        flat_target = batch["labels"] / flatten.exp()
        losses = {
            "all heads": output["loss"],
            "flattened": cross_entropy(logits - flatten, flat_target / flat_target.sum(1, keepdim=True)),
            # Cross-entropy hardly minds a few percent on an avoided emoji, but that is enough for the top five.
            "avoided": (logits.logsumexp(1) - logits.masked_fill(avoided, -1e4).logsumexp(1)).mean(),
            # Nor does it pull hard enough for a rare word to be learned from a few lessons.
            "suggested": (least.log() - logits.log_softmax(1)).relu().sum(1).mean(),
        }
        taught = sum(WEIGHTS[name] * loss for name, loss in losses.items())
        return taught + self.label_weight * cross_entropy(logits + shift, real)
