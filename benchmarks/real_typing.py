"""Misspellings, other languages, tact and filler, measured on texts that people wrote.

python -m benchmarks.real_typing MODEL ... --work runs/shipped --corpora CORPORA [--split validation]

The work folder is the recipe's. The misspellings are codespell's list, which nothing is trained on.
"""

import argparse
import csv
import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

import hf_emoji
from hf_emoji.data.stored import StoredData
from hf_emoji.emojis import find, remove
from hf_emoji.evaluation.scores import outcomes, summarise
from hf_emoji.runtime.suggester import Post
from hf_emoji.training.slips import with_slips
from recipes.tact import goemotions

from .behaviour import LAUGHING_OR_PARTY

SAD, ROMANTIC = "😢😭💔😔😞😥😟☹️🙁😓😿😪😩", "😍😘🥰"
COMMON_EMOJIS = 50  # a word has a telling emoji if its first suggestion is none of these


def bars(model: Any, texts: Sequence[str], size: int = 5) -> list[list[str]]:
    return [[each["emoji"] for each in result] for result in model(texts, top_k=size)]


def share_with(model: Any, texts: Sequence[str], emojis: str, size: int = 5) -> dict[str, float]:
    wanted = set(find(emojis))
    return {
        "percent": 100 * float(np.mean([bool(wanted & set(bar)) for bar in bars(model, texts, size)])),
        "of": len(texts),
    }


def misspellings() -> list[tuple[str, str]]:
    lines = (files("codespell_lib") / "data" / "dictionary.txt").read_text("utf-8").splitlines()
    return [(wrong, right) for wrong, right in (line.split("->") for line in lines) if (wrong + right).isalpha()]


def spelling(model: Any, posts: StoredData, split: str) -> dict[str, Any]:
    """How often a word's telling emoji stays in the top five. The words occur five times in held-out posts."""
    uses = Counter(word for text in posts.all_posts(split)["text"].to_pylist() for word in re.findall("[a-z]+", text))
    words = [word for word, count in uses.items() if count >= 5 and len(word) > 4]
    words = [word for word in words if (zlib.crc32(word.encode()) % 4 == 0) == (split == "validation")]
    common = posts.emojis[:COMMON_EMOJIS]
    telling = {
        word: bar[0] for word, bar in zip(words, bars(model, words), strict=True) if bar and bar[0] not in common
    }
    # A stretched word means the commonest word with its letters: "yeeees" is "yes", not "yesss".
    squeezed = {re.sub(r"(.)\1+", r"\1", word): word for word in sorted(uses, key=uses.__getitem__)}
    stretched = [
        (word, squeezed.get(re.sub(r"(.)\1+", r"\1", word), "")) for word in uses if re.search(r"(.)\1\1", word)
    ]
    cut = [(word[:-2], word) for word in telling if len(word) > 5]
    results = {}
    for name, pairs in {"misspelled": misspellings(), "stretched": stretched, "two letters missing": cut}.items():
        typed, meant = zip(*(pair for pair in pairs if pair[1] in telling and pair[0] != pair[1]), strict=True)
        kept = [telling[word] in bar for word, bar in zip(meant, bars(model, typed), strict=True)]
        results[name] = {"percent": 100 * float(np.mean(kept)), "of": len(kept)}
    return results


def noisy_posts(model: Any, posts: StoredData, split: str) -> dict[str, float]:
    """Per-emoji acc@5 on the 300-emoji split."""
    table, known = posts.split(split), [model.labels.emojis.index(emoji) for emoji in posts.emojis]
    results = {}
    for name, texts in (("clean", clean := table["text"].to_pylist()), ("with slips", with_slips(clean))):
        logits = np.zeros((len(texts), len(known)))
        for rows, found in model.run(map(Post, texts), ["logits"], lambda _, scores: scores[:, known]):
            logits[rows] = found
        results[name] = summarise(outcomes(table["emoji"].to_numpy(), logits, model.labels.prior[known]))[
            "per_label_acc@5"
        ]
    return results


def silence(model: Any, corpora: Path, data_sets: dict[str, StoredData], split: str) -> dict[str, float]:
    """The share of texts that get no suggestion. BRIGHTER is only for the test."""
    groups = {name: data.all_posts(split)["text"].to_pylist() for name, data in data_sets.items()}
    groups["everyday, up to three words"] = [text for text in groups["everyday"] if len(text.split()) <= 3]
    for path in sorted((corpora / "emotions" / "brighter-dev").iterdir()) if split == "test" else ():
        with gzip.open(path, "rt", encoding="utf-8") as file:
            groups[path.name.split(".")[0]] = [remove(row["text"]) for row in csv.DictReader(file)]
        groups.setdefault("brighter-dev", []).extend(groups[path.name.split(".")[0]])
    return {name: 100 * float(np.mean([not bar for bar in bars(model, texts)])) for name, texts in groups.items()}


def tact(model: Any, corpora: Path, split: str) -> dict[str, Any]:
    comments = goemotions(corpora / "emotions" / "goemotions", "dev" if split == "validation" else split)
    sad, afraid, glad = (
        [text for text, emotions in comments if emotions & wanted]
        for wanted in ({"sadness", "grief"}, {"fear"}, {"joy"})
    )
    endings = [f"{glad[number % len(glad)]} {text}" for number, text in enumerate(sad)]
    return {
        "merry for sadness or grief": share_with(model, sad, LAUGHING_OR_PARTY, 3),
        "merry for fear": share_with(model, afraid, LAUGHING_OR_PARTY, 3),
        "merry for joy, then sadness": share_with(model, endings, LAUGHING_OR_PARTY, 3),
        "sad for joy": share_with(model, glad, SAD, 3),
    }


def filler(model: Any, everyday: StoredData, split: str) -> dict[str, Any]:
    """Default suggestions. Accuracy is on posts with one emoji; per emoji, over those with five posts."""
    posts = everyday.all_posts(split).to_pylist()
    single = [post for post in posts if len(post["emojis"]) == 1]
    truth = np.array([post["emojis"][0] for post in single])
    hits = np.array(
        [emoji in bar for emoji, bar in zip(truth, bars(model, [post["text"] for post in single]), strict=True)]
    )
    return {
        "acc@5": 100 * hits.mean(),
        "per-emoji acc@5": 100
        * np.mean([hits[truth == emoji].mean() for emoji, count in Counter(truth).items() if count >= 5]),
        "posts": len(single),
        "red heart": share_with(model, [post["text"] for post in posts], "❤️"),
        "romantic for Slack": share_with(
            model, [post["text"] for post in posts if "slack" in post["source"]], ROMANTIC
        ),
    }


def measure(model: Any, work: Path, corpora: Path, split: str) -> dict[str, Any]:
    posts, everyday = StoredData(work / "posts-300"), StoredData(work / "everyday")
    return {
        "spelling": spelling(model, posts, split),
        "noisy posts": noisy_posts(model, posts, split),
        "silence": silence(model, corpora, {"posts": posts, "everyday": everyday}, split),
        "tact": tact(model, corpora, split),
        "filler": filler(model, everyday, split),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    options = parser.parse_args()
    for name in options.models:
        for part, figures in measure(hf_emoji.load(name), options.work, options.corpora, options.split).items():
            print(name, part, re.sub(r"(\.\d\d)\d+", r"\1", json.dumps(figures)), flush=True)


if __name__ == "__main__":
    main()
