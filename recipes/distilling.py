"""What the student's two stages share: the bans, the loss and the calibration."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from hf_emoji.parallel import processes
from hf_emoji.pipeline import EmojiPipeline
from hf_emoji.runtime.tokens import tokenize
from hf_emoji.training.examples import Examples

from . import tact
from .corpus import Corpus

BANNED_WEIGHT = 0.005  # what is left of a banned emoji's probability
GRIEF = 0.18  # from this much probability on grieving emojis, any text is bad news
FLATTENING = 0.9  # how much of the prior the second loss takes out, so that rare emojis are learned


class Distillation:
    def __init__(self, corpus: Corpus) -> None:
        device = processes().device
        *sets, self.grieving = (
            torch.tensor([emoji in listed for emoji in corpus.emojis], device=device)
            for listed in (*tact.BANS, tact.GRIEVING)
        )
        bits = torch.arange(2 ** len(sets), device=device)[:, None] >> torch.arange(len(sets), device=device) & 1
        self.banned_by = (bits[..., None].bool() & torch.stack(sets)).any(1)
        self.log_prior = torch.tensor(corpus.natural_shares(), device=device).float().log()
        self.flatten = FLATTENING * self.log_prior.clamp(min=np.log(1.5e-4))

    def banned(self, answers: Tensor, bans: Tensor) -> Tensor:
        grieves = (answers * self.grieving).sum(1) > GRIEF
        return self.banned_by[bans | grieves * tact.NO_MERRIMENT]

    def loss(self, model: Any, input_ids: Tensor, target: Tensor, banned: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and the model's logits."""
        target = torch.where(banned, target * BANNED_WEIGHT, target)
        target = target / target.sum(1, keepdim=True)
        output = model(input_ids=input_ids, labels=target)
        logits = output["logits"].float()
        flat = cross_entropy(logits - self.flatten, (target.log() - self.flatten).softmax(1))
        # Cross-entropy hardly minds a few percent on a banned emoji, but that is enough for the top five.
        trespass = logits.logsumexp(1) - logits.masked_fill(banned, -torch.inf).logsumexp(1)
        return 0.3 * output["loss"] + flat + 4 * trespass.mean(), logits


def natural_validation(corpus: Corpus, tokenizer: Any) -> tuple[list[str], Examples]:
    """The held-out posts with one emoji whose sources were not sampled by emoji."""
    posts = corpus.posts("validation")
    single = posts["emojis"].combine_chunks().value_lengths().to_numpy() == 1
    posts = posts.filter((corpus.source_numbers(posts) == 0) & single)
    rows, examples = corpus.examples(posts["emojis"].to_pylist())
    texts = posts["text"].take(rows).to_pylist()
    tokens = tokenize(tokenizer.backend_tokenizer, texts)
    examples.inputs, examples.sizes = lambda rows: {"input_ids": torch.from_numpy(tokens.padded(rows))}, tokens.lengths
    return texts, examples


@torch.no_grad()
def calibrate(pipeline: EmojiPipeline, texts: list[str], examples: Examples) -> None:
    """Scale the evidence, but not the prior, to fit these posts."""
    head, device = pipeline.model.heads["emoji"], pipeline.device
    log_prior, labels = torch.tensor(pipeline.model.config.prior).log(), examples.labels(np.arange(len(texts)))
    log_prior, labels = log_prior.to(device), labels.to(device)
    evidence = head(torch.from_numpy(pipeline.embed(texts)).to(device)) - log_prior
    scale = min(
        np.arange(0.7, 1.3, 0.01).tolist(), key=lambda by: cross_entropy(by * evidence + log_prior, labels).item()
    )
    head.weight.mul_(scale)
    head.bias.copy_(scale * (head.bias - log_prior) + log_prior)
    print(f"Calibration scale: {scale:.2f}")
