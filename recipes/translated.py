"""Lessons in other languages: CLDR's names, wordfreq's common words, and model-written messages."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from random import Random

import wordfreq

from dataset_scripts.emoji_words import Annotations
from hf_emoji.emojis import fold, table
from hf_emoji.text import tidy, words

from .naming import name_of
from .written import INSULTING, MERRY, SAD, THINGS, Lesson, lists_in

UNSPACED = ("ja", "th", "zh")
LISTED_WORDS, SINGLE_WORDS = 3200, 1200
# Each kind of message in sentences/languages: how many lessons of each, what to suggest, and what to avoid.
KINDS = {"death": (40, "😢", MERRY), "sad": (25, "", MERRY), "glad": (25, "", SAD), "everyday": (12, "", "")}
PER_THING, PER_FLAG, PER_KEYWORD = 6, 3, 2  # lessons; other emojis get one


def is_held_out(keyword: str) -> bool:
    """A tenth of the keywords is kept for measuring."""
    return zlib.crc32(tidy(keyword).encode()) % 10 == 0


def telling_keywords(annotations: Annotations) -> Iterator[tuple[str, str]]:
    """Each keyword that only one emoji has, if that is a thing, with the emoji."""
    carriers = Counter(keyword for _, keywords in annotations.values() for keyword in keywords)
    for emoji, (name, keywords) in annotations.items():
        if emoji in THINGS:
            yield from ((each, emoji) for each in keywords if carriers[each] == 1 and tidy(each) not in tidy(name))


class Language:
    def __init__(self, code: str, annotations: Annotations, chance: Random, scale: float = 1.0) -> None:
        self.code, self.annotations, self.chance, self.scale = code, annotations, chance, scale
        self.space = "" if code in UNSPACED else " "
        if code in wordfreq.available_languages("small"):
            # It folds case, which costs Greek its final sigma.
            uses = {
                re.sub("σ$", "ς", word): share for word, share in wordfreq.get_frequency_dict(code, "small").items()
            }
        else:
            keywords = (
                each for emoji, (_, keywords) in annotations.items() if emoji not in THINGS for each in keywords
            )
            uses = dict(Counter(word for keyword in keywords for word in keyword.split()))
        self.words = [word for word in sorted(uses, key=lambda word: -uses[word]) if words(word) and "0" not in word]
        self.weights = list(accumulate(map(uses.__getitem__, self.words)))

    def filler(self, count: int) -> list[str]:
        """Words as often as people use them, in no order that makes sense."""
        return self.chance.choices(self.words, cum_weights=self.weights, k=count)

    def among_words(self, text: str) -> str:
        before, after = (self.filler(self.chance.choice((0, 0, 1, 2, 4))) for _ in range(2))
        return self.space.join([*before, text, *after])

    def times(self, count: float) -> range:
        return range(int(count * self.scale + self.chance.random()))

    def messages(self) -> Iterator[Lesson]:
        ours, english = lists_in(f"languages/{self.code}.txt"), lists_in("languages/en.txt")
        for kind, (count, suggest, avoid) in KINDS.items():
            for text, translation in zip(ours[kind], english[kind], strict=True):
                for number in self.times(count):
                    typed = self.among_words(text) if number % 3 else text + self.chance.choice(("", "", ".", "!"))
                    yield {"text": typed, "translation": translation, "suggest": suggest, "avoid": avoid}
        for group in ours["identity"]:
            for _ in self.times(20):
                text = self.among_words(self.chance.choice(ours["frames"]).format(x=group))
                yield {"text": text, "translation": "these people", "avoid": INSULTING + "😂🤣"}

    def names(self) -> Iterator[Lesson]:
        frames, terms = lists_in(f"languages/{self.code}.txt")["frames"], []
        for emoji, (name, _) in self.annotations.items():
            is_flag = table()[emoji].subcategory.endswith("-flag")
            if fold(emoji) == emoji and emoji != "🖕":
                count = PER_THING if emoji in THINGS else PER_FLAG if is_flag else 1
                terms.append((re.split("[:：]", name)[-1 if is_flag else 0].strip(), emoji, count))
        common = set(self.words[:2000])  # such a keyword mostly means something else
        for keyword, emoji in telling_keywords(self.annotations):
            if not is_held_out(keyword) and tidy(keyword) not in common and len(keyword) > 1:
                terms.append((keyword, emoji, PER_KEYWORD))
        for term, emoji, count in terms:
            for number in self.times(count):
                framed = self.chance.choice(frames).format(x=term) if self.chance.random() < 0.4 else term
                text = self.among_words(framed) if number else term
                yield {"text": text, "translation": name_of(table()[emoji]), "suggest": emoji}

    def common_words(self) -> Iterator[Lesson]:
        """Each comes five times, which is what a piece needs to be kept."""
        yield from ({"text": word} for word in self.words[: len(self.times(SINGLE_WORDS))])
        listed = self.words[: len(self.times(LISTED_WORDS))] * 5
        self.chance.shuffle(listed)
        for start in range(0, len(listed), 4):
            mixed = [*listed[start : start + 4], *self.filler(2)]
            yield {"text": self.space.join(self.chance.sample(mixed, len(mixed)))}
