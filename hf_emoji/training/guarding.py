"""Fitting the guard that keeps a model silent on what it cannot read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor

from ..models.guard import Guard
from ..parts import Parts
from ..runtime.tokens import similar_lengths, tokenize
from .slips import carelessly

SAMPLE = 50_000  # posts
BORROWED = 0.1  # the share of a foreign post's words that may be ours, which limits what one word can prove
BENEFIT_OF_DOUBT = -2.0  # a post is read unless its evidence adds up to less
LEAST_SEEN = 5  # times, for fine-tuning to change what a word proves
SILENCED = 0.005  # the threshold is lowered until at most this share of the model's own posts falls below it
SCRIPTS = "αаאاकกぁ一가ሀ"  # each one's first letter


def enciphered(posts: Sequence[str], chance: Random) -> list[str]:
    """Stand-ins for other languages: each letter becomes one about as common, or one of another script."""
    letters = [letter for letter, _ in Counter(filter(str.isalpha, "".join(posts[:2000]))).most_common()]
    texts = []
    for start in range(0, len(posts), 10):
        others = [letter for _, letter in sorted((chance.gauss(rank, 5), each) for rank, each in enumerate(letters))]
        if start % 30 == 0:
            first = ord(SCRIPTS[start // 30 % len(SCRIPTS)])
            others = [chr(first + chance.randrange(25)) for _ in letters]
        cipher = dict(zip(map(ord, letters), others, strict=True))
        texts += [post.translate(cipher) for post in posts[start : start + 10]]
    return texts


def _kinds(parts: Parts, texts: Sequence[str]) -> Iterator[tuple[Tensor, Tensor]]:
    tokens, model = tokenize(parts.splitter(), texts), parts.model
    for rows in similar_lengths(np.arange(len(texts)), tokens.lengths, 256, 4096):
        yield model.word_kinds(torch.from_numpy(tokens.padded(rows, model.config.layout.padding_id)))


def _counts(parts: Parts, texts: Sequence[str]) -> Tensor:
    counts = torch.zeros(parts.model.config.word_kinds)
    for kinds, mask in _kinds(parts, texts):
        counts += kinds[mask].bincount(minlength=len(counts))
    return counts


@torch.no_grad()
def add_guard(parts: Parts, posts: Sequence[str], foreign: Sequence[str], seed: int) -> None:
    """A model that has a guard goes on reading whatever it read before."""
    chance, model, earlier = Random(seed), parts.model, parts.model.guard
    posts, foreign = (chance.sample(list(texts), min(SAMPLE, len(texts))) for texts in (posts, foreign))
    ours = _counts(parts, [carelessly(post, chance) for post in posts])
    theirs = _counts(parts, foreign + enciphered(posts[: len(foreign) // 3 or None], chance))
    odds = (theirs / theirs.sum().clamp(min=1)) / ((ours + 0.5) / ours.sum().clamp(min=1))
    evidence = -((1 - BORROWED) * odds + BORROWED).log()
    # One known word never silences a post, and punctuation belongs to every language.
    tokens = parts.tokenizer.convert_ids_to_tokens(range(len(parts.tokenizer)))
    for number, token in enumerate(tokens):
        if number != parts.tokenizer.unk_token_id:
            evidence[number] = max(evidence[number].item(), BENEFIT_OF_DOUBT) if any(map(str.isalpha, token)) else 0
    model.config.guarded, model.guard = True, Guard(len(evidence))
    if earlier is not None:
        evidence = torch.where(ours >= LEAST_SEEN, evidence.maximum(earlier.evidence), earlier.evidence)
    model.guard.evidence.copy_(evidence)
    totals = torch.cat([model.guard.total(*batch) for batch in _kinds(parts, posts[:10_000])])
    model.guard.threshold.fill_(min(BENEFIT_OF_DOUBT, totals.quantile(SILENCED).item()))
