"""Messages that name a thing, from Unicode's names and keywords, so that rare emojis have something to learn from."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from hf_emoji.emojis import Emoji, table
from hf_emoji.text import tidy, tokens, words

from .corpus import Corpus, is_nameable
from .tact import BAD_NEWS, IDENTITY

Shares = dict[int, float]  # label id to probability

NAME, PART_OF_NAME, KEYWORD = 20.0, 1.3, 1.0  # how strongly a term points to an emoji
WRITTEN_SHARE, REAL_SHARE = 0.22, 0.09  # of the target: enough for the top five, but not to push out the usual answer
NAMED = 3  # emojis that one lesson can name
RARE_TERM = 120  # posts; a rarer word seldom has a second sense
THINGS = ("Animals & Nature", "Food & Drink", "Travel & Places", "Objects")
VERB_CUES = {
    "i",
    "we",
    "you",
    "they",
    "will",
    "would",
    "can",
    "can't",
    "cannot",
    "don't",
    "didn't",
    "doesn't",
    "won't",
    "i'll",
    "let's",
    "please",
    "gonna",
}
FEELINGS = ("Smileys & Emotion", "Symbols")  # the posts teach these, and their keywords are moods, not things
FILLER = re.compile(r"^(flag: |person |people |man |woman )|( face| sign| symbol| button)$")
DETERMINERS = {"a", "an", "the", "my", "our", "his", "her", "your", "some", "new", "this", "little", "two"}
FUNCTION_WORDS = DETERMINERS | {
    "with",
    "of",
    "on",
    "in",
    "and",
    "at",
    "for",
    "to",
    "up",
    "down",
    "out",
    "no",
    "not",
    "one",
    "right",
    "left",
    "off",
}


def _plural(term: str) -> str:
    if term.endswith(("ing", "s")) and not term.endswith(("ss", "us")):
        return term
    if term.endswith(("lf", "af", "ife", "arf")):
        return term[: term.rindex("f")] + "ves"
    if re.search(r"[^aeiou]y$", term):
        return term[:-1] + "ies"
    return term + ("es" if term.endswith(("s", "x", "ch", "sh", "ato")) else "s")


def _terms_of(emoji: str) -> dict[str, float]:
    known = table()[emoji]
    name = " ".join(words(tidy(FILLER.sub("", known.name))))
    if known.subcategory in ("country-flag", "subdivision-flag"):
        return {name: NAME}
    keywords = [" ".join(words(tidy(keyword))) for keyword in known.keywords]
    if known.subcategory.startswith(("face", "heart", "emotion", "cat-face")) and known.subcategory != "face-costume":
        return {name: PART_OF_NAME}
    return dict.fromkeys(keywords, KEYWORD) | dict.fromkeys(name.split(), PART_OF_NAME) | {name: NAME}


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
    """Which words name things is read from the posts: how they are used, and which emojis come with them."""

    def __init__(self, corpus: Corpus, posts: list[list[str]]) -> None:
        self.corpus, self.posts = corpus, posts
        pointers: dict[str, dict[int, float]] = defaultdict(dict)
        for number, emoji in enumerate(corpus.emojis):
            if is_nameable(emoji) and emoji != "🖕":
                for term, strength in _terms_of(emoji).items():
                    if (
                        len(term) > 1
                        and not term.isdigit()
                        and term not in FUNCTION_WORDS
                        and not BAD_NEWS.search(term)
                    ):
                        pointers[term][number] = strength
        for name in [term for term, found in pointers.items() if NAME in found.values()]:
            if NAME not in pointers.get(plural := _plural(name), {}).values():  # "eggs" is 🥚's before it is the nest's
                pointers.pop(plural, None)
        self.forms = {_plural(term): term for term in pointers} | {term: term for term in pointers}
        self.uses, self.as_verb, self.as_noun = Counter[str](), Counter[str](), Counter[str]()
        together = Counter[tuple[str, int]]()
        for post, used in zip(posts, corpus.used, strict=True):
            for place, term in self._mentions(post):
                self.uses[term] += 1
                self.as_verb[term] += place > 0 and post[place - 1] in VERB_CUES
                self.as_noun[term] += _follows_determiner(post, place)
                together.update(
                    (term, number) for emoji in used if (number := corpus.ids.get(emoji, -1)) in pointers[term]
                )

        popularity, overall = corpus.natural_shares() ** 0.35, corpus.examples(corpus.used)[1].counts() / len(posts)
        self.shares: dict[str, Shares] = {}
        self.is_name: dict[str, bool] = {}
        for term, found in pointers.items():
            # Meetings that chance would explain are no evidence.
            hits = {
                number: count * (count > 15 * overall[number] * self.uses[term])
                for number in found
                for count in [together[term, number]]
            }
            weights = Counter(
                {number: each * popularity[number] * (1 + hits[number]) for number, each in found.items()}
            )
            best, weight = weights.most_common(1)[0]
            if self._names_a_thing(term, found, best, hits[best]):
                close = {number: each for number, each in weights.most_common(2) if each > weight / 2}
                self.shares[term] = {number: each / sum(close.values()) for number, each in close.items()}
                self.is_name[term] = max(found.values()) > KEYWORD
        self.forms = {form: term for form, term in self.forms.items() if term in self.shares}

    def _names_a_thing(self, term: str, found: dict[int, float], best: int, hits: int) -> bool:
        """The commoner a word, the more evidence it needs: "giraffe" none, "way" more than 🌌 can give."""
        known, uses, strength = table()[self.corpus.emojis[best]], self.uses[term], max(found.values())
        if strength == NAME:
            return uses < 1500 or hits > 0.012 * uses or known.category in THINGS
        if IDENTITY.search(term) or (known.category in FEELINGS and strength == KEYWORD):
            return False
        # A word that many emojis carry, such as "animal" or "black", names none of them.
        specific = sum(each == strength for each in found.values()) <= 6
        nounlike = strength > KEYWORD and uses < 700 and self.as_noun[term] > 0.25 * uses and known.name.endswith(term)
        if strength > KEYWORD and known.category in THINGS and self.as_noun[term] > 0.4 * uses:
            return hits >= 8 or (specific and (uses < RARE_TERM or nounlike))
        proven = hits >= max(3, uses * (0.012 if strength > KEYWORD or uses < 700 else 0.04)) and (
            strength > KEYWORD or uses < 4000
        )
        return proven or (specific and (uses < RARE_TERM or nounlike))

    def _mentions(self, post: list[str]) -> Iterator[tuple[int, str]]:
        place = 0
        while place < len(post):
            pair = self.forms.get(f"{post[place]} {post[place + 1]}") if place + 1 < len(post) else None
            if term := pair or self.forms.get(post[place]):
                yield place, term
            place += 2 if pair else 1

    def _known(self, term: str) -> Emoji:
        return table()[self.corpus.emojis[next(iter(self.shares[term]))]]

    def _is_also_a_verb(self, term: str) -> bool:
        return self.as_verb[term] > max(3, 0.03 * self.uses[term]) and "flag" not in self._known(term).subcategory

    def named_in(self, post: list[str], share: float = REAL_SHARE) -> Shares:
        """A word that is also a verb counts only after a determiner: "a bear", not "can't bear"."""
        shares: Shares = {}
        for place, term in sorted(self._mentions(post), key=lambda mention: self.uses[mention[1]]):
            known = self._known(term)
            after_cue = place > 0 and post[place - 1] in VERB_CUES
            is_noun = _follows_determiner(post, place) or not (after_cue or self._is_also_a_verb(term))
            if (
                is_noun
                and (known.category not in FEELINGS or known.subcategory == "face-costume")
                and not known.subcategory.startswith("hand")
            ):
                shares = {number: share * part for number, part in self.shares[term].items()} | shares
        return dict(list(shares.items())[-NAMED:])

    def _real_frames(self) -> dict[str, list[str]]:
        """Real posts that name one of their own emojis, with a gap for the name, by category."""
        frames, taken = defaultdict(list), Counter[str]()
        for text, post, used in zip(self.corpus.texts, self.posts, self.corpus.used, strict=True):
            if 2 <= len(post) <= 18 and "{" not in text and "}" not in text:
                for place, term in self._mentions(post):
                    known = self._known(term)
                    if " " not in term and self.is_name[term] and known.emoji in used and taken[known.emoji] < 60:
                        taken[known.emoji] += 1
                        frames[known.category].append(
                            re.sub(rf"\b{re.escape(post[place])}\b", "{x}" if post[place] == term else "{xs}", text)
                        )
                        break
        return frames

    def messages(self, scale: float = 1.0) -> Iterator[tuple[str, Shares]]:
        chance, written, real = random.Random(0), _frames(), self._real_frames()
        for term, shares in self.shares.items():
            known = self._known(term)
            fitting = written.get(known.subcategory) or written.get(known.category) or written["any"]
            for _ in range(round(scale * (150 if self.is_name[term] else 50))):
                frames = chance.choice([written["any"], fitting, real.get(known.category) or fitting])
                text = chance.choice(frames).format(
                    x=term, xs=_plural(term), a=("an " if term[0] in "aeiou" else "a ") + term
                )
                # Words of some other post around it teach that the name counts wherever it stands.
                before, after = (
                    chance.choices(
                        [
                            "",
                            chance.choice(written[side]),
                            " ".join(chance.choice(self.posts)[: chance.randint(2, 7)]) + " ,",
                        ],
                        (6, 2, 2),
                    )[0]
                    for side in ("before", "after")
                )
                text = f"{before} {text} {after.removesuffix(' ,')}".strip()
                share = (
                    WRITTEN_SHARE
                    if len(before) + len(after) < 16 and frames is not real.get(known.category)
                    else 1.3 * REAL_SHARE
                )
                named = self.named_in(tokens(text)) | {number: share * part for number, part in shares.items()}
                yield text, dict(sorted(named.items(), key=lambda item: -item[1])[:NAMED])


def _follows_determiner(post: list[str], place: int) -> bool:
    return place > 0 and post[place - 1] in DETERMINERS
