"""FastText: the mean of word, word n-gram and character n-gram embeddings, then a linear layer."""

from typing import Any

import torch
from torch import Tensor, nn

from .configuration import EmojiFastTextConfig
from .layout import PADDING
from .words import EmojiWordModel, WordEncoder

IMPORTANCE_RATE = 0.4  # the embeddings' learning rate is too high for an exponent


def _extend_hash(hashes: Tensor, ids: Tensor) -> Tensor:
    return (hashes * 1_000_003 + ids + 1) % 2_147_483_647


class SubwordSums(WordEncoder):
    """The sum of a word's embedding and its character n-grams'. Its number is its weight in the post's mean."""

    def __init__(self, config: EmojiFastTextConfig) -> None:
        super().__init__(config, config.word_size)
        self.config: EmojiFastTextConfig
        self.words = nn.Embedding(self.rows, config.word_size)
        if config.buckets:
            self.ngrams = nn.Embedding(config.buckets, config.word_size)
        for weights in self.parameters():
            nn.init.uniform_(weights, -1 / config.word_size, 1 / config.word_size)
        if config.weighs_words:
            self.importance = nn.Embedding(self.rows, 1)
            nn.init.zeros_(self.importance.weight)

    def fold(self) -> None:
        super().fold()
        if self.config.buckets and not self.config.keeps_ngrams:
            del self.ngrams
            self.config.buckets = self.config.longest_ngram = 0

    def encode(self, ids: Tensor, spellings: Tensor) -> tuple[Tensor, Tensor]:
        sums, counts = self._summed(ids, spellings)
        if not self.config.weighs_words:
            return sums, counts
        weights = (IMPORTANCE_RATE * self.importance(ids)).exp()
        return sums * weights, counts * weights[:, 0]

    def _summed(self, ids: Tensor, spellings: Tensor) -> tuple[Tensor, Tensor]:
        # Padding on both sides marks where the word starts and ends.
        marked = torch.cat([torch.zeros_like(spellings[:, :1]), spellings, torch.zeros_like(spellings[:, :1])], dim=1)
        ends = (spellings != PADDING).sum(1, keepdim=True) + 2
        starts = torch.ones_like(marked).cumsum(1) - 1
        hashes, found, valid = torch.zeros_like(marked), [], []
        for size in range(1, self.config.longest_ngram + 1):
            hashes, marked = _extend_hash(hashes, marked), marked.roll(-1, 1)
            if size >= self.config.shortest_ngram:
                found.append(hashes)
                valid.append(starts + size <= ends)
        vectors = self.words(ids)
        if not found:
            return vectors, torch.ones_like(ids).float()
        kept = torch.cat(valid, dim=1)
        ngrams = self.ngrams(torch.cat(found, dim=1)[kept] % self.config.buckets)
        owners = kept.nonzero()[:, :1].expand_as(ngrams)
        return vectors.scatter_add(0, owners, ngrams), 1.0 + kept.sum(1)


class EmojiFastText(EmojiWordModel):
    config_class = EmojiFastTextConfig
    word_encoder: SubwordSums

    def __init__(self, config: EmojiFastTextConfig) -> None:
        super().__init__(config)
        self.word_encoder = SubwordSums(config)
        self.add_heads(config.word_size)

    def encode(self, **inputs: Any) -> dict[str, Any]:
        words = self.read_words(inputs["input_ids"], inputs["attention_mask"])
        vectors, counts = self.word_encoder(words)
        total, count = (vectors * words.mask[..., None]).sum(0), (counts * words.mask).sum(0)
        ids, mask = words.ids[words.places], words.mask
        hashes = _extend_hash(torch.full_like(ids, 7), ids)
        for _ in range(1, self.config.word_ngrams):
            ids, mask = (torch.cat([each[1:], torch.zeros_like(each[:1])]) for each in (ids, mask))
            hashes = _extend_hash(hashes, ids)
            total = total + (self.word_encoder.ngrams(hashes % self.config.buckets) * mask[..., None]).sum(0)
            count = count + mask.sum(0)
        encoded = {"embedding": total / count[:, None], "hidden_states": (vectors.transpose(0, 1),)}
        return encoded | self.guarded(words.kinds[words.places], words.mask)
