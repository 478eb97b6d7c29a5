"""Messages that name a thing, from Unicode's names and keywords, so that rare emojis have something to learn from."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from hf_emoji.data.text import tidy, words
from hf_emoji.emojis import table

from .corpus import Corpus, is_nameable
from .tact import BAD_NEWS, IDENTITY

Shares = dict[int, float]  # label id to probability

NAME, PART_OF_NAME, KEYWORD = 8.0, 3.0, 1.0  # how strongly a term points to an emoji
WRITTEN_SHARE = {NAME: 0.4, PART_OF_NAME: 0.3, KEYWORD: 0.2}  # of the target, in a written message
REAL_SHARE = 0.08  # in a real post that plainly names the thing
RARE_TERM = 150  # posts; a rarer word seldom has a second sense
FILLER = re.compile(r"^(flag: |person |people |man |woman )|( face| sign| symbol| button)$")
DETERMINERS = {"a", "an", "the", "my", "our", "his", "her", "your", "some", "new", "this", "little", "two"}
FUNCTION_WORDS = DETERMINERS | {"with", "of", "on", "in", "and", "at", "for", "to", "up", "down", "out", "no", "not", "one", "right", "left", "off"}


def _plural(term: str) -> str:
    if term.endswith(("ing", "s")) and not term.endswith(("ss", "us")):
        return term
    if re.search(r"[^aeiou]y$", term):
        return term[:-1] + "ies"
    return term + ("es" if term.endswith(("s", "x", "ch", "sh", "ato")) else "s")


def _terms_of(emoji: str) -> dict[str, float]:
    known = table()[emoji]
    name = " ".join(words(tidy(FILLER.sub("", known.name))))
    if known.subcategory in ("country-flag", "subdivision-flag"):
        return {name: NAME}
    keywords = [" ".join(words(tidy(keyword))) for keyword in known.keywords]
    if known.category == "Smileys & Emotion":  # the posts teach these well, and their keywords are moods, not things
        return {name: PART_OF_NAME} | {word: KEYWORD for word in keywords if word in name.split()}
    return {word: KEYWORD for word in keywords} | dict.fromkeys(name.split(), PART_OF_NAME) | {name: NAME}


def _frames() -> dict[str, list[str]]:
    """The model-written frames, by the category or sub-category that they suit."""
    frames: dict[str, list[str]] = {}
    for line in (Path(__file__).with_name("sentences") / "frames.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            groups, sentences = line.split(": ", 1)
            for group in groups.split(", "):
                frames.setdefault(group, []).extend(sentences.split(" | "))
    return frames


class Naming:
    def __init__(self, corpus: Corpus, word_counts: Counter[str]) -> None:
        self.corpus, self.counts = corpus, word_counts
        popularity = corpus.natural_shares() ** 0.35
        pointers: dict[str, dict[int, float]] = defaultdict(dict)
        for number, emoji in enumerate(corpus.emojis):
            if is_nameable(emoji) and emoji != "🖕":
                for term, strength in _terms_of(emoji).items():
                    if len(term) > 1 and not term.isdigit() and term not in FUNCTION_WORDS and not BAD_NEWS.search(term):
                        pointers[term][number] = strength
        self.strength: dict[str, float] = {}
        self.shares: dict[str, Shares] = {}
        for term, found in pointers.items():
            strength = max(found.values())
            # A word that many emojis carry, such as "animal" or "black", names none of them.
            if strength == NAME or (sum(each == strength for each in found.values()) <= 6 and not IDENTITY.search(term)):
                weights = Counter({number: each**2 * popularity[number] for number, each in found.items()}).most_common(3)
                self.strength[term] = strength
                self.shares[term] = {number: weight / sum(dict(weights).values()) for number, weight in weights}
        self.forms = {_plural(term): term for term in self.shares} | {term: term for term in self.shares}

    def _emoji(self, term: str) -> str:
        return self.corpus.emojis[next(iter(self.shares[term]))]

    def _uses(self, term: str) -> int:
        return min(self.counts[word] for word in term.split()) // (1 if " " not in term else 10)

    def scaled(self, term: str, share: float) -> Shares:
        return {number: share * part for number, part in self.shares[term].items()}

    def in_real_post(self, post: list[str]) -> Shares:
        """A common word counts only after a determiner in a short post: "a bear", not "can't bear"."""
        for place, word in enumerate(post):
            term = self.forms.get(" ".join(post[place : place + 2])) or self.forms.get(word)
            if term and self.strength[term] == NAME:
                after_determiner = len(post) <= 12 and place > 0 and post[place - 1] in DETERMINERS
                if after_determiner or self._uses(term) < RARE_TERM:
                    return self.scaled(term, REAL_SHARE)
        return {}

    def _real_frames(self, posts: list[list[str]]) -> dict[str, list[str]]:
        """Real posts that name one of their own emojis, with a gap for the name, by category."""
        frames, taken = defaultdict(list), Counter[str]()
        for text, post, used in zip(self.corpus.texts, posts, self.corpus.used, strict=True):
            if 2 <= len(post) <= 14 and "{" not in text and "}" not in text:
                for word in post:
                    term = self.forms.get(word)
                    if term and self.strength[term] > KEYWORD and (emoji := self._emoji(term)) in used and taken[emoji] < 60:
                        taken[emoji] += 1
                        frames[table()[emoji].category].append(re.sub(rf"\b{re.escape(word)}\b", "{x}" if word == term else "{xs}", text))
                        break
        return frames

    def messages(self, posts: list[list[str]], scale: float = 1.0) -> Iterator[tuple[str, Shares]]:
        chance, written, real = random.Random(0), _frames(), self._real_frames(posts)
        for term, strength in self.strength.items():
            known, uses = table()[self._emoji(term)], self._uses(term)
            # A name must hold its own against the real posts that use the word. A keyword yields to them.
            count = {NAME: 130 + min(uses // 3, 500), PART_OF_NAME: 70 + min(uses // 4, 200) * (uses < 4000), KEYWORD: 50}[strength]
            if strength != NAME and uses > 6000:
                continue
            fitting = written.get(known.subcategory) or written.get(known.category) or written["any"]
            for _ in range(round(count * scale)):
                frame = chance.choice(chance.choice([written["any"], fitting, real.get(known.category) or fitting]))
                text = frame.format(x=term, xs=_plural(term), a=("an " if term[0] in "aeiou" else "a ") + term)
                text = " ".join([chance.choice(written["before"]) * (chance.random() < 0.25), text, chance.choice(written["after"]) * (chance.random() < 0.35)])
                yield text.strip(), self.scaled(term, WRITTEN_SHARE[strength])
