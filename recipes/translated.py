"""Lessons in other languages: CLDR's names, English lessons word for word, and model-written messages."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from random import Random
from typing import Any

from dataset_scripts.emoji_words import Annotations
from hf_emoji.emojis import fold, is_flag, table
from hf_emoji.text import cleaned, tidy, tokens

from .naming import name_of
from .written import INSULTING, MERRY, SAD, THINGS, Lesson, lists_in

UNKIND = INSULTING + SAD + "😂🤣"  # beside a plain word on who someone is
UNSPACED = ("ja", "th", "zh")
# Each kind of message in sentences/languages: how many lessons of each, what to suggest, and what to avoid.
KINDS = {"death": (40, "😢", MERRY), "sad": (25, "", MERRY), "glad": (25, "", SAD), "everyday": (12, "", "")}
PER_THING, PER_FLAG, PER_KEYWORD = 8, 3, 1  # lessons; other emojis get one
AROUND = (0, 0, 1, 2, 3, 5)  # other words, on each side
WORD_FOR_WORD, MOST_MISSING = 12_000, 0.15  # tries, and the share of a lesson's words that may lack a translation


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
    def __init__(self, entry: dict[str, Any], annotations: Annotations, chance: Random) -> None:
        """`entry` is one of the dictionary's."""
        self.code, self.annotations, self.chance = entry["language"], annotations, chance
        self.space, self.translations = "" if self.code in UNSPACED else " ", entry.get("translations", {})
        self.words, uses = list(entry["uses"]), list(entry["uses"].values())
        self.natural = list(accumulate(uses))
        self.flatter = list(accumulate(share**0.6 * (rank < 15_000) for rank, share in enumerate(uses)))

    def filler(self, count: int, weights: list[float] | None = None) -> list[str]:
        """Words in no order that makes sense, and by default as often as people use them."""
        return self.chance.choices(self.words, cum_weights=weights or self.natural, k=count)

    def among_words(self, text: str) -> str:
        """Rarer words come more often than in life, or their pieces would be met only inside names."""
        before, after = (self.filler(self.chance.choice(AROUND), self.flatter) for _ in range(2))
        return self.space.join([*before, *self.filler(self.chance.randrange(2)), text, *after])

    def translated(self, english: Sequence[str]) -> list[str] | None:
        """Word for word, unless the dictionary lacks too many of the words."""
        typed, missing = list[str](), 0
        for token in english:
            if choices := self.translations.get(token):
                typed += self.chance.choices(*zip(*choices, strict=True))
            elif token[0].isalpha():
                missing += 1
                typed += self.filler(1)
            else:
                typed.append(token)
        return typed if missing <= MOST_MISSING * len(english) else None

    def sentence(self, words: Sequence[str]) -> str:
        return re.sub(r" (?=[,.!?])", "", self.space.join(words))

    def times(self, count: float) -> range:
        return range(int(count + self.chance.random()))

    def messages(self, scale: float) -> Iterator[Lesson]:
        ours, english = lists_in(f"languages/{self.code}.txt"), lists_in("languages/en.txt")
        for kind, (count, suggest, avoid) in KINDS.items():
            for text, translation in zip(ours[kind], english[kind], strict=True):
                for number in self.times(count * scale):
                    typed = self.among_words(text) if number % 3 else text + self.chance.choice(("", "", ".", "!"))
                    yield {"text": typed, "translation": translation, "suggest": suggest, "avoid": avoid}
        for group in ours["identity"]:
            for _ in self.times(30 * scale):
                text = self.among_words(self.chance.choice(ours["frames"]).format(x=group))
                yield {"text": text, "translation": "these people", "avoid": UNKIND}

    def names(self, scale: float) -> Iterator[Lesson]:
        frames, terms = lists_in(f"languages/{self.code}.txt")["frames"], []
        for emoji, (name, _) in self.annotations.items():
            if fold(emoji) == emoji and emoji != "🖕":
                count = PER_THING if emoji in THINGS else PER_FLAG if is_flag(emoji) else 1
                terms.append((re.split("[:：]", name)[-1 if is_flag(emoji) else 0].strip(), emoji, count))
        common = set(self.words[:2000])  # such a keyword mostly means something else
        for keyword, emoji in telling_keywords(self.annotations):
            if not is_held_out(keyword) and tidy(keyword) not in common and len(keyword) > 1:
                terms.append((keyword, emoji, PER_KEYWORD))
        for term, emoji, count in terms:
            name = name_of(table()[emoji])
            for number in self.times(count * scale):
                framed = self.chance.choice(frames).format(x=term) if self.chance.random() < 0.4 else term
                yield {"text": self.among_words(framed) if number else term, "translation": name, "suggest": emoji}

    def word_for_word(self, lessons: Sequence[Lesson], scale: float) -> Iterator[Lesson]:
        for _ in self.times(WORD_FOR_WORD * scale):
            lesson = self.chance.choice(lessons)
            if words := self.translated(tokens(cleaned(lesson["text"]))):
                yield {"text": self.sentence(words), "translation": lesson["text"], "avoid": lesson.get("avoid", "")}
