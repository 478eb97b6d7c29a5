"""The texts that the student answers beside the teacher, and its vocabulary."""

import json
import random
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from tqdm import tqdm

from hf_emoji.text import tokens
from hf_emoji.training.vocabulary import Vocabulary, choose_vocabulary

from . import tact
from .corpus import Corpus
from .naming import NAMED, WRITTEN_SHARE, Naming

MAX_WORDS = 80_000
MIN_AUTHORS = 5
# How much of each kind of lesson an epoch holds. A post with an uncommon emoji is always in it.
CHANCES = {"word": 1.0, "post": 0.3, "excerpt": 0.5, "naming": 0.6, "tact": 0.6}


def _vocabulary(posts: list[list[str]], authors: list[int | None], written: list[str]) -> Vocabulary:
    """Words count once for each author. A post without a known author counts as an author of its own."""
    counts: Counter[str] = Counter()
    by_author: dict[int, set[str]] = defaultdict(set)
    for post, author in zip(posts, authors, strict=True):
        (counts if author is None else by_author[author]).update(set(post))
    for used in by_author.values():
        counts.update(used)
    shared = Counter({word: count for word, count in counts.items() if count >= MIN_AUTHORS})
    for word in written:
        shared[word] += 50
    return choose_vocabulary(shared, MAX_WORDS)


def _excerpt(post: list[str], chance: random.Random) -> list[str]:
    """People type short messages, and ask for suggestions before they finish."""
    length = chance.randint(1, max(1, min(len(post) - 1, 10)))
    start = 0 if chance.random() < 0.4 else chance.randint(0, max(0, len(post) - length))
    return post[start : start + length]


def write_lessons(corpus: Corpus, work: Path) -> None:
    """The vocabulary's tokens come first, each as a text of its own."""
    chance, scale = random.Random(0), min(1.0, len(corpus.texts) / 1e6)
    posts = [tokens(text) for text in tqdm(corpus.texts, "Reading posts", mininterval=5)]
    naming = Naming(corpus, posts)
    listed = [choice for choices in tact.LISTS.values() for choice in choices]
    vocabulary = _vocabulary(
        posts, corpus.authors, sorted({word for text in [*naming.forms, *listed] for word in tokens(text)})
    )

    excerpts = dict.fromkeys(tuple(_excerpt(post, chance)) for post in posts if len(post) > 2 and chance.random() < 0.6)
    lessons = [
        (token, naming.named_in([token], WRITTEN_SHARE), tact.bans_for(token), "word") for token in vocabulary.tokens
    ]
    for kind, pairs in (
        ("post", zip(corpus.texts, posts, strict=True)),
        ("excerpt", ((" ".join(post), list(post)) for post in excerpts)),
    ):
        lessons += [
            (text, naming.named_in(post), tact.bans_for(text), kind) for text, post in tqdm(pairs, kind, mininterval=5)
        ]
    lessons += [(text, shares, tact.bans_for(text), "naming") for text, shares in naming.messages(scale)]
    lessons += [(text, naming.named_in(tokens(text)), bans, "tact") for text, bans in tact.messages(scale)]

    texts, named, bans, kinds = zip(*lessons, strict=True)
    chances, (rows, examples) = np.array([CHANCES[kind] for kind in kinds]), corpus.examples(corpus.used)
    examples.thin_out_common_emojis()
    chances[len(vocabulary.tokens) + rows] = np.maximum(CHANCES["post"], examples.chances)
    columns = {
        "text": texts,
        "named": pa.array([[*shares, 0, 0, 0][:NAMED] for shares in named], pa.list_(pa.int64(), NAMED)),
        "named_shares": pa.array(
            [[*shares.values(), 0, 0, 0][:NAMED] for shares in named], pa.list_(pa.float32(), NAMED)
        ),
        "bans": bans,
        "kind": kinds,
        "chance": chances,
    }
    (work / "vocabulary.json").write_text(json.dumps(vocabulary))
    pq.write_table(pa.table(columns), work / "lessons.partial", compression="zstd")
    (work / "lessons.partial").rename(work / "lessons.parquet")
    print("Lessons:", Counter(kinds), "per epoch:", round(chances.sum()), "vocabulary:", len(vocabulary.words))


def named_shares(lessons: pa.Table, naming: bool) -> tuple[torch.Tensor, torch.Tensor]:
    """The emojis that each lesson names and their shares of its target, which are zero without `naming`."""
    named, shares = (
        torch.tensor(lessons[name].combine_chunks().flatten().to_numpy()).view(len(lessons), NAMED)
        for name in ("named", "named_shares")
    )
    return named, shares * naming
