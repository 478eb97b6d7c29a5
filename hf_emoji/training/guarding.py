"""Fitting the guard that keeps a model silent on what it cannot read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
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
SHRINKAGE = 1 / 0.3  # how hard the regression's weights are pulled towards zero
SCRIPTS = "αаאاकกぁ一가ሀ"  # each one's first letter
type Kinds = Sequence[tuple[Tensor, Tensor]]  # batches of words' kinds, and which places hold one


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


def _by_counts(ours: Tensor, theirs: Tensor) -> Tensor:
    """Naive Bayes, which needs few posts."""
    odds = (theirs / theirs.sum().clamp(min=1)) / ((ours + 0.5) / ours.sum().clamp(min=1))
    return -((1 - BORROWED) * odds + BORROWED).log()


def _by_regression(ours: Kinds, theirs: Kinds, size: int) -> Tensor:
    """For several languages. Counted together, each one's words would look rare, and so look foreign."""
    posts = [(kinds.t(), mask.t()) for kinds, mask in (*ours, *theirs)]
    words, lengths = torch.cat([kinds[mask] for kinds, mask in posts]), torch.cat([mask.sum(1) for _, mask in posts])
    counts = csr_matrix((np.ones(len(words)), words, np.append(0, lengths.cumsum(0))), (len(lengths), size))
    is_ours = np.arange(len(lengths)) < sum(kinds.shape[1] for kinds, _ in ours)
    regression = LogisticRegression(alpha=SHRINKAGE, fit_intercept=False, class_weight="balanced", max_iter=500)
    return torch.from_numpy(regression.fit(counts, is_ours).coef_[0]).float()


def _lenient(evidence: Tensor, tokenizer: Any) -> Tensor:
    """One known word never silences a post, and punctuation belongs to every language."""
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
    others = list(_kinds(parts, foreign + enciphered(posts[: len(foreign) // 3 or None], chance)))
    model.config.guarded, model.guard = True, (guard := Guard(size))
    guard.threshold.fill_(BENEFIT_OF_DOUBT)
    theirs = _counts(others, size)
    for _ in range(ROUNDS if languages == 1 else 1):
        ours = _counts(((kinds, mask & guard(kinds, mask)) for kinds, mask in batches), size)
        evidence = _by_counts(ours, theirs) if languages == 1 else _by_regression(batches, others, size)
        guard.evidence.copy_(_lenient(evidence, parts.tokenizer))
    if earlier is not None:
        guard.evidence = torch.where(ours >= LEAST_SEEN, guard.evidence.maximum(earlier.evidence), earlier.evidence)
        guard.threshold.copy_(earlier.threshold)
    own, highest = list(_kinds(parts, posts[:20_000])), guard.threshold.item()
    guard.threshold.fill_(-torch.inf)  # to find the posts that are silenced whatever it is
    totals, is_read = (torch.cat([call(*batch) for batch in own]) for call in (guard.total, guard))
    share = max(SILENCED - 1 + is_read.float().mean().item(), SILENCED / 3)
    guard.threshold.fill_(min(highest, totals.masked_fill(~is_read, 0).quantile(share).item()))
