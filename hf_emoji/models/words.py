"""From tokens to words. The tokenizer gives one id for a known word, and one per character for any other."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .base import EmojiModel
from .configuration import EmojiTextConfig
from .layout import PADDING, UNKNOWN
from .spelling import SpellingLookup, margin_bin


class Words(NamedTuple):
    ids: Tensor  # [words + 1]: every word of the batch, then one of padding
    spellings: Tensor  # [unknown words + 1, characters]; the spare row keeps exported graphs from being empty
    spelled: Tensor  # [words + 1]: whether a word has a row in `spellings`
    places: Tensor  # [longest post, posts]: indexes `ids`
    mask: Tensor  # [longest post, posts]
    lengths: Tensor  # [posts]
    kinds: Tensor  # [words + 1]: what the guard takes each word for


def group_words(input_ids: Tensor | None, attention_mask: Tensor | None, config: EmojiTextConfig) -> Words:
    if input_ids is None:
        raise ValueError("This model needs text: pass input_ids")
    input_ids = input_ids.long()  # an empty text arrives as floats
    present = input_ids != PADDING if attention_mask is None else attention_mask != 0
    continues = config.layout.continues(input_ids)
    lengths = (present & ~continues).sum(1)

    tokens = torch.cat([input_ids[present], input_ids.new_zeros(1)])
    starts = torch.cat([~continues[present], present.new_ones(1)]).nonzero()[:, 0]
    sizes = torch.cat([starts[1:], starts[-1:] + 1]) - starts
    spelled = sizes > 1
    ids = torch.where(spelled, UNKNOWN, tokens[starts])

    rows = torch.cat([spelled.nonzero()[:, 0], lengths.sum(0, keepdim=True)])
    sizes = sizes[rows]
    columns = torch.arange(sizes.max().clamp(max=config.max_word_length), device=ids.device)  # type: ignore[call-overload]
    spellings = tokens[torch.where(columns < sizes[:, None], starts[rows][:, None] + columns, -1)]

    # A post with no words gets the padding word, so that it still has something to pool.
    steps = torch.arange(lengths.max().clamp(min=1), device=ids.device)[:, None]  # type: ignore[call-overload]
    places = torch.where(steps < lengths, lengths.cumsum(0) - lengths + steps, lengths.sum())
    lengths = lengths.clamp(min=1)
    return Words(
        ids, spellings, spelled, places, steps < lengths, lengths, torch.where(spelled, config.vocab_size, ids)
    )


class WordEncoder(nn.Module):
    """Gives each word a vector and one number that goes with it, both independent of the sentence.

    So training encodes each distinct word of a batch once, and `fold` then stores the known words' results.
    """

    spellings: Tensor
    numbers: Tensor

    def __init__(self, config: EmojiTextConfig, width: int) -> None:
        super().__init__()
        self.config, self.width = config, width
        self.rows = UNKNOWN + 1 if config.folded else config.vocab_size  # of a subclass's own word embeddings
        if config.folded:
            self.table = nn.Embedding(config.vocab_size, width)
            self.register_buffer("numbers", torch.ones(config.vocab_size))
        else:
            self.register_buffer("spellings", torch.zeros(config.vocab_size, config.max_word_length, dtype=torch.int32))

    def encode(self, ids: Tensor, spellings: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def forward(self, words: Words) -> tuple[Tensor, Tensor]:
        """Vectors [longest post, posts, width] and numbers [longest post, posts]."""
        unknown = torch.full_like(words.spellings[:, 0], UNKNOWN)
        if self.config.folded:
            if self.config.pieces or (len(unknown) == 1 and not torch.jit.is_tracing()):
                ids = words.ids[words.places]
                return self.table(ids), self.numbers[ids]
            vectors, numbers = self.encode(unknown, words.spellings)
            vectors = torch.cat([self.table(words.ids), vectors.to(self.table.weight.dtype)])
            numbers = torch.cat([self.numbers[words.ids], numbers.to(self.numbers.dtype)])
            known = words.ids
            rows = torch.ones_like(known).cumsum(0) - 1
        else:
            known, rows = words.ids.unique(return_inverse=True)
            padded = nn.functional.pad(words.spellings, (0, self.config.max_word_length - words.spellings.shape[1]))
            vectors, numbers = self.encode(
                torch.cat([known, unknown]), torch.cat([self.spellings[known].long(), padded])
            )
        rows = torch.where(words.spelled, known.shape[0] + words.spelled.long().cumsum(0) - 1, rows)[words.places]
        return nn.functional.embedding(rows, vectors), numbers[rows]

    @torch.no_grad()
    def fold(self) -> None:
        """Replace the word embeddings by the table. The outputs stay the same."""
        if self.config.folded:
            return
        self.eval()
        ids = torch.arange(self.config.vocab_size, device=self.spellings.device)
        vectors, numbers = zip(*(self.encode(at, self.spellings[at].long()) for at in ids.split(4096)), strict=True)
        for name in ("words", "pretrained", "importance"):
            if embeddings := getattr(self, name, None):
                kept = embeddings.weight[: UNKNOWN + 1].clone()
                setattr(self, name, nn.Embedding.from_pretrained(kept, freeze=False))
        del self.spellings
        self.table = nn.Embedding.from_pretrained(torch.cat(vectors), freeze=False)
        self.register_buffer("numbers", torch.cat(numbers))
        self.config.folded = True


class EmojiWordModel(EmojiModel):
    """A text model on our own tokenizer."""

    traceable = True
    word_encoder: WordEncoder

    def __init__(self, config: EmojiTextConfig) -> None:
        super().__init__(config)
        self.lookup = SpellingLookup(config) if config.lookup_words else None
        self.add_guard()

    def read_words(self, input_ids: Tensor | None, attention_mask: Tensor | None = None) -> Words:
        """An unknown word that the look-up recognises becomes the known one. The rest stay spelled."""
        words = group_words(input_ids, attention_mask, self.config)
        if self.lookup is None or (len(words.spellings) == 1 and not torch.jit.is_tracing()):
            return words
        found, scores = self.lookup(words.spellings[:-1])
        found, bins = (torch.cat([each, words.ids.new_ones(1)]) for each in (found, margin_bin(scores)))
        rows = words.spelled.long().cumsum(0) - words.spelled.long()
        ids = torch.where(words.spelled, found[rows], words.ids)
        return words._replace(
            ids=ids,
            spellings=words.spellings[(found == UNKNOWN).nonzero()[:, 0]],
            spelled=words.spelled & (ids == UNKNOWN),
            kinds=words.kinds + bins[rows] * words.spelled,
        )

    def word_kinds(self, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        words = self.read_words(input_ids)
        return words.kinds[words.places], words.mask

    def fold(self) -> None:
        self.word_encoder.fold()
