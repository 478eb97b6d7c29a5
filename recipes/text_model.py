"""Make emoji-bilstm-en from the released one, with the product's own commands.

python -m recipes.text_model CORPORA --work runs/shipped

CORPORA holds posts/, everyday/, languages/, emotions/, tweeteval/ and emojitracker's counts. A step whose output
exists is skipped and training resumes, so the command can be run again after a crash.
"""

import argparse
import csv
import json
import re
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from subprocess import run
from typing import Any

from hf_emoji.checkpoints import TEXT_MODEL
from hf_emoji.data.stored import SPLITS, StoredData
from hf_emoji.emojis import find, fold, table
from hf_emoji.files.atomic import new_file
from hf_emoji.files.reader import PostReader

from . import naming, tact, written

RELEASE = "0c8a7ea"  # the commit of 0.1.0
HELD_OUT_SOURCE = "instagram_influencers"  # never trained on, to measure another platform
TERMS = (
    "Public English posts from Twitter, Reddit and Instagram (2009 to 2023), collected by the Kaggle user "
    "ericwang1011, R. Preston, probably A. S. Sakib, yiruigao98, kblackerby, gvsi, and Dreyer, Guenther and Greif; "
    "and public chat messages, Slack messages, app reviews and YouTube comments. "
    "No licence clearly covers redistributing them, so none is included here."
)
MOOD_BACKBONE = "sentence-transformers/all-MiniLM-L6-v2"
GLOOMY_EMOJIS = set(find("😢💔😔😞😥😟☹️🙁😓😿🕊️😪😣😰😨😱🥀🙏"))
INSULTS = set(find(written.INSULTING))
POSTS_OF_EACH_KIND = 30_000  # for the mood model to read: with a gloomy emoji, and without
COMMON, FLATTENING = 0.008, 0.8  # above this share the prior grows more slowly, or a few emojis would fill every bar
RAREST = 2e-5  # added to every share, so that a rare emoji can be named
AS_THEY_ARE = ("--split-column", "split", "--keep-duplicates", "--min-words", 1)
TRAINING = "--epochs 2 --batch-size 512 --learning-rate 0.003 --weight-decay 0 --dropout 0.1 --max-words 3000 --float16"


def hf_emoji(*arguments: Any, cwd: Path | None = None) -> None:
    """Run a command, unless its output, the last argument, is already there."""
    if not arguments[-1].exists():
        print("hf-emoji", *arguments, flush=True)
        run([sys.executable, "-m", "hf_emoji", *map(str, arguments)], cwd=cwd, check=True)


def rows_file(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    if not path.exists():
        with new_file(path) as scratch, scratch.open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def released(work: Path) -> Path:
    """The release's code and weights."""
    if not (folder := work / "release").exists():
        archive = ["git", "archive", "--output", str(work / "release.tar"), RELEASE, "hf_emoji"]
        run(archive, cwd=Path(__file__).parents[1], check=True)
        shutil.unpack_archive(work / "release.tar", work / "release.partial")
        (work / "release.partial").rename(folder)
    return folder


def insults_someone(post: dict[str, Any], identity: re.Pattern[str]) -> bool:
    return not INSULTS.isdisjoint(post["emojis"]) and bool(identity.search(post["text"]))


def as_row(post: dict[str, Any], split: str) -> dict[str, Any]:
    """A built post as input for another build, which keeps it on its side of the split."""
    return {"text": f"{post['text']} {''.join(post['emojis'])}", "user": post["author"], "split": split}


def posts_by_source(*data_sets: StoredData) -> dict[str, list[dict[str, Any]]]:
    sources, identity = defaultdict(list), written.identity_words()
    for number, data in enumerate(data_sets):
        for split in SPLITS:
            for post in data.all_posts(split).to_pylist():
                if post["source"] != HELD_OUT_SOURCE and not insults_someone(post, identity):
                    user = post["author"] and f"{number}-{post['author']}"
                    sources[post["source"]].append(as_row(post, split) | {"user": user})
    return sources


def mood_labels(folder: Path) -> Iterator[dict[str, Any]]:
    """The data set needs a test split, which half of the development comments serve as."""
    for number, (text, emotions) in enumerate(tact.goemotions(folder, "dev")):
        yield {"text": f"{text} {tact.mood_of(emotions)}", "split": SPLITS[1 + number % 2]}
    for text, emotions in tact.goemotions(folder, "train"):
        yield {"text": f"{text} {tact.mood_of(emotions)}", "split": "train"}


def texts_to_score(folder: Path, posts: StoredData, everyday: StoredData) -> Iterator[dict[str, Any]]:
    """`plain` marks everyday writing, as against tweets."""
    for text, emotions in tact.goemotions(folder, "train"):
        yield {"text": text, "mood": tact.mood_of(emotions), "plain": True}
    yield from ({"text": text, "mood": "", "plain": True} for text in everyday.all_posts("train")["text"].to_pylist())
    taken = Counter[bool]()
    for post in posts.all_posts("train").to_pylist():
        taken[gloomy := set(post["emojis"]) <= GLOOMY_EMOJIS] += 1
        if taken[gloomy] <= POSTS_OF_EACH_KIND and post["source"] != HELD_OUT_SOURCE:
            yield {"text": post["text"], "mood": "", "plain": False}


def lessons(scored: Path, posts: StoredData, everyday: StoredData, scale: float) -> Iterator[written.Lesson]:
    chance, kept = Random(0), posts.all_posts("train").select(["text", "source"]).to_pylist()
    texts = [post["text"] for post in kept if post["source"] != HELD_OUT_SOURCE]
    rows = list(PostReader().rows(scored))
    yield from naming.lessons(texts, [row["text"] for row in rows if row["mood"] == tact.GLOOMY], chance, scale)
    yield from written.lessons(texts, chance, scale)
    yield from tact.lessons(rows, chance)
    at_work = [post["text"] for post in everyday.all_posts("train").to_pylist() if "slack" in post["source"]]
    yield from ({"text": text, "avoid": written.ROMANTIC} for text in at_work * 2)


def prior(posts: Iterable[dict[str, Any]], corpora: Path, common: float = COMMON) -> Iterator[dict[str, Any]]:
    """Two thirds from the posts, each source alike, and a third from all of Twitter."""
    uses, shares = defaultdict[str, Counter[Any]](Counter), defaultdict[Any, float](float)
    for post in posts:
        uses[post["source"]].update(post["emojis"])
    weights = dict.fromkeys(uses, 2 / 3 / len(uses)) | {"tracker": 1 / 3}
    with next(corpora.glob("emojitracker*.tsv")).open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            uses["tracker"][fold(row["emoji"])] += int(row["count"])
    for source, counts in uses.items():
        total = counts.total()
        for emoji, count in counts.items():
            shares[emoji] += weights[source] * count / total
    for emoji in filter(lambda emoji: fold(emoji) == emoji, table()):
        share = (shares[emoji] + RAREST) / (1 + shares[emoji] / common) ** FLATTENING
        yield {"emoji": emoji, "count": round(1e9 * share)}


def foreign_files(corpora: Path) -> list[Path]:
    """Without two sources that mix English with another language."""
    return [path for path in sorted((corpora / "languages").iterdir()) if "sentimix" not in path.name]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--base", type=Path, help=f"the model to start from (default: that of commit {RELEASE})")
    parser.add_argument("--mood-backbone", default=MOOD_BACKBONE)
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the written lessons, for a quick trial")
    options = parser.parse_args()
    corpora, work = options.corpora.resolve(), options.work.resolve()
    emotions, release = corpora / "emotions" / "goemotions", None
    work.mkdir(parents=True, exist_ok=True)
    base = options.base or (release := released(work)) / "hf_emoji" / "checkpoints" / TEXT_MODEL

    # The release's own code makes the benchmark split, so that no post that its model trained on is held out.
    tweeteval = [corpora / "tweeteval" / "emoji" / f"{split}_text.txt" for split in ("val", "test")]
    hf_emoji(
        "build", corpora / "posts", "--exclude", *tweeteval, "--terms", TERMS, "--out", work / "posts-300", cwd=release
    )
    checks = ({"text": text} for split in ("dev", "test") for text, _ in tact.goemotions(emotions, split))
    rules = ("--exclude", rows_file(work / "checks.jsonl", checks), "--min-words", 1, "--per-emoji", 0)
    hf_emoji("build", corpora / "everyday", *rules, "--terms", TERMS, "--out", work / "everyday")
    posts, everyday = StoredData(work / "posts-300"), StoredData(work / "everyday")
    if not (work / "training-posts").exists():
        files = [
            rows_file(work / "sources" / f"{name}.jsonl", rows)
            for name, rows in posts_by_source(posts, everyday).items()
        ]
        hf_emoji("build", *files, *AS_THEY_ARE, "--terms", TERMS, "--out", work / "training-posts")

    labelled = rows_file(work / "moods.jsonl", mood_labels(emotions))
    hf_emoji("build", labelled, *AS_THEY_ARE, "--per-emoji", 0, "--out", work / "moods")
    encoder = ("--arch", "encoder", "--backbone", options.mood_backbone, "--tasks", "emoji", "--slips", 0)
    schedule = ("--epochs", 1, "--batch-size", 64, "--learning-rate", 1.5e-4)
    hf_emoji("train", "--data", work / "moods", *encoder, *schedule, "--out", work / "mood-model")
    unscored = rows_file(work / "unscored.jsonl", texts_to_score(emotions, posts, everyday))
    hf_emoji("predict", "--model", work / "mood-model", "--input", unscored, "--output", work / "scored.jsonl")

    taught = rows_file(work / "lessons.jsonl", lessons(work / "scored.jsonl", posts, everyday, options.scale))
    counts = rows_file(work / "prior.jsonl", prior(everyday.all_posts("train").to_pylist(), corpora))
    hf_emoji("export", base, "--out", work / "teacher")  # which answers twice as fast
    teaching = ("--teacher", work / "teacher", "--unlabelled", taught, "--prior", counts)
    given = ("--from", base, *teaching, "--foreign", *foreign_files(corpora))
    hf_emoji("train", "--data", work / "training-posts", *given, *TRAINING.split(), "--out", work / TEXT_MODEL)


if __name__ == "__main__":
    main()
