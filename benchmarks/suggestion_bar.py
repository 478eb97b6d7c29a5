"""What a user's history adds, and how well search finds emojis.

npm pack emojilib@4.0.3
python -m benchmarks.suggestion_bar CORPORA emojilib-4.0.3.tgz [--split validation]
"""

import argparse
import json
import tarfile
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import hf_emoji
from hf_emoji.data.staging import stable_hash
from hf_emoji.emojis import find, fold, remove, table
from hf_emoji.files.reader import PostReader
from hf_emoji.runtime.history import REMEMBERED
from recipes.text_model import HELD_OUT_SOURCE

from . import real_typing


def history(model: Any, path: Path, users: Any) -> dict[str, float]:
    """acc@5 on posts with one emoji, each seeing only the user's rows above it."""
    sent, cases = defaultdict[str, list[str]](list), []
    for row in PostReader().rows(path):
        emojis = list(filter(None, find(row["text"])))
        if users(stable_hash(row["user"]) % 10) and len(set(emojis)) == 1 and remove(row["text"]).strip():
            cases.append((row["text"], emojis[0], sent[row["user"]][-REMEMBERED:]))
        sent[row["user"]] += emojis
    texts, truth, histories = map(list, zip(*cases, strict=True))
    commonest = [model.labels.emojis[number] for number in np.argsort(-model.labels.prior)[:5]]
    bars = {
        "model": real_typing.bars(model, texts),
        "history alone": [
            list(dict.fromkeys([*dict(Counter(each).most_common(5)), *commonest]))[:5] for each in histories
        ],
        "both": real_typing.bars(partial(model, history=histories), texts),
    }
    hits = {
        name: [emoji in map(fold, bar) for emoji, bar in zip(truth, each, strict=True)] for name, each in bars.items()
    }
    return {"posts": len(texts)} | {name: round(100 * float(np.mean(each)), 1) for name, each in hits.items()}


def search(model: Any, emojilib: Path) -> dict[str, float]:
    """recall@5: the share of keywords for which one of the emojis that emojilib gives them is in the top five."""
    with tarfile.open(emojilib) as package:
        listed = json.load(package.extractfile("package/dist/emoji-en-US.json"))  # type: ignore[arg-type]
    wanted, by_cldr = defaultdict(set), defaultdict(list)
    for emoji, keywords in listed.items():
        for keyword in keywords[1:]:  # the first is its name
            wanted[keyword.replace("_", " ").lower()].add(fold(emoji))
    for emoji in (model.labels.emojis[number] for number in np.argsort(-model.labels.prior)):
        for keyword in {table()[emoji].name.lower(), *table()[emoji].keywords}:
            by_cldr[keyword].append(emoji)
    hits, times = Counter[str](), []
    for keyword, emojis in wanted.items():
        started, found = time.perf_counter(), model.search(keyword)
        times.append(1000 * (time.perf_counter() - started))
        hits["ours"] += not emojis.isdisjoint(fold(each["emoji"]) for each in found)
        hits["CLDR keywords, commonest first"] += not emojis.isdisjoint(by_cldr[keyword][:5])
    recall = {name: round(100 * count / len(wanted), 1) for name, count in hits.items()}
    return recall | {
        "keywords": len(wanted),
        "median ms": float(np.median(times)),
        "p99 ms": float(np.percentile(times, 99)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("emojilib", type=Path)
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    options, model = parser.parse_args(), hf_emoji.load()
    # The builder puts a user in test or validation if their hash ends in 0 or 1. No Instagram user is trained on.
    held_out = 1 if options.split == "validation" else 0
    instagram = options.corpora / "posts" / f"{HELD_OUT_SOURCE}.jsonl.gz"
    print("Instagram:", history(model, instagram, lambda digit: digit % 2 == held_out))
    print(
        "Slack:", history(model, options.corpora / "everyday" / "slack_dev.jsonl.gz", lambda digit: digit == held_out)
    )
    for name, sent in (("no history", None), ("only laughter", ["😂", "🤣"] * 50)):
        tact = real_typing.tact(partial(model, history=sent), options.corpora, options.split)
        print(f"Tact with {name}:", {check: round(each["percent"], 1) for check, each in tact.items()})
    print("Search:", search(model, options.emojilib))


if __name__ == "__main__":
    main()
