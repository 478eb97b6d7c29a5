"""The peers, each from text to five labels. Their weights do not matter for timing."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from hf_emoji.data.stored import StoredData
from hf_emoji.text import tokens

from .fasttext_peer import OfficialFastText

type System = Callable[[Any], Any]


def listed(given: str | list[str]) -> list[str]:
    return [given] if isinstance(given, str) else given


def transformer(name: str, labels: int) -> System:
    model = AutoModelForSequenceClassification.from_pretrained(name, num_labels=labels)
    classify = pipeline(
        "text-classification", model=model, tokenizer=AutoTokenizer.from_pretrained(name), device="cpu", top_k=5
    )
    return lambda given: classify(sorted(listed(given), key=len), batch_size=32, truncation=True)


def deepmoji_sized(tokenizer: Any) -> System:
    """Words only, as DeepMoji: a dictionary look-up, in sorted batches."""
    vocabulary = tokenizer.get_vocab()
    embed, first, second = (
        nn.Embedding(len(vocabulary), 256),
        nn.LSTM(256, 512, bidirectional=True),
        nn.LSTM(1024, 512, bidirectional=True),
    )
    attend, head = nn.Linear(2304, 1), nn.Linear(2304, 64)

    @torch.inference_mode()
    def run(given: str | list[str]) -> list[Any]:
        posts = sorted(
            (torch.tensor([vocabulary.get(word, 1) for word in tokens(text)] or [1]) for text in listed(given)),
            key=len,
            reverse=True,
        )
        results = []
        for start in range(0, len(posts), 64):
            ids = nn.utils.rnn.pad_sequence(batch := posts[start : start + 64])
            lower = first(pack_padded_sequence(words := embed(ids), list(map(len, batch))))[0]
            states = torch.cat([words, pad_packed_sequence(lower)[0], pad_packed_sequence(second(lower)[0])[0]], dim=2)
            weights = attend(states).masked_fill(ids[..., None] == 0, -torch.inf).softmax(0)
            results += head((weights * states).sum(0)).softmax(1).topk(5).indices.tolist()
        return results

    return run


def official_fasttext(data: StoredData, labels: int) -> System:
    texts = data.split("train")["text"][:30_000].to_pylist()
    peer = OfficialFastText(texts, np.arange(len(texts)) % labels, labels, epoch=1, maxn=5)
    return lambda given: peer.model.predict([" ".join(tokens(text)) for text in listed(given)], k=5)


def bare(ours: Any) -> System:
    """Our model as a newcomer would call it."""

    @torch.inference_mode()
    def run(given: str | list[str]) -> list[Any]:
        texts = listed(given)
        batches = (
            ours.tokenizer(texts[start : start + 64], padding=True, return_tensors="pt")
            for start in range(0, len(texts), 64)
        )
        return [ours.model(**batch).logits.topk(5).indices.tolist() for batch in batches]

    return run
