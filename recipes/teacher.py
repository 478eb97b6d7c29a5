"""A transformer fine-tuned on every post, whose answers the BiLSTM then learns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from hf_emoji.evaluation.scores import outcomes, summarise
from hf_emoji.models.base import EmojiModel, EmojiOutput
from hf_emoji.models.configuration import EmojiConfig
from hf_emoji.parallel import processes
from hf_emoji.runtime.tokens import Ragged, similar_lengths, tokenize
from hf_emoji.training.schedules import Schedule
from hf_emoji.training.settings import TrainingSettings
from hf_emoji.training.trainer import EmojiTrainer

from .corpus import QUERIED_SOURCES, Corpus

PER_EMOJI = 20_000  # posts in an epoch
MAX_TOKENS = 72


class TeacherConfig(EmojiConfig):
    model_type = "emoji-teacher"


class Teacher(EmojiModel):
    """Its logits hold no prior.

    In training each post gets its own source's, which absorbs how that source was sampled.
    """

    config_class = TeacherConfig

    def __init__(self, base: str, emojis: list[str]) -> None:
        super().__init__(TeacherConfig(id2label=dict(enumerate(emojis)), tasks=["emoji"], dropout=0.1))
        encoder = AutoModel.from_pretrained(base, add_pooling_layer=False, dtype=torch.float32)
        self.add_heads(encoder.config.hidden_size)
        self.encoder = encoder
        self.splitter = AutoTokenizer.from_pretrained(base).backend_tokenizer
        self.splitter.enable_truncation(MAX_TOKENS)
        self.splitter.no_padding()
        for weights in self.heads.parameters():
            torch.nn.init.zeros_(weights)

    def tokens(self, texts: Sequence[str]) -> Ragged:
        return tokenize(self.splitter, [" " + text for text in texts])

    def inputs(self, tokens: Ragged, rows: np.ndarray) -> dict[str, Tensor]:
        ids = torch.from_numpy(tokens.padded(rows))
        return {
            "input_ids": ids,
            "attention_mask": torch.arange(ids.shape[1]) < torch.from_numpy(tokens.lengths[rows, None]),
        }

    def pooled(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        states = self.encoder(input_ids, attention_mask).last_hidden_state
        return (states * attention_mask[..., None]).sum(1) / attention_mask.sum(1, keepdim=True)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, log_prior: Tensor, labels: Tensor) -> EmojiOutput:  # type: ignore[override]
        logits = self.classify(self.pooled(input_ids, attention_mask))["emoji"] + log_prior
        return EmojiOutput(loss=self.summed_loss({"emoji": logits}, labels), logits=logits)

    @torch.no_grad()
    def features(self, texts: Sequence[str]) -> Tensor:
        """What the head sees, which is half the size of its logits."""
        tokens = self.eval().tokens(texts)
        features = torch.empty(len(texts), self.width, dtype=torch.float16, device=self.device)
        batches = list(similar_lengths(np.arange(len(texts)), tokens.lengths, 8192, 65_536))
        with torch.autocast("cuda", torch.bfloat16, enabled=self.device.type == "cuda"):
            for rows in tqdm(batches, "Teacher's answers", mininterval=5):
                inputs = {name: tensor.to(self.device) for name, tensor in self.inputs(tokens, rows).items()}
                features[torch.from_numpy(rows).to(self.device)] = self.pooled(**inputs).half()
        return features


def trained_teacher(corpus: Corpus, base: str, work: Path, epochs: int) -> Teacher:
    teacher, weights = Teacher(base, corpus.emojis), work / "teacher.safetensors"
    if not weights.exists():
        _fit(teacher, corpus, work / "teacher", epochs)
        save_file(
            {name: tensor.half().cpu() for name, tensor in teacher.state_dict().items()},
            partial := work / "teacher.partial",
        )
        partial.rename(weights)
    teacher.load_state_dict(load_file(weights))
    teacher.to(processes().device)
    posts = corpus.data.split("validation")[: corpus.most_posts]
    with torch.no_grad():
        logits = teacher.heads["emoji"](teacher.features(posts["text"].to_pylist()).float())[
            :, : len(corpus.data.emojis)
        ]
    print(
        "Teacher, validation:",
        summarise(outcomes(posts["emoji"].to_numpy(), logits.cpu().numpy(), np.ones(logits.shape[1]))),
    )
    return teacher


def _fit(teacher: Teacher, corpus: Corpus, folder: Path, epochs: int) -> None:
    rows, training = corpus.examples(corpus.used)
    training.thin_out_common_emojis(PER_EMOJI)
    sources, tokens = corpus.sources[rows], teacher.tokens([corpus.texts[row] for row in rows])
    counts = np.stack([training.counts(sources == source) + 0.5 for source in range(len(QUERIED_SOURCES) + 1)])
    log_priors = torch.from_numpy(np.log(counts / counts.sum(1, keepdims=True))).float().to(processes().device)
    training.inputs, training.sizes = (
        lambda rows: teacher.inputs(tokens, rows) | {"log_prior": log_priors[sources[rows]]},
        tokens.lengths,
    )

    posts = corpus.data.split("validation")[: corpus.most_posts]
    validation = corpus.examples([[corpus.emojis[label]] for label in posts["emoji"].to_pylist()])[1]
    held_out, flat = (
        teacher.tokens(posts["text"].to_pylist()),
        torch.where(torch.arange(len(corpus.emojis)) < len(corpus.data.emojis), 0.0, -30.0),
    )
    validation.inputs = lambda rows: teacher.inputs(held_out, rows) | {"log_prior": flat.expand(len(rows), -1)}

    on_gpu = processes().device.type == "cuda"
    more: dict[str, Any] = {"bf16": on_gpu, "warmup_steps": 0.06, "max_grad_norm": 1.0, "load_best_model_at_end": False}
    schedule = Schedule(epochs, 768 if on_gpu else 32, 1.2e-4 if on_gpu else 3e-5, 0.01, head_rate=5)
    EmojiTrainer(teacher, training, validation, schedule, TrainingSettings(patience=epochs), folder, **more).fit()
