"""The tokenizer: a stock tokenizer.json that gives one id for a known word and spells out any other."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer, decoders, models
from transformers import PreTrainedTokenizerFast

from .. import text
from ..models.layout import PADDING, UNKNOWN, TokenLayout
from ..runtime.tokens import MAX_TOKENS

SPECIAL = ("[PAD]", "[UNK]")
INSIDE = "##"


class Vocabulary(NamedTuple):
    alphabet: list[str]
    words: list[str]  # commonest first

    @classmethod
    def of(cls, tokenizer: Any, layout: TokenLayout) -> "Vocabulary":
        tokens = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
        return cls(tokens[len(SPECIAL) : layout.inside_word.start], tokens[layout.first_word :])

    @property
    def tokens(self) -> list[str]:
        return [*SPECIAL, *self.alphabet, *(INSIDE + character for character in self.alphabet), *self.words]

    def config(self) -> dict[str, Any]:
        return {"vocab_size": len(self.tokens), "alphabet_size": len(self.alphabet)}

    def spelled(self, words: Sequence[str], width: int) -> torch.Tensor:
        """The ids that these words would be spelled with if they were unknown."""
        ids = {character: number for number, character in enumerate(self.alphabet, len(SPECIAL))}
        rows = np.full((len(words), width), PADDING, np.int32)
        for row, word in zip(rows, words, strict=True):
            row[: len(word)] = [ids.get(character, UNKNOWN) for character in word[:width]]
        rows[:, 1:] += len(self.alphabet) * (rows[:, 1:] > UNKNOWN)
        return torch.from_numpy(rows)

    def spellings(self, width: int) -> torch.Tensor:
        """For each token. One that is a single character spells itself."""
        characters = torch.arange(TokenLayout(len(self.alphabet)).first_word, dtype=torch.int32)[:, None]
        return torch.cat([torch.nn.functional.pad(characters, (0, width - 1)), self.spelled(self.words, width)])

    def tokenizer(self) -> PreTrainedTokenizerFast:
        ids = {token: number for number, token in enumerate(self.tokens)}
        # BPE with no merges: a word is found whole or falls apart into characters.
        unknown = {"unk_token": SPECIAL[UNKNOWN], "fuse_unk": True}
        backend = Tokenizer(models.BPE(ids, [], continuing_subword_prefix=INSIDE, ignore_merges=True, **unknown))
        backend.normalizer, backend.pre_tokenizer = text.NORMALIZER, text.SPLITTER
        backend.decoder = decoders.WordPiece(INSIDE)
        return wrapped(backend, *SPECIAL)


def wrapped(backend: Tokenizer, pad: str, unknown: str | None, longest: int = MAX_TOKENS) -> PreTrainedTokenizerFast:
    inputs = {"model_max_length": longest, "model_input_names": ["input_ids", "attention_mask"]}
    return PreTrainedTokenizerFast(tokenizer_object=backend, pad_token=pad, unk_token=unknown, **inputs)


def only_words(tokens: Iterable[str]) -> list[str]:
    """Not emojis, and not single characters, which belong to the alphabet."""
    return [token for token in dict.fromkeys(tokens) if len(token) > 1 and text.tokens(text.cleaned(token)) == [token]]


def alphabet_of(words: Iterable[str]) -> list[str]:
    """From the words that may be stored, since in Chinese one character is already a word."""
    return sorted(set(text.cleaned(" ".join(words))) - {" "})
