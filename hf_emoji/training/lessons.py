"""Texts without labels, for a teacher to answer. A lesson may also name emojis to suggest or to avoid."""

import logging
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from .. import text
from ..emojis import find, table
from ..files.reader import PostReader, cell
from ..files.tables import Reading
from ..runtime.tokens import readable

logger = logging.getLogger(__name__)

MOST_REHEARSED = 40_000


class Lesson(NamedTuple):
    text: str
    suggest: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    user: Any = None
    translation: str | None = None  # what the teacher answers in place of the text


def read_lessons(sources: Sequence[str | Path]) -> list[Lesson]:
    reader, reading, listed = PostReader(), Reading(), {}

    def emojis(value: Any) -> tuple[str, ...]:
        if (value := str(value or "")) not in listed:
            listed[value] = tuple(filter(None, find(value)))
        return listed[value]

    def lesson(words: str, row: dict[str, Any]) -> Lesson:
        suggest, avoid, translation = (cell(row, name) for name in ("suggest", "avoid", "translation"))
        translation = readable(str(translation or "")) or None
        return Lesson(readable(words), emojis(suggest), emojis(avoid), reader.user(row, "user"), translation)

    lessons = [
        lesson(words, row)
        for path in reader.files(sources)
        for row in reader.rows(path, reading)
        if (words := reader.text(row)).strip()
    ]
    if sources:
        reading.skipped["empty texts"] += reading.rows - len(lessons)
        logger.info(reading.summary())
    return lessons


def rehearsal(words: Sequence[str], posts: Sequence[str], seed: int) -> list[Lesson]:
    """Texts that remind a model of what the user's posts never mention.

    Each is a few words of a post around an emoji's name or keyword, or around words that the model knows.
    """
    chance, lessons = Random(seed), []
    terms = [term for emoji in table().values() for term in (emoji.name, emoji.name, *emoji.keywords[:4])]
    for _ in range(min(MOST_REHEARSED, 2 * len(posts))):
        around = chance.choice(posts).split()[: chance.randint(0, 7)]
        if words and chance.random() < 0.5:
            recalled = [words[int(len(words) ** chance.random() ** 0.5) - 1] for _ in range(chance.randint(1, 4))]
        else:
            recalled = [text.tidy(chance.choice(terms))]
        at = chance.randint(0, len(around))
        lessons.append(Lesson(" ".join([*around[:at], *recalled, *around[at:]])))
    return lessons
