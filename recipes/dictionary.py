"""Word-for-word translation from English, with a dictionary that a multilingual encoder makes.

The result is no grammar to learn from, but it shows what each language's words mean in the mood of a whole message.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
import wordfreq
from torch.nn.functional import normalize
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from dataset_scripts.emoji_words import Annotations
from hf_emoji.pipeline import mixed_precision
from hf_emoji.text import words

WORDS = 12_000  # of each language
CHOICES, LEAST_SIMILARITY, TEMPERATURE = 12, 0.72, 0.035


def word_uses(code: str, annotations: Annotations, pieces: dict[str, float] | None = None) -> dict[str, float]:
    """A language's words with their frequencies, commonest first. Without a word list, CLDR's keywords stand in."""
    if code in wordfreq.available_languages("small"):
        # It folds case, which costs Greek its final sigma.
        uses = {re.sub("σ$", "ς", word): share for word, share in wordfreq.get_frequency_dict(code, "small").items()}
    else:
        counts = Counter(word for _, keywords in annotations.values() for each in keywords for word in each.split())
        uses = {word: 0.2 * count / counts.total() for word, count in counts.items()}
        letters = {letter for letter in "".join(counts) if not letter.isascii()}
        if own := {piece: share for piece, share in (pieces or {}).items() if len(piece) > 1 and set(piece) <= letters}:
            total = sum(own.values())
            uses |= {piece: share / total for piece, share in own.items()}
    return {word: uses[word] for word in sorted(uses, key=lambda word: -uses[word]) if words(word) and "0" not in word}


class Encoder:
    def __init__(self, name: str) -> None:
        self.tokenizer, self.model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)

    def pieces(self) -> dict[str, float]:
        """How often each of its sub-word pieces is used."""
        vocabulary = json.loads(self.tokenizer.backend_tokenizer.to_str())["model"]["vocab"]
        return {piece.lstrip("▁"): float(np.exp(score)) for piece, score in reversed(vocabulary)}

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> torch.Tensor:
        """Unit vectors. Texts of one length share a batch, so none is padded."""
        ids, vectors = self.tokenizer(list(texts)).input_ids, torch.zeros(len(texts), self.model.config.hidden_size)
        lengths = torch.tensor(list(map(len, ids)))
        with mixed_precision(self.model.device):
            for rows in (rows for size in lengths.unique() for rows in (lengths == size).nonzero()[:, 0].split(256)):
                vectors[rows] = self.model(torch.tensor([ids[row] for row in rows])).last_hidden_state.float().mean(1)
        return normalize(vectors)


def entries(backbone: str, locales: dict[str, Annotations], scale: float) -> Iterator[dict[str, Any]]:
    """For each language, its words, then each English word's translations. `locales` starts with English."""
    encode, most = Encoder(backbone), max(CHOICES, round(WORDS * scale))
    pieces = encode.pieces()
    (_, english), *others = ((code, word_uses(code, known, pieces)) for code, known in locales.items())
    # Alone, "sad" is read as the Serbian for "now". A frame shows the language, and its own share is then taken out.
    source_words = list(english)[:most]
    framed = encode([f"Well, {word}" for word in source_words])
    sources = normalize(framed - (framed[::20] - encode(source_words[::20])).mean(0))
    for code, uses in tqdm(others, "Dictionary"):
        # Word lists hold English words too, which would be their own best translations.
        own = [word for word in uses if uses[word] > 0.5 * english.get(word, 0)][:most]
        similarity = sources @ encode(own).t()
        # A word counts for less where it has a better English match, as a word and its opposite do.
        best, places = similarity.lerp(similarity.amax(0), -0.5).topk(min(CHOICES, len(own)))
        chances = (best / TEMPERATURE).softmax(1) * torch.tensor([uses[word] for word in own])[places].sqrt()
        chances = (chances / chances.sum(1, keepdim=True)).clamp(min=1e-4)
        translations = {
            word: [
                (own[place], round(chance, 4))
                for place, chance, score in zip(*row, strict=True)
                if score > LEAST_SIMILARITY
            ]
            for word, *row in zip(source_words, places.tolist(), chances.tolist(), best.tolist(), strict=True)
        }
        yield {
            "language": code,
            "uses": uses,
            "translations": {word: each for word, each in translations.items() if each},
        }
