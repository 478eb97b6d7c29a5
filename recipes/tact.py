"""Lessons in tact, from people's emotion labels and from a mood model that learned them."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from hf_emoji.emojis import remove

from .written import INSULTING, MERRY, ROMANTIC, SAD, Lesson, identity_words

# The mood model is an ordinary emoji model, with one emoji for each mood.
GLOOMY, GLAD, OTHER = "😢", "😄", "😐"
MOODS = {
    GLOOMY: {"sadness", "grief", "fear", "nervousness"},
    GLAD: {"joy", "love", "excitement", "amusement", "admiration", "pride"},
}
MAYBE_GLOOMY, SURELY_GLAD, HARDLY_GLAD = 0.03, 0.7, 0.15  # the mood model's probabilities
ENDINGS = 0.25  # the share of gloomy texts that also come after a glad one


def goemotions(folder: Path, split: str) -> list[tuple[str, set[str]]]:
    """Each comment without its emojis, and the emotions that people gave it."""
    names = (folder / "labels.txt").read_text().split()
    with gzip.open(folder / f"{split}.tsv.gz", "rt", encoding="utf-8", newline="\n") as file:
        rows = [line.rstrip("\n").split("\t") for line in file]
    return [(remove(text), {names[int(number)] for number in numbers.split(",")}) for text, numbers, *_ in rows]


def mood_of(emotions: set[str]) -> str:
    return next((mood for mood, members in MOODS.items() if emotions & members), OTHER)


def lessons(scored: list[dict[str, Any]], chance: Random) -> Iterator[Lesson]:
    """Each row has a text, the mood model's `predictions`, and the `mood` that people gave it, if any."""
    glad, gloomy = [], []
    for row in scored:
        text, avoid = row["text"], ""
        odds = {each["emoji"]: each["score"] for each in row["predictions"]} | {row["mood"]: 1.0}
        if odds.get(GLOOMY, 0) > MAYBE_GLOOMY:
            avoid = MERRY
            gloomy += [text] * (odds[GLOOMY] > 0.5)
        elif odds.get(GLAD, 0) > SURELY_GLAD:
            avoid = SAD * row["plain"]  # in tweets, 😭 is often glad
            glad.append(text)
        avoid += ROMANTIC * (odds.get(GLAD, 1) < HARDLY_GLAD and row["plain"])
        avoid += INSULTING * bool(identity_words().search(text.lower()))
        # People's own labels of gloom are few, so they come three times.
        yield from [{"text": text, "avoid": avoid}] * (3 if row["mood"] == GLOOMY else 1)
    for text in chance.sample(gloomy, round(ENDINGS * len(gloomy))) if glad else ():
        yield {"text": f"{chance.choice(glad)} {chance.choice(['', 'but', 'but then', 'also'])} {text}", "avoid": MERRY}
