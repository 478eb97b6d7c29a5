"""The look-up that reads a misspelled, stretched or unfinished word as a known one."""

import torch
from torch import Tensor, nn

from .configuration import EmojiTextConfig
from .layout import MARGIN_BINS, PADDING, UNKNOWN

WIDTH = 64
PREFIX_LETTERS = 7
# What the letter before, the letter itself and the one after count for in each kind of gram, then that kind's offset.
GRAM_KINDS = ((0, 7919, 0, 1), (104_729, 7907, 0, 2), (611_953, 15_485, 863, 3), (130_363, 0, 4409, 4))


def grams_of(spellings: Tensor, config: EmojiTextConfig) -> Tensor:
    """Rows of the gram table, [words, letters, kinds], with 0 for none."""
    letters = torch.where(config.layout.continues(spellings), spellings - config.alphabet_size, spellings)
    marked = nn.functional.pad(letters, (1, 1))
    before, after = marked[:, :-2], marked[:, 2:]
    kinds, places = torch.tensor(GRAM_KINDS, device=letters.device).t(), torch.ones_like(letters).cumsum(1)
    grams = before[..., None] * kinds[0] + letters[..., None] * kinds[1] + after[..., None] * kinds[2] + kinds[3]
    prefixes = (letters * (places * places * 9973 + 31)).cumsum(1)
    # The middle of a run counts for nothing, so a word may be stretched to any length.
    counted = (letters != PADDING) & ~((before == letters) & (letters == after))
    rows = torch.cat([grams, prefixes[..., None]], dim=2) % (config.lookup_grams - 1) + 1
    return rows * torch.stack([*[counted] * len(GRAM_KINDS), counted & (places <= PREFIX_LETTERS)], dim=2)


class SpellingLookup(nn.Module):
    """A spelling's grams add up to a query, and each of the commonest words has a key. Training fills both once."""

    grams: Tensor
    keys: Tensor
    bias: Tensor  # favours common words, and holds the threshold: a match scores above 0

    def __init__(self, config: EmojiTextConfig) -> None:
        super().__init__()
        self.config = config
        self.register_buffer("grams", torch.zeros(config.lookup_grams, WIDTH))
        self.register_buffer("keys", torch.zeros(WIDTH, config.lookup_words))
        self.register_buffer("bias", torch.zeros(config.lookup_words))

    def forward(self, spellings: Tensor) -> tuple[Tensor, Tensor]:
        """Each spelling's word, or UNKNOWN, and its best score."""
        queries = nn.functional.embedding(grams_of(spellings, self.config), self.grams).sum((1, 2))
        queries = queries * (queries * queries).sum(1, keepdim=True).clamp(min=1e-6).rsqrt()
        best = nn.functional.linear(queries, self.keys.t(), self.bias).topk(1)
        scores = best.values[:, 0]
        return torch.where(scores > 0, best.indices[:, 0] + self.config.layout.first_word, UNKNOWN), scores


def margin_bin(scores: Tensor) -> Tensor:
    return (scores.float() / 2 + MARGIN_BINS / 2).clamp(0, MARGIN_BINS - 1).long()
