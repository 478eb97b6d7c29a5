"""Fitting the spelling look-up to a vocabulary, on generated slips."""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, embedding_bag, normalize
from tqdm import trange

from ..models.spelling import WIDTH, SpellingLookup, grams_of
from ..models.words import EmojiWordModel
from ..parallel import is_main
from .slips import mistyped
from .vocabulary import Vocabulary

BATCH = 2048
GRAMS_PER_WORD = 16_384 / 30_000  # rows of the gram table, for each word that the look-up may hold
SHARPNESS = 24  # from cosines to logits
FREQUENCY_WEIGHT = 0.8  # of a word's log rank
MISSED = 0.02  # the share of generated slips that the threshold leaves unread


def add_lookup(model: EmojiWordModel, vocabulary: Vocabulary, strangers: Sequence[str], most: int, seed: int) -> None:
    """A slip's query learns to find its word's key, and that of a stranger, a word outside the vocabulary, none."""
    words, config, chance = vocabulary.words[:most], model.config, Random(seed)
    if not words:
        return
    config.lookup_words, config.lookup_grams = (
        len(words),
        max(512, min(round(GRAMS_PER_WORD * most), 512 + 8 * len(words))),
    )

    def grams(spelled: Sequence[str]) -> Tensor:
        return grams_of(vocabulary.spelled(spelled, config.max_word_length).long(), config).flatten(1)

    def vectors(rows: Tensor, table: Tensor) -> Tensor:
        counts = (rows != 0).sum(1)
        return normalize(embedding_bag(rows[rows != 0], table, counts.cumsum(0) - counts, mode="sum"), dim=1)

    def slips_of(numbers: Sequence[int]) -> list[str]:
        return [mistyped(words[number], chance) for number in numbers]

    start = 0.1 * torch.randn(config.lookup_grams, WIDTH, generator=torch.Generator().manual_seed(seed))
    for_queries, for_keys = start.clone().requires_grad_(), start.clone().requires_grad_()
    none = torch.tensor(0.6, requires_grad=True)
    optimizer = torch.optim.Adam([for_queries, for_keys], 0.02, fused=True)
    optimizer.add_param_group({"params": [none], "lr": 0.003})
    steps, known = min(800, 60 + len(words) // 20), grams(words)
    decay = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.05, steps)
    for _ in trange(steps, desc="Spelling", disable=not is_main(), delay=1, mininterval=1):
        batch = chance.sample(range(len(words)), min(BATCH, len(words)))
        others = chance.sample(strangers, min(len(strangers), len(batch) // 6))
        with torch.enable_grad():
            keys = vectors(known[batch], for_keys)
            cosines = vectors(grams(slips_of(batch) + others), for_queries) @ keys.t()
            scores = SHARPNESS * torch.cat([cosines, none.expand(len(cosines), 1)], dim=1)
            cross_entropy(scores, torch.arange(len(scores)).clamp(max=len(batch))).backward()
        optimizer.step()
        decay.step()
        optimizer.zero_grad()

    model.lookup = lookup = SpellingLookup(config)
    lookup.grams.copy_(for_queries.detach())[0] = 0
    lookup.keys.copy_(SHARPNESS * vectors(known, for_keys.detach()).t())
    lookup.bias.copy_(-FREQUENCY_WEIGHT * torch.arange(100, 100 + len(words)).log())
    trial = slips_of(chance.choices(range(len(words)), k=3000))
    lookup.bias -= lookup(vocabulary.spelled(trial, config.max_word_length).long())[1].quantile(MISSED)
