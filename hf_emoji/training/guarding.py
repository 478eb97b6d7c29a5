"""Fitting the guard that keeps a model silent on what it cannot read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..models.guard import Guard
from ..parts import Parts
from ..runtime.tokens import similar_lengths, tokenize
from .slips import carelessly

SAMPLE = 50_000  # texts, for each language
BORROWED = 0.1  # the share of a foreign post's words that may be ours, which limits what one word can prove
BENEFIT_OF_DOUBT = -2.0  # a post is read unless its evidence adds up to less
LEAST_SEEN = 5  # times, for fine-tuning to change what a word proves
SILENCED = 0.015  # the threshold is lowered until at most this share of the model's own posts falls below it
ROUNDS = 3  # a few of the training posts are foreign too, so each round leaves out those that the last one found
SCRIPTS = "αаאاकกぁ一가ሀ"  # each one's first letter


def enciphered(posts: Sequence[str], chance: Random) -> list[str]:
    """Stand-ins for other languages: each letter becomes one about as common, or one of another script."""
    uses = Counter(filter(str.isalpha, "".join(posts[:2000])))
    letters = [letter for letter, _ in uses.most_common()]
    scripts = [at for at in map(ord, SCRIPTS) if sum(uses[chr(at + n)] for n in range(25)) < uses.total() / 2000]
    texts = []
    for start in range(0, len(posts), 10):
        others = [letter for _, letter in sorted((chance.gauss(rank, 5), each) for rank, each in enumerate(letters))]
        if start % 30 == 0 and scripts:
            first = scripts[start // 30 % len(scripts)]
            others = [chr(first + chance.randrange(25)) for _ in letters]
        cipher = dict(zip(map(ord, letters), others, strict=True))
        texts += [post.translate(cipher) for post in posts[start : start + 10]]
    return texts


def _kinds(parts: Parts, texts: Sequence[str]) -> Iterator[tuple[Tensor, Tensor]]:
    tokens, model = tokenize(parts.splitter(), texts), parts.model
    for rows in similar_lengths(np.arange(len(texts)), tokens.lengths, 256, 4096):
        yield model.word_kinds(torch.from_numpy(tokens.padded(rows, model.config.layout.padding_id)))


def _counts(batches: Iterable[tuple[Tensor, Tensor]], size: int) -> Tensor:
    return sum((kinds[mask].bincount(minlength=size) for kinds, mask in batches), torch.zeros(size))


def _evidence(ours: Tensor, theirs: Tensor, tokenizer: Any, languages: int) -> Tensor:
    odds = (theirs / theirs.sum().clamp(min=1)) / ((ours + 0.5) / ours.sum().clamp(min=1))
    odds /= languages ** (1 / 3)  # among many, each language's words look rare, and so look foreign
    evidence = -((1 - BORROWED) * odds + BORROWED).log()
    # One known word never silences a post, and punctuation belongs to every language.
    for number, token in enumerate(tokenizer.convert_ids_to_tokens(range(len(tokenizer)))):
        if number != tokenizer.unk_token_id:
            evidence[number] = max(evidence[number].item(), BENEFIT_OF_DOUBT) if any(map(str.isalpha, token)) else 0
    return evidence


@torch.no_grad()
def add_guard(parts: Parts, posts: Sequence[str], lessons: Sequence[str], foreign: Sequence[str], seed: int) -> None:
    """A model that has a guard goes on reading whatever it read before."""
    chance, model, earlier, size = Random(seed), parts.model, parts.model.guard, parts.model.config.word_kinds
    most = SAMPLE * (languages := len(model.config.languages or [None]))
    posts, foreign, lessons = (chance.sample(list(each), min(most, len(each))) for each in (posts, foreign, lessons))
    batches = list(_kinds(parts, [carelessly(post, chance) for post in posts] + lessons))
    theirs = _counts(_kinds(parts, foreign + enciphered(posts[: len(foreign) // 3 or None], chance)), size)
    model.config.guarded, model.guard = True, (guard := Guard(size))
    guard.threshold.fill_(BENEFIT_OF_DOUBT)
    for _ in range(ROUNDS):
        ours = _counts(((kinds, mask & guard(kinds, mask)) for kinds, mask in batches), size)
        guard.evidence.copy_(_evidence(ours, theirs, parts.tokenizer, languages))
    if earlier is not None:
        guard.evidence = torch.where(ours >= LEAST_SEEN, guard.evidence.maximum(earlier.evidence), earlier.evidence)
        guard.threshold.copy_(earlier.threshold)
    own, highest = list(_kinds(parts, posts[:20_000])), guard.threshold.item()
    guard.threshold.fill_(-torch.inf)  # to find the posts that are silenced whatever it is
    totals, is_read = (torch.cat([call(*batch) for batch in own]) for call in (guard.total, guard))
    share = max(SILENCED - 1 + is_read.float().mean().item(), SILENCED / 3)
    guard.threshold.fill_(min(highest, totals.masked_fill(~is_read, 0).quantile(share).item()))
