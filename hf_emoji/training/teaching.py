"""Learning from a teacher's answers, beside the real labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..models.labels import Labels
from ..runtime.history import NAMED_EVIDENCE, NAMED_SHARE, traits_of
from ..runtime.tokens import Ragged
from .answers import Evidence
from .examples import Examples
from .lessons import Lesson
from .settings import TrainingSettings

SUGGESTED_SHARE = 0.22  # of a target: enough for the top five, but not to push out the usual answers
FLATTENING, RAREST = 0.9, 1.5e-4  # how much of the prior one loss takes out, so that rare emojis are learned
SOURCE_SMOOTHING = 200  # the prior counts as this many posts of each source
GLOOMY = 1.5  # how much likelier than usual such a text makes the gloomy emojis
WEIGHTS = {"all heads": 0.3, "flattened": 1.0, "avoided": 9.0, "suggested": 0.4}


def sampling_shifts(posts: Examples, labels: Labels, sources: np.ndarray | None) -> tuple[Tensor, np.ndarray]:
    """The logits expect the prior. A shift makes them expect an epoch's posts of one kind instead.

    The kinds are posts with one emoji and with several, apart for each of any `sources`. Each post's kind comes second.
    """
    kinds = (posts.emojis.lengths == 1) + (0 if sources is None else 2 * sources)
    unseen = 0.5 if sources is None else SOURCE_SMOOTHING * labels.prior
    counts = np.stack([posts.counts(kinds == kind) + unseen for kind in range(kinds.max(initial=0) + 1)])
    return torch.from_numpy(np.log(counts / counts.sum(1, keepdims=True)) - labels.log_prior("emoji")).float(), kinds


class Taught(Examples):
    """The labelled posts, then the lessons."""

    def __init__(
        self,
        posts: Examples,
        lessons: Sequence[Lesson],
        evidence: Evidence,
        labels: Labels,
        settings: TrainingSettings,
        sources: np.ndarray | None,
        has_habits: bool,
        device: str = "cpu",
    ) -> None:
        super().__init__(posts.emojis + Ragged.of([[0]] * len(lessons)), posts.label_count, device)
        self.chances[: len(posts)] = posts.chances
        self.evidence, self.label_weight, self.soften = evidence, settings.label_weight, settings.soften
        self.log_prior = torch.as_tensor(labels.log_prior("emoji"), device=device)
        prior, gloomy, merry = torch.as_tensor(traits_of(labels), device=device)
        self.gloomy, self.merry = prior * gloomy / (prior @ gloomy).clamp(min=1e-9), merry
        # A habit of laughing raises those emojis everywhere, so the texts that the teacher finds gloomy hold them down.
        # Translations are left alone: their teacher is chosen for its answers, and holding more down costs accuracy.
        held = [has_habits or (settings.tactful and not lesson.translation) for lesson in lessons]
        self.may_be_held = torch.tensor([settings.tactful] * len(posts) + held, device=device)
        ids = {emoji: number for number, emoji in enumerate(labels.emojis, 1)}
        self.suggested, self.avoided = (
            Ragged.of(
                [[]] * len(posts) + [[ids[each] for each in getattr(one, name) if each in ids] for one in lessons]
            )
            for name in ("suggest", "avoid")
        )
        shifts, kinds = sampling_shifts(posts, labels, sources if settings.by_source else None)
        self.shifts, self.kinds = shifts.to(device), np.pad(kinds, (0, len(lessons)))

    def __getitems__(self, indices: Sequence[int]) -> dict[str, Tensor]:
        rows = np.asarray(indices)
        real, suggested, avoided = (self.marked(each, rows) for each in (self.emojis, self.suggested, self.avoided))
        evidence = torch.as_tensor(self.evidence(rows), device=self.device).float()
        is_silent, evidence = evidence[:, :1].isnan(), evidence.nan_to_num()
        is_held = self.may_be_held[rows] & (real @ self.merry == 0)
        avoided += ((evidence.exp() @ self.gloomy > GLOOMY) & is_held)[:, None] * self.merry
        target = (evidence + self.log_prior).masked_fill(avoided > 0, -1e4).softmax(1)
        least = SUGGESTED_SHARE * suggested / suggested.sum(1, keepdim=True).clamp(min=1)
        target = target.maximum(least)
        count = real.sum(1, keepdim=True)
        untaught = is_silent & (count > 0)  # such a post has only its own emojis to learn from
        real, shift = real / count.clamp(min=1), self.shifts[self.kinds[rows]]
        if self.soften:  # by the teacher's answer for a post that was sampled as this one was
            real = real.lerp((target.log() + shift).softmax(1), self.soften * ((count > 0) & ~is_silent))
        # Most people who name a thing use another emoji, and that must not count against the thing's own.
        spared = (evidence > np.log(NAMED_EVIDENCE)) & (target > NAMED_SHARE) & (real == 0)
        return self.inputs(rows) | {
            "labels": torch.where(untaught, real, target / target.sum(1, keepdim=True)),
            "taught": ~untaught,
            "real": real,
            "shift": shift.masked_fill(spared, -100),
            "avoided": avoided > 0,
            "least": least,
        }

    def loss(self, model: Any, batch: dict[str, Tensor]) -> Tensor:
        taught, real, shift, avoided, least = map(batch.pop, ("taught", "real", "shift", "avoided", "least"))
        output = model(**batch)
        logits = output["logits"].float()
        flatten = FLATTENING * self.log_prior.clamp(min=np.log(RAREST))
        flat_target = batch["labels"] / flatten.exp()
        losses = {
            "all heads": output["loss"],
            "flattened": cross_entropy(logits - flatten, taught * flat_target / flat_target.sum(1, keepdim=True)),
            # Cross-entropy hardly minds a few percent on an avoided emoji, but that is enough for the top five.
            "avoided": (logits.logsumexp(1) - logits.masked_fill(avoided, -1e4).logsumexp(1)).mean(),
            # Nor does it pull hard enough for a rare word to be learned from a few lessons.
            "suggested": (least.log() - logits.log_softmax(1)).relu().sum(1).mean(),
        }
        from_teacher = sum(WEIGHTS[name] * loss for name, loss in losses.items())
        return from_teacher + self.label_weight * cross_entropy(logits + shift, real)
