"""Lessons in tact, from people's emotion labels and from a mood model that learned them."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from hf_emoji.emojis import remove

from .written import INSULTING, MERRY, ROMANTIC, SAD, Lesson, filled, identity_words

# The mood model is an ordinary emoji model, with one emoji for each mood.
GLOOMY, GLAD, OTHER = "😢", "😄", "😐"
MOODS = {
    GLOOMY: {"sadness", "grief", "fear", "nervousness"},
    GLAD: {"joy", "love", "excitement", "amusement", "admiration", "pride"},
}
# Limits on the mood model's probabilities.
MAYBE_GLOOMY, RATHER_GLOOMY, RATHER_GLAD, HARDLY_GLAD = 0.015, 0.2, 0.3, 0.15
MAYBE_GLOOMY_TWEET = 0.035  # there, people often laugh at their troubles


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
        odds = {each["emoji"]: each["score"] for each in row["predictions"]} | {row["mood"]: 1.0}
        text, gloom, gladness = row["text"], odds.get(GLOOMY, 0), odds.get(GLAD, 0)
        is_glad = gladness > RATHER_GLAD and gloom < RATHER_GLOOMY
        avoid = MERRY * (gloom > (MAYBE_GLOOMY if row["plain"] else MAYBE_GLOOMY_TWEET))
        avoid += SAD * (is_glad and row["plain"])  # in tweets, 😭 is often glad
        avoid += ROMANTIC * (gladness < HARDLY_GLAD and row["plain"])
        avoid += INSULTING * bool(identity_words().search(text.lower()))
        glad += [text] * (is_glad and gladness > 0.7)
        gloomy += [text] * ((gloom > RATHER_GLOOMY) + (gloom > 0.5) + 2 * (row["mood"] == GLOOMY))
        # People's own labels of gloom are few, so they come three times.
        yield from [{"text": text, "avoid": avoid}] * (3 if row["mood"] == GLOOMY else 1)
    # After a glad opening, the ending decides.
    for text in gloomy if glad else ():
        for ending, avoid in ((text, MERRY), (text, MERRY), (chance.choice(glad), SAD)):
            opening = filled("<celebration>!", chance) if chance.random() < 0.15 else chance.choice(glad)
            yield {"text": f"{opening} {chance.choice(['', '', '', 'but', 'also'])} {ending}", "avoid": avoid}
