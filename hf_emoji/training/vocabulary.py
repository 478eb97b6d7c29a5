"""The tokenizer: a stock tokenizer.json that gives one id for a known word and spells out any other."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer, decoders, models
from transformers import PreTrainedTokenizerFast

from .. import text as texts
from ..models.layout import PADDING, UNKNOWN, TokenLayout
from ..runtime.tokens import MAX_TOKENS

SPECIAL = ("[PAD]", "[UNK]")
INSIDE = "##"
MAX_ALPHABET = 400
LONGEST_WORD = 30


class Vocabulary(NamedTuple):
    alphabet: list[str]
    words: list[str]
    singletons: int  # how many of the last words occur only once

    @property
    def tokens(self) -> list[str]:
        return [*SPECIAL, *self.alphabet, *(INSIDE + character for character in self.alphabet), *self.words]

    def config(self) -> dict[str, Any]:
        size = len(self.tokens)
        return {"vocab_size": size, "alphabet_size": len(self.alphabet), "first_singleton_id": size - self.singletons}

    def spellings(self, width: int) -> torch.Tensor:
        """For each token, the ids that it would be spelled with if it were unknown."""
        ids = {token: number for number, token in enumerate(self.tokens)}
        rows = [[number] for number in range(TokenLayout(len(self.alphabet)).first_word)]
        rows += [
            [ids.get(INSIDE * (at > 0) + each, UNKNOWN) for at, each in enumerate(word[:width])] for word in self.words
        ]
        return torch.tensor([row + [PADDING] * (width - len(row)) for row in rows], dtype=torch.int32)

    def tokenizer(self) -> PreTrainedTokenizerFast:
        ids = {token: number for number, token in enumerate(self.tokens)}
        # BPE with no merges: a word is found whole or falls apart into characters.
        unknown = {"unk_token": SPECIAL[1], "fuse_unk": True}
        words = models.BPE(ids, [], continuing_subword_prefix=INSIDE, ignore_merges=True, **unknown)
        backend = Tokenizer(words)
        backend.normalizer, backend.pre_tokenizer = texts.NORMALIZER, texts.SPLITTER
        backend.decoder = decoders.WordPiece(INSIDE)
        return _wrap(backend)


def _wrap(backend: Tokenizer) -> PreTrainedTokenizerFast:
    inputs = {"model_max_length": MAX_TOKENS, "model_input_names": ["input_ids", "attention_mask"]}
    return PreTrainedTokenizerFast(tokenizer_object=backend, pad_token=SPECIAL[0], unk_token=SPECIAL[1], **inputs)


def count_tokens(posts: Iterable[str]) -> Counter[str]:
    return Counter(token for post in posts for token in texts.tokens(post))


def _is_word(token: str) -> bool:
    return 1 < len(token) <= LONGEST_WORD and texts.tokens(token) == [token] and texts.strip_links(token) == token


def choose_vocabulary(counts: Counter[str], max_words: int, also: Sequence[str] = ()) -> Vocabulary:
    """Repeated words first, then the words of `also`, which have pretrained vectors, then singletons."""
    characters: Counter[str] = Counter()
    for token, count in counts.items():
        for character in token:
            characters[character] += count
    by_count = [token for token, _ in counts.most_common()]
    firm = dict.fromkeys([*(token for token in by_count if counts[token] > 1), *also])
    words = list(filter(_is_word, dict.fromkeys([*firm, *by_count])))[:max_words]
    alphabet = sorted(character for character, _ in characters.most_common(MAX_ALPHABET))
    return Vocabulary(alphabet, words, sum(word not in firm for word in words))


def with_new_words(
    tokenizer: PreTrainedTokenizerFast, counts: Counter[str], least: int = 5
) -> tuple[PreTrainedTokenizerFast, list[str]]:
    """The tokenizer with the frequent words that it lacks added at the end, and those words."""
    state = json.loads(tokenizer.backend_tokenizer.to_str())
    ids = state["model"]["vocab"]
    added = [word for word, uses in counts.most_common(20_000) if uses >= least and word not in ids and _is_word(word)]
    ids.update({word: number for number, word in enumerate(added, len(ids))})
    return _wrap(Tokenizer.from_str(json.dumps(state))), added
