"""Lessons in other languages: CLDR's names, English lessons word for word, and model-written messages."""

import re
import textwrap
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
LONGEST_AROUND = 10  # words of a sentence that a name is put into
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
    def __init__(
        self, entry: dict[str, Any], annotations: Annotations, chance: Random, posts: Sequence[str] = ()
    ) -> None:
        """`entry` is one of the dictionary's, and `posts` are people's texts in this language."""
        self.code, self.annotations, self.chance, self.posts = entry["language"], annotations, chance, posts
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

    def excerpt(self, text: str, most: int) -> list[str]:
        """A run of up to so many words. Where no spaces part them, a word is taken to be a few characters."""
        words = text.split() if self.space else textwrap.wrap(text, 5 if self.code == "th" else 2)
        size = self.chance.randint(3, most)
        start = self.chance.randint(0, max(0, len(words) - size))
        return words[start : start + size]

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

    def in_a_sentence(self, term: str, name: str, messages: Sequence[str]) -> Lesson:
        """A term inside a real post or a translated message.

        A model that meets names only among random words learns to overlook them in any text that makes sense.
        """
        english = tokens(cleaned(self.chance.choice(messages)))[:LONGEST_AROUND]
        if self.posts and self.chance.random() < 0.5:
            words, english = self.excerpt(self.chance.choice(self.posts), LONGEST_AROUND), []
        elif not (words := self.translated(english) or []):
            words, english = self.filler(len(english)), []
        at = self.chance.randint(0, len(words))
        return {
            "text": self.sentence([*words[:at], term, *words[at:]]),
            "translation": " ".join([*english[:at], name, *english[at:]]),
        }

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

    def names(self, scale: float, messages: Sequence[str] = ()) -> Iterator[Lesson]:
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
                if number % 3 and messages:
                    yield self.in_a_sentence(term, name, messages) | {"suggest": emoji}
                else:
                    framed = self.chance.choice(frames).format(x=term) if self.chance.random() < 0.4 else term
                    yield {"text": self.among_words(framed) if number else term, "translation": name, "suggest": emoji}

    def word_for_word(self, lessons: Sequence[Lesson], scale: float) -> Iterator[Lesson]:
        for _ in self.times(WORD_FOR_WORD * scale):
            lesson = self.chance.choice(lessons)
            if words := self.translated(tokens(cleaned(lesson["text"]))):
                yield {"text": self.sentence(words), "translation": lesson["text"], "avoid": lesson.get("avoid", "")}
