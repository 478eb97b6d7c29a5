"""The last stage: the student meets the posts' real labels, and is held to its earlier answers meanwhile."""

from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow.parquet as pq
import torch
from torch import Tensor
from transformers import set_seed

from hf_emoji.loading import load_pipeline
from hf_emoji.pipeline import EmojiPipeline
from hf_emoji.runtime.tokens import Ragged, tokenize, word_counts
from hf_emoji.settings import setting
from hf_emoji.training.examples import Examples
from hf_emoji.training.schedules import Schedule
from hf_emoji.training.settings import TrainingSettings
from hf_emoji.training.trainer import EmojiTrainer

from . import tact
from .corpus import Corpus
from .distilling import Distillation, calibrate, natural_validation
from .lessons import named_shares

REVIEW = {"naming": 0.35, "tact": 0.1, "excerpt": 0.03, "word": 0.1}  # how much of each kind of lesson returns
SEVERAL_EMOJIS = 0.5  # such a post's chance, against one with a single emoji
SAD_POSTS = 0.7  # their least chance, since they show what implied bad news sounds like
FITTING_SHARE = 0.4  # of an everyday message's target


@dataclass(frozen=True)
class PolishSettings:
    polish_posts: int = setting(1500, "posts for each emoji in the last stage")
    polish_rate: float = setting(4e-3, "the peak of its schedule")
    real_weight: float = setting(3.0, "of the real labels' loss, against that of the earlier answers")


class Review(Examples):
    """The lessons, then the everyday messages. A post's labels are its emojis, and a message's the fitting ones."""

    def __init__(self, corpus: Corpus, work: Path, pipeline: EmojiPipeline, per_emoji: int, naming: bool) -> None:
        table = pq.read_table(work / "lessons.parquet")
        kinds, (rows, posts) = table["kind"].to_numpy(), corpus.examples(corpus.used)
        post_rows, single = np.flatnonzero(kinds == "post")[rows], posts.emojis.lengths == 1
        posts.thin_out_common_emojis(per_emoji)
        posts.chances *= np.where(single, 1, SEVERAL_EMOJIS)
        sad = np.array([tact.is_sad(corpus.texts[row], corpus.used[row]) for row in rows])
        posts.chances[sad] = posts.chances[sad].clip(min=SAD_POSTS)
        # The logits expect natural frequencies. A shift turns them into those of the posts with several emojis, or one.
        counts = np.stack([posts.counts(single == is_single) + 0.5 for is_single in (False, True)])
        self.shifts = torch.tensor(np.log(counts / counts.sum(1, keepdims=True) / pipeline.labels.prior)).float()

        texts, bans, fitting = zip(*tact.everyday(min(1.0, len(rows) / 1e6)), strict=True)
        labels: list[Any] = [[0]] * len(table) + [[corpus.ids[emoji] + 1 for emoji in each] or [0] for each in fitting]
        for row, emojis in zip(post_rows, np.split(posts.emojis.values[:-1], posts.emojis.starts[1:]), strict=True):
            labels[row] = emojis
        super().__init__(Ragged.of(labels), len(corpus.emojis))
        self.chances[: len(table)] = [
            REVIEW.get(kind, 1e-12) if naming or kind != "naming" else 1e-12 for kind in kinds
        ]
        self.chances[post_rows] = posts.chances
        self.lessons = len(table)
        self.tokens = tokenize(pipeline.splitter, [*table["text"].to_pylist(), *texts])
        self.sizes = word_counts(self.tokens, pipeline.layout)
        self.bans = torch.from_numpy(np.concatenate([table["bans"].to_numpy(), bans]))
        self.bans[post_rows[sad]] |= tact.NO_MERRIMENT
        self.named, self.shares = (
            torch.nn.functional.pad(each, (0, 0, 0, len(texts))) for each in named_shares(table, naming)
        )

    def __getitems__(self, indices: Any) -> dict[str, Tensor]:
        rows = np.asarray(indices)
        emojis = torch.from_numpy(self.emojis.padded(rows))
        labels = torch.zeros(len(rows), self.label_count + 1).scatter_(1, emojis, 1.0)[:, 1:]
        count, written = labels.sum(1, keepdim=True), torch.from_numpy(rows[:, None] >= self.lessons)
        labels /= count.clamp(min=1)
        return {
            "input_ids": torch.from_numpy(self.tokens.padded(rows)),
            "labels": labels * ~written,
            "shift": self.shifts[(count[:, 0] == 1).long()],
            "least": (FITTING_SHARE * labels * written).scatter_add(1, self.named[rows], self.shares[rows]),
            "bans": self.bans[rows],
        }


class PolishTrainer(EmojiTrainer):
    earlier: Any
    distillation: Distillation
    real_weight: float

    def compute_loss(self, model: Any, inputs: dict[str, Tensor], **_: Any) -> Tensor:
        with torch.no_grad(), self.accelerator.autocast():
            answers = self.earlier(inputs["input_ids"]).logits.float().softmax(1)
        banned = self.distillation.banned(answers, inputs["bans"])
        loss, logits = self.distillation.loss(model, inputs["input_ids"], answers.maximum(inputs["least"]), banned)
        # Most people who name a thing use another emoji, and that must not count against the thing's own.
        spared = (inputs["least"] > 0) & (inputs["labels"] == 0)
        logits = (logits + inputs["shift"]).masked_fill(spared, -100)
        real = torch.nn.functional.cross_entropy(logits, inputs["labels"] * ~banned)
        return loss + self.real_weight * real


def polished(corpus: Corpus, student: Path, settings: PolishSettings, naming: bool) -> EmojiPipeline:
    set_seed(0)
    pipeline = load_pipeline(student)
    model, (texts, validation) = pipeline.model, natural_validation(corpus, pipeline.tokenizer)
    review = Review(corpus, student.parent, pipeline, settings.polish_posts, naming)
    earlier = deepcopy(model).eval()
    model.dropout.p, model.word_dropout.p = 0.1, 0.1
    schedule = Schedule(1, 512, settings.polish_rate, 0.0)
    with TemporaryDirectory(dir=student.parent) as folder:
        trainer = PolishTrainer(model, review, validation, schedule, TrainingSettings(), Path(folder), bf16=True)
        trainer.earlier, trainer.distillation, trainer.real_weight = earlier, Distillation(corpus), settings.real_weight
        trainer.fit()
    model.eval()
    calibrate(pipeline, texts, validation)
    return pipeline
