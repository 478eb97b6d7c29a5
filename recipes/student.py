"""Distilling the teacher into the BiLSTM."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
import torch
from safetensors.torch import load_file
from torch import Tensor
from transformers import set_seed

from hf_emoji.models.bilstm import EmojiBiLSTM
from hf_emoji.models.configuration import EmojiBiLSTMConfig
from hf_emoji.parallel import processes
from hf_emoji.pipeline import EmojiPipeline
from hf_emoji.runtime.tokens import Ragged, tokenize, word_counts
from hf_emoji.settings import setting
from hf_emoji.training.examples import Examples
from hf_emoji.training.schedules import Schedule
from hf_emoji.training.settings import TrainingSettings
from hf_emoji.training.trainer import EmojiTrainer
from hf_emoji.training.vocabulary import Vocabulary

from . import tact
from .corpus import Corpus
from .distilling import Distillation, calibrate, natural_validation
from .lessons import named_shares

PRETRAINED_SIZE = 256
RUDE, RUDE_WEIGHT, ANGRY = "🖕", 0.02, ("😡", "🤬", "😤", "😒")  # the angry faces take its place


@dataclass(frozen=True)
class StudentSettings:
    epochs: int = setting(18, "passes over the lessons")
    batch_size: int = setting(2048, "lessons per step")
    learning_rate: float = setting(6e-3, "the peak of the schedule")
    no_naming: bool = setting(False, "leave out the lessons that name things, to measure what they cost")


class Lessons(Examples):
    """Targets are the teacher's probabilities under natural frequencies, plus the named things, less the bans."""

    def __init__(self, corpus: Corpus, work: Path, tokenizer: Any, config: EmojiBiLSTMConfig, naming: bool) -> None:
        table, device = pq.read_table(work / "lessons.parquet"), processes().device
        super().__init__(Ragged(np.ones(len(table), np.int64), np.ones(len(table), np.int64)), len(corpus.emojis))
        self.tokens = tokenize(tokenizer.backend_tokenizer, table["text"].to_pylist())
        self.sizes = word_counts(self.tokens, config.layout)
        self.answers = load_file(work / "answers.safetensors", str(device))
        self.distillation = Distillation(corpus)
        self.named, self.shares = (each.to(device) for each in named_shares(table, naming))
        self.bans = torch.tensor(table["bans"].to_numpy(), device=device)
        self.chances, kinds = table["chance"].to_numpy(), table["kind"].to_numpy()
        self.bans |= _sounds_like_bad_news(self.answers["features"], self.bans, kinds) * tact.NO_MERRIMENT
        self.rude = corpus.ids[RUDE]
        self.angry = torch.tensor([emoji in ANGRY for emoji in corpus.emojis], device=device) / len(ANGRY)
        if not naming:
            self.chances = np.where(kinds == "naming", 1e-12, self.chances)

    def __getitems__(self, indices: Any) -> dict[str, Tensor]:
        rows = np.asarray(indices)
        at = torch.from_numpy(rows).to(self.bans.device)
        logits = torch.nn.functional.linear(
            self.answers["features"][at].float(), self.answers["weight"], self.answers["bias"]
        )
        target = (logits + self.distillation.log_prior).softmax(1)
        target += target[:, self.rude, None] * self.angry
        target[:, self.rude] *= RUDE_WEIGHT
        banned = self.distillation.banned(target, self.bans[at])
        target = (target * (1 - self.shares[at].sum(1, keepdim=True))).scatter_add(1, self.named[at], self.shares[at])
        return {"input_ids": torch.from_numpy(self.tokens.padded(rows)), "labels": target, "banned": banned}


def _sounds_like_bad_news(features: Tensor, bans: Tensor, kinds: np.ndarray) -> Tensor:
    """A linear probe on the teacher's features carries the ban from the listed phrases to others like them."""
    bad = bans & tact.NO_MERRIMENT > 0
    written, real = (
        torch.from_numpy(np.isin(kinds, names)).to(bad.device) for names in (["tact"], ["post", "excerpt"])
    )
    # Written and real texts are on both sides, so that style tells the probe nothing.
    groups = [
        chosen.nonzero()[:, 0]
        for chosen in (bad & written, bad & real, written & (bans & tact.NO_CHEER == 0) & ~bad, ~bad & ~written)
    ]
    sizes = (192, 192, 256, 1408)
    probe = torch.nn.Linear(features.shape[1], 1, device=bad.device)
    optimizer = torch.optim.AdamW(probe.parameters(), 3e-3, weight_decay=0.5)
    for _ in range(400):
        rows = torch.cat(
            [
                group[torch.randint(len(group), (size,), device=bad.device)]
                for group, size in zip(groups, sizes, strict=True)
                if len(group)
            ]
        )
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(
            probe(features[rows].float())[:, 0], bad[rows].float()
        ).backward()
        optimizer.step()
    with torch.no_grad():
        found = torch.cat([probe(part.float())[:, 0] > 0 for part in features.split(100_000)])
    print(f"Bad news: {(found & real).sum() / real.sum():.1%} of the real texts")
    return found


class StudentTrainer(EmojiTrainer):
    def compute_loss(self, model: Any, inputs: dict[str, Tensor], **_: Any) -> Tensor:
        return self.train_dataset.distillation.loss(model, inputs["input_ids"], inputs["labels"], inputs["banned"])[0]


def _principal(features: Tensor, size: int) -> Tensor:
    """The main directions, half whitened."""
    centred = features.float() - features.float().mean(0)
    variances, directions = torch.linalg.eigh(centred.T @ centred / len(centred))
    reduced = centred @ directions[:, -size:] / variances[-size:].clamp(min=1e-6) ** 0.25
    return 0.5 * reduced / reduced.std()


def trained_student(corpus: Corpus, work: Path, folder: Path, settings: StudentSettings) -> EmojiPipeline:
    set_seed(0)
    vocabulary = Vocabulary(*json.loads((work / "vocabulary.json").read_text()))
    tokenizer = vocabulary.tokenizer()
    config = EmojiBiLSTMConfig(
        **corpus.label_table(), **vocabulary.config(), pretrained_size=PRETRAINED_SIZE, word_dropout=0.05, dropout=0.05
    )
    config.prior[corpus.ids[RUDE]] *= RUDE_WEIGHT  # type: ignore[index]
    model: Any = EmojiBiLSTM(config)
    lessons = Lessons(corpus, work, tokenizer, config, naming=not settings.no_naming)
    with torch.no_grad():
        model.word_encoder.spellings.copy_(vocabulary.spellings(config.max_word_length))
        model.word_encoder.pretrained.weight.copy_(
            _principal(lessons.answers["features"][: config.vocab_size], PRETRAINED_SIZE)
        ).requires_grad_(False)
        model.heads["emoji"].bias.copy_(torch.tensor(config.prior).log())

    texts, validation = natural_validation(corpus, tokenizer)
    schedule = Schedule(settings.epochs, settings.batch_size, settings.learning_rate, 0.01)
    more = {"tf32": processes().device.type == "cuda" or None, "load_best_model_at_end": False, "max_grad_norm": 1.0}
    trainer = StudentTrainer(
        model, lessons, validation, schedule, TrainingSettings(patience=settings.epochs), folder, **more
    )
    trainer.fit()
    model.word_encoder.fold()
    # Fine-tuning on a user's few posts needs more than distillation did.
    config.word_dropout, config.dropout = EmojiBiLSTMConfig.word_dropout, EmojiBiLSTMConfig.dropout
    pipeline = EmojiPipeline(model, tokenizer, device=processes().device)
    calibrate(pipeline, texts, validation)
    return pipeline
