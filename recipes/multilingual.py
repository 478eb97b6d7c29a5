"""Make a model for 27 languages in two steps, from the shipped English model and in the work folder of its recipe.

npm pack cldr-annotations-full@49.0.0 cldr-annotations-derived-full@49.0.0
python -m recipes.multilingual teacher CORPORA --work runs/shipped --cldr cldr-annotations-*.tgz
python -m recipes.multilingual student CORPORA --work runs/shipped --cldr cldr-annotations-*.tgz

Like that recipe, either step can be run again after a crash.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from dataset_scripts.emoji_words import Annotations, annotations
from hf_emoji.checkpoints import TEXT_MODEL
from hf_emoji.data.stored import SPLITS, StoredData
from hf_emoji.emojis import find
from hf_emoji.files.reader import PostReader
from hf_emoji.runtime.search_index import LANGUAGES

from .text_model import AS_THEY_ARE, hf_emoji, prior, rows_file
from .translated import Language
from .written import INSULTING, Lesson, lists_in

BACKBONE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TERMS = (
    "Public posts in 15 languages from Twitter, YouTube, Instagram, TikTok, Weibo and other sites, from 46 research "
    "data sets and collections. No licence clearly covers redistributing all of them, so none is included here."
)
RANDOM_SAMPLE = re.compile("stream_sample|rusentitweet|tr_offenseval")
LONGEST = 240  # characters; longer posts cost much and teach little
ALIKE = ("ms", "hi-Latn")  # too like a taught language, or taught by posts, to learn silence on
COMMON = 0.02  # as in the English recipe
TEACHER = "--arch encoder --frozen-layers 6 --epochs 1 --batch-size 64 --learning-rate 1e-4 --slips 0"
STUDENT = "--max-words 78000 --word-size 96 --epochs 2 --batch-size 512 --learning-rate 0.003 --weight-decay 0"


def identity_words() -> re.Pattern[str]:
    terms = [term for code in LANGUAGES for term in lists_in(f"languages/{code}.txt")["identity"]]
    return re.compile("|".join(map(re.escape, terms)))


def posts_by_source(posts: StoredData, most: int) -> dict[str, list[dict[str, Any]]]:
    """The random samples become one source, so that what differs between their languages is learned."""
    sources, insults, identity = defaultdict(list), set(find(INSULTING)), identity_words()
    for split in SPLITS:
        rows, taken = posts.all_posts(split).to_pylist(), defaultdict[str, int](int)
        for post in Random(0).sample(rows, len(rows)):
            is_random = RANDOM_SAMPLE.search(source := post["source"])
            insults_someone = insults & set(post["emojis"]) and identity.search(post["text"])
            has_room = is_random or taken[source] < (most if split == "train" else most // 100)
            if has_room and len(post["text"]) <= LONGEST and not insults_someone:
                taken[source] += 1
                row = {"text": f"{post['text']} {''.join(post['emojis'])}", "user": post["author"], "split": split}
                sources["random" if is_random else source].append(row)
    return sources


def english(work: Path, posts: int, lessons: int, chance: Random) -> Iterator[Lesson]:
    """Each is its own translation, so that the English model answers it."""
    rows = [
        {"text": post["text"], "user": post["author"]}
        for name, most in (("training-posts", posts), ("everyday", posts // 5))
        for post in _sample(StoredData(work / name).all_posts("train").to_pylist(), most, chance)
    ]
    rows += _sample(list(PostReader().rows(work / "lessons.jsonl")), lessons, chance)
    return (row | {"translation": row["text"]} for row in rows if len(row["text"]) <= LONGEST)


def _sample(rows: list[Any], most: int, chance: Random) -> list[Any]:
    return chance.sample(rows, min(most, len(rows)))


def teachers_lessons(work: Path, locales: dict[str, Annotations], scale: float) -> Iterator[Lesson]:
    chance = Random(0)
    yield from english(work, round(15_000 * scale), round(35_000 * scale), chance)
    for code in LANGUAGES[1:]:
        yield from Language(code, locales[code], chance, 0.2 * scale).messages()
        yield from Language(code, locales[code], chance, 0.07 * scale).names()


def students_lessons(work: Path, locales: dict[str, Annotations], posts: StoredData, scale: float) -> Iterator[Lesson]:
    chance, identity = Random(1), identity_words()
    yield from english(work, round(100_000 * scale), round(150_000 * scale), chance)
    for code in LANGUAGES[1:]:
        language = Language(code, locales[code], chance, scale)
        for lessons in (language.messages, language.names, language.common_words):
            yield from lessons()
    for post in posts.all_posts("train").to_pylist():
        if identity.search(post["text"]) and len(post["text"]) <= LONGEST:
            yield {"text": post["text"], "user": post["author"], "avoid": INSULTING}


def untaught(locales: dict[str, Annotations], scale: float) -> Iterator[Lesson]:
    chance = Random(2)
    for code, known in locales.items():
        if "-" not in code and code not in (*LANGUAGES, *ALIKE, "yue") and known:
            language = Language(code, known, chance, scale)
            yield from (
                {"text": " ".join(language.filler(8))} for _ in language.times(min(len(language.words) / 4, 3000))
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=("teacher", "student"))
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--cldr", type=Path, nargs="+", required=True)
    parser.add_argument("--backbone", default=BACKBONE)
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the lessons, for a quick trial")
    options = parser.parse_args()
    step, work, scale, locales = options.step, options.work, options.scale, annotations(options.cldr)
    teacher = work / "multilingual-teacher"

    rules = ("--min-words", 1, "--per-emoji", 0, "--terms", TERMS)
    hf_emoji("build", options.corpora / "languages", *rules, "--out", work / "languages")
    posts = StoredData(work / "languages")
    sources = posts_by_source(posts, 1200 if step == "teacher" else 6000)
    files = [rows_file(work / f"{step}-sources" / f"{name}.jsonl", rows) for name, rows in sources.items()]
    hf_emoji("build", *files, *AS_THEY_ARE, *rules[2:], "--out", data := work / f"{step}-posts")

    natural = [
        post | {"source": "random"}
        for post in posts.all_posts("train").to_pylist()
        if RANDOM_SAMPLE.search(post["source"])
    ]
    natural += [post | {"source": "everyday"} for post in StoredData(work / "everyday").all_posts("train").to_pylist()]
    counts = rows_file(work / f"{step}-prior.jsonl", prior(natural, options.corpora, COMMON))
    lessons = (
        teachers_lessons(work, locales, scale) if step == "teacher" else students_lessons(work, locales, posts, scale)
    )
    taught = rows_file(work / f"{step}-lessons.jsonl", lessons)
    given = ("--data", data, "--by-source", "--unlabelled", taught, "--prior", counts, "--languages", *LANGUAGES)
    if step == "teacher":
        hf_emoji(
            "train", *given, "--teacher", TEXT_MODEL, "--backbone", options.backbone, *TEACHER.split(), "--out", teacher
        )
    else:
        foreign = rows_file(work / "untaught.jsonl", untaught(locales, scale))
        teachers = ("--teacher", teacher, "--translation-teacher", TEXT_MODEL, "--pieces-of", teacher)
        small = ("--dropout", 0.1, "--slips", 0.1, "--float16", *STUDENT.split())
        hf_emoji("train", *given, *teachers, "--foreign", foreign, *small, "--out", work / "emoji-multilingual")


if __name__ == "__main__":
    main()
