"""Make a model for 27 languages in two steps, from the shipped English model and in the work folder of its recipe.

npm pack cldr-annotations-full@49.0.0 cldr-annotations-derived-full@49.0.0
python -m recipes.multilingual teacher CORPORA --work runs/shipped --cldr cldr-annotations-*.tgz
python -m recipes.multilingual student CORPORA --work runs/shipped --cldr cldr-annotations-*.tgz

Like that recipe, either step can be run again after a crash.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from dataset_scripts.emoji_words import Annotations, annotations
from hf_emoji.checkpoints import TEXT_MODEL
from hf_emoji.data.stored import SPLITS, StoredData
from hf_emoji.files.reader import PostReader
from hf_emoji.runtime.search_index import LANGUAGES

from .dictionary import entries, word_uses
from .text_model import AS_THEY_ARE, as_row, hf_emoji, insults_someone, prior, rows_file
from .translated import UNKIND, Language
from .written import INSULTING, MERRY, SAD, Lesson, filled, lists_in

BACKBONE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TERMS = (
    "Public posts in 15 languages from Twitter, YouTube, Instagram, TikTok, Weibo and other sites, from 46 research "
    "data sets and collections. No licence clearly covers redistributing all of them, so none is included here."
)
RANDOM_SAMPLE = re.compile("stream_sample|rusentitweet|tr_offenseval")
LONGEST, LONGEST_TRANSLATED = 240, 110  # characters; longer posts cost much and teach little
ALIKE = ("ms", "yue")  # too like a taught language to learn silence on
COMMON = 0.02  # see `prior`. The English model's is lower, but here the common emojis are often the best guess
type Post = dict[str, Any]
TEACHER = "--arch encoder --frozen-layers 6 --epochs 1 --batch-size 64 --learning-rate 1e-4 --slips 0"
STUDENT = "--max-words 93000 --word-size 96 --epochs 2 --batch-size 512 --learning-rate 0.003 --weight-decay 0"


def identity_words() -> re.Pattern[str]:
    terms = [term for code in LANGUAGES for term in lists_in(f"languages/{code}.txt")["identity"]]
    return re.compile("|".join(map(re.escape, terms)))


def capped_sources(posts: StoredData, most: int) -> dict[str, list[dict[str, Any]]]:
    """The random samples become one source, so that what differs between their languages is learned."""
    sources, identity = defaultdict(list), identity_words()
    for split in SPLITS:
        rows, taken = posts.all_posts(split).to_pylist(), defaultdict[str, int](int)
        for post in Random(0).sample(rows, len(rows)):
            is_random = RANDOM_SAMPLE.search(source := post["source"])
            has_room = is_random or taken[source] < (most if split == "train" else most // 100)
            if has_room and len(post["text"]) <= LONGEST and not insults_someone(post, identity):
                taken[source] += 1
                sources["random" if is_random else source].append(as_row(post, split))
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


def teachers_lessons(work: Path, languages: list[Language], scale: float) -> Iterator[Lesson]:
    yield from english(work, round(15_000 * scale), round(35_000 * scale), Random(0))
    for language in languages:
        yield from language.messages(0.2 * scale)
        yield from language.names(0.07 * scale)


def names_a_thing(lesson: Lesson) -> bool:
    return bool(lesson.get("suggest")) and not lesson.get("avoid")


def students_lessons(work: Path, languages: list[Language], posts: list[Post], scale: float) -> Iterator[Lesson]:
    chance, identity = Random(1), identity_words()
    everyday = StoredData(work / "everyday").all_posts("train")["text"].to_pylist()
    lessons = list(english(work, round(40_000 * scale), round(110_000 * scale), chance))
    lessons += [{"text": text, "translation": text} for text in _sample(everyday * 3, round(60_000 * scale), chance)]
    # The English model's answers are tactful already. Only a rough translation needs telling what to avoid.
    yield from (each | {"avoid": INSULTING * (INSULTING in each.get("avoid", ""))} for each in lessons)
    # A dictionary is often wrong about things. Mood is what it carries over best, and what few posts cannot teach.
    plain = [each for each in lessons if len(each["text"]) <= LONGEST_TRANSLATED and not names_a_thing(each)]
    short = plain + [each for each in plain if any(mood in each.get("avoid", "") for mood in (MERRY, SAD))]
    # Plain news of a death, and plain words on who someone is, matter too much to be left to a sample.
    delicate = [
        {"text": filled(f"<{kind}>", chance), "avoid": avoid}
        for kind, avoid in (("bad news", MERRY), ("hardship", MERRY), ("good news", SAD), *[("neutral", UNKIND)] * 2)
        for _ in range(max(1, round(2000 * scale)))
    ]
    for language in languages:
        yield from language.word_for_word(delicate, 0.3 * scale)
        yield from language.messages(scale)
        yield from language.names(scale)
        yield from language.word_for_word(short, scale)
    for post in posts:
        if identity.search(post["text"]) and len(post["text"]) <= LONGEST:
            yield {"text": post["text"], "user": post["author"], "avoid": INSULTING}


def untaught(locales: dict[str, Annotations], scale: float) -> Iterator[Lesson]:
    chance = Random(2)
    for code, known in locales.items():
        if "-" not in code and code not in (*LANGUAGES, *ALIKE) and (uses := word_uses(code, known)):
            language = Language({"language": code, "uses": uses}, known, chance)
            for _ in language.times(min(len(uses), 6000) * scale):
                yield {"text": " ".join(language.filler(chance.randint(3, 12)))}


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
    sources = capped_sources(posts, 1200 if step == "teacher" else 6000)
    files = [rows_file(work / f"{step}-sources" / f"{name}.jsonl", rows) for name, rows in sources.items()]
    hf_emoji("build", *files, *AS_THEY_ARE, *rules[2:], "--out", data := work / f"{step}-posts")

    training = posts.all_posts("train").to_pylist()
    natural = [post | {"source": "random"} for post in training if RANDOM_SAMPLE.search(post["source"])]
    natural += [post | {"source": "everyday"} for post in StoredData(work / "everyday").all_posts("train").to_pylist()]
    counts = rows_file(work / f"{step}-prior.jsonl", prior(natural, options.corpora, COMMON))
    ours = {code: locales[code] for code in LANGUAGES}
    dictionary = rows_file(work / "dictionary.jsonl", entries(options.backbone, ours, scale))
    with dictionary.open() as lines:
        languages = [Language(entry, ours[entry["language"]], Random(3)) for entry in map(json.loads, lines)]
    lessons = (
        teachers_lessons(work, languages, scale)
        if step == "teacher"
        else students_lessons(work, languages, training, scale)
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
        small = ("--dropout", 0.1, "--slips", 0.1, "--tactful", "--float16", *STUDENT.split())
        hf_emoji("train", *given, *teachers, "--foreign", foreign, *small, "--out", work / "emoji-multilingual")


if __name__ == "__main__":
    main()
