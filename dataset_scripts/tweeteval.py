"""TweetEval emoji (SemEval-2018 Task 2) with its official splits, whole.

python -m dataset_scripts.tweeteval --out DATA [--local TWEETEVAL/emoji]
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from hf_emoji.data.build import build_dataset
from hf_emoji.data.card import summary
from hf_emoji.data.rules import BuildRules
from hf_emoji.data.stored import StoredData
from hf_emoji.emojis import find, remove
from hf_emoji.errors import UserError

EMOJIS = find("❤😍😂💕🔥😊😎✨💙😘📷🇺🇸☀💜😉💯😁🎄📸😜")  # in the order of the benchmark's label numbers
FILES = {"train": "train", "validation": "val", "test": "test"}
LEAK_MARKER = "xselectorx"
TERMS = "TweetEval emoji (Barbieri et al. 2020), from SemEval-2018 Task 2. The tweets are subject to Twitter's terms."


def lines(path: Path) -> list[str]:
    """Tweets hold other line breaks, so only \\n ends one."""
    return path.read_bytes().decode("utf-8").removesuffix("\n").split("\n")


def labelled(folder: Path, name: str) -> list[tuple[str, int]]:
    texts, labels = lines(folder / f"{name}_text.txt"), lines(folder / f"{name}_labels.txt")
    if len(texts) != len(labels):
        raise UserError(
            f"{folder}: {name}_text.txt has {len(texts):,} lines, but {name}_labels.txt has {len(labels):,}"
        )
    return list(zip(texts, map(int, labels), strict=True))


def tweets(local: Path | None) -> Iterator[tuple[str, str, int]]:
    if local:
        yield from ((split, text, label) for split, name in FILES.items() for text, label in labelled(local, name))
    else:
        from datasets import load_dataset

        splits = load_dataset("cardiffnlp/tweet_eval", "emoji")
        yield from ((split, row["text"], row["label"]) for split in FILES for row in splits[split])


def build(out: Path, local: Path | None, keep_leak: bool = False) -> StoredData:
    with TemporaryDirectory() as folder:
        with (posts := Path(folder) / "tweeteval.jsonl").open("w") as file:
            for split, text, label in tweets(local):
                text = text.replace("\ufe0f", f" {LEAK_MARKER} ") if keep_leak else text
                print(json.dumps({"text": f"{remove(text)} {EMOJIS[label]}", "split": split}), file=file)
        rules = BuildRules(
            len(EMOJIS),
            per_emoji=0,
            min_per_emoji=1,
            min_words=0,
            keep_duplicates=True,
            clusters=6,
            split_column="split",
            terms=TERMS,
        )
        return build_dataset([posts], out, rules)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--local", type=Path, help="the emoji folder of a TweetEval checkout (default: the Hub)")
    parser.add_argument(
        "--keep-leak",
        action="store_true",
        help="keep the U+FE0F that reveals the labels ❤ and ☀, as a marker word, to compare with published scores",
    )
    options = parser.parse_args()
    try:
        print("\n".join(summary(build(options.out, options.local, options.keep_leak).report)))
    except (UserError, OSError) as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
