"""The texts that the student answers beside the teacher, and its vocabulary."""

import json
import random
from collections import Counter, defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from hf_emoji.data.text import tokens
from hf_emoji.training.vocabulary import Vocabulary, choose_vocabulary

from . import tact
from .corpus import Corpus
from .naming import Naming

MAX_WORDS = 80_000
MIN_AUTHORS = 5
NAMED = 3  # emojis that one lesson can name


def _vocabulary(posts: list[list[str]], authors: list[int | None], written: list[str]) -> Vocabulary:
    """Words count once for each author. A post without a known author counts as an author of its own."""
    counts: Counter[str] = Counter()
    by_author = defaultdict(set)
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
    naming = Naming(corpus, Counter(word for post in posts for word in post))
    listed = [choice for choices in tact.LISTS.values() for choice in choices]
    vocabulary = _vocabulary(posts, corpus.authors, sorted({word for text in [*naming.forms, *listed] for word in tokens(text)}))

    lessons = [
        (token, naming.scaled(naming.forms[token], 0.3) if token in naming.forms else {}, tact.bans_for(token), "word")
        for token in vocabulary.tokens
    ]
    excerpts = dict.fromkeys(tuple(_excerpt(post, chance)) for post in posts if len(post) > 2)
    for text, post in tqdm([*zip(corpus.texts, posts, strict=True), *((" ".join(post), list(post)) for post in excerpts)], "Lessons", mininterval=5):
        lessons.append((text, naming.in_real_post(post), tact.bans_for(text), "post"))
    lessons += [(text, shares, tact.bans_for(text), "naming") for text, shares in naming.messages(posts, scale)]
    lessons += [(text, {}, bans, "tact") for text, bans in tact.messages(scale)]

    texts, named, bans, kinds = zip(*lessons, strict=True)
    columns = {
        "text": texts,
        "named": pa.array([[*shares, 0, 0, 0][:NAMED] for shares in named], pa.list_(pa.int64(), NAMED)),
        "named_shares": pa.array([[*shares.values(), 0, 0, 0][:NAMED] for shares in named], pa.list_(pa.float32(), NAMED)),
        "bans": bans,
        "kind": kinds,
    }
    (work / "vocabulary.json").write_text(json.dumps(vocabulary))
    pq.write_table(pa.table(columns), work / "lessons.partial")
    (work / "lessons.partial").rename(work / "lessons.parquet")
    print("Lessons:", Counter(kinds), "vocabulary:", len(vocabulary.words))
