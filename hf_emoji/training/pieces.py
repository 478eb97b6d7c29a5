"""An encoder's sub-word pieces and their vectors, pruned to those that the texts use."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers
from tqdm import tqdm
from transformers import PreTrainedTokenizerFast

from .. import text
from ..data.privacy import shared_tokens_in
from ..errors import UserError
from ..models.encoder import EmojiEncoder
from ..models.layout import UNKNOWN
from ..parallel import is_main, processes
from ..parts import Parts
from ..pipeline import mixed_precision
from ..runtime.tokens import AT_ONCE, readable
from .vocabulary import SPECIAL, wrapped


def _splitter(scores: dict[str, float]) -> Tokenizer:
    splitter = Tokenizer(models.Unigram([*((token, 0.0) for token in SPECIAL), *scores.items()], UNKNOWN))
    # To JavaScript a stray byte-order mark is a space, so it becomes one here too.
    splitter.normalizer = normalizers.Sequence([text.NORMALIZER, normalizers.Replace("\ufeff", " ")])
    splitter.decoder = decoders.Metaspace()
    splitter.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    return splitter


def _split(scores: dict[str, float], texts: Sequence[str]) -> Iterator[list[str]]:
    splitter, pieces = _splitter(scores), ["", "", *scores]
    for start in range(0, len(texts), AT_ONCE):
        for encoding in splitter.encode_batch_fast(list(map(readable, texts[start : start + AT_ONCE]))):
            yield [pieces[number] for number in encoding.ids]


def _vectors(encoder: Parts, ids: list[int]) -> np.ndarray:
    """Each piece as a post of its own. Unlike the first layer's, these vectors agree between languages."""
    around, device = encoder.splitter().encode("").ids, processes().device
    posts = torch.tensor([[*around[:1], number, *around[1:]] for number in ids], device=device)
    model = encoder.model.eval().to(device)
    with mixed_precision(device):
        batches = tqdm(posts.split(512), "Pieces", disable=not is_main(), delay=1)
        return torch.cat([model(batch).embedding.float().cpu() for batch in batches]).numpy()


@torch.no_grad()
def pieces_of(
    encoder: Parts, texts: Sequence[str], authors: Sequence[Any], most: int
) -> tuple[PreTrainedTokenizerFast, dict[str, np.ndarray]]:
    """The commonest pieces that the privacy rule allows, and their characters, into which any other falls apart."""
    source = json.loads(encoder.splitter().to_str())
    if not isinstance(encoder.model, EmojiEncoder) or source["model"]["type"] != "Unigram":
        raise UserError("--pieces-of takes an encoder model with SentencePiece's unigram pieces, such as XLM-R's")
    special, scores, ids = {token["id"] for token in source["added_tokens"]}, dict[str, float](), dict[str, int]()
    for number, (piece, score) in enumerate(source["model"]["vocab"]):
        # Posts are read in lower case, but many names and German nouns are pieces only with a capital.
        if number not in special and (lower := piece.lower()):
            scores[lower] = max(round(score, 3), scores.get(lower, -np.inf))
            ids[lower] = number if piece == lower else ids.get(lower, number)
    kept = shared_tokens_in(_split(scores, texts), authors)[:most]
    kept = [piece for piece in dict.fromkeys([*kept, *sorted(set("▁" + "".join(kept)))]) if piece in scores]
    vectors = dict(zip(kept, _vectors(encoder, [ids[piece] for piece in kept]), strict=True))
    return wrapped(_splitter({piece: scores[piece] for piece in kept}), *SPECIAL), vectors
