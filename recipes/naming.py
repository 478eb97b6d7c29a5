"""Lessons that name a thing, from Unicode's names and keywords, for every emoji in the table."""

import re
from collections import Counter
from collections.abc import Iterator
from random import Random

from hf_emoji.emojis import Emoji, fold, table
from hf_emoji.text import tidy, words

from .written import THING_CATEGORIES, Lesson, lists_in

RARE = 100  # uses in the posts; a rarer word seldom has a second sense
PER_NAME, PER_KEYWORD = 24, 4  # lessons; the name of a thing gets twice as many


def _plural(term: str) -> str:
    if re.search(r"(ing|[^su]s)$", term):
        return term
    return re.sub(r"(?<=[^aeiou])y$", "ie", term) + ("es" if term.endswith(("s", "x", "ch", "sh", "ato")) else "s")


def name_of(known: Emoji) -> str:
    filler = r"^(flag:|person|people) " + "| face$" * (known.category == "Animals & Nature")
    return re.sub(filler, "", known.name.lower())


def lessons(posts: list[str], gloomy: list[str], chance: Random, scale: float) -> Iterator[Lesson]:
    """A name, or a rare keyword that only one thing has, suggests its emoji. Other keywords are left to the teacher."""
    frames, uses = lists_in("frames.txt"), Counter(word for post in posts for word in post.split())
    emojis = [known for emoji, known in table().items() if fold(emoji) == emoji and emoji != "🖕"]
    carriers = Counter(keyword for known in emojis for keyword in known.keywords)
    for known in emojis:
        fitting = frames["any"] + 2 * frames.get(known.subcategory, frames.get(known.category, []))
        terms = [(name_of(known), True)] * PER_NAME * (1 + (known.category in THING_CATEGORIES))
        for keyword in known.keywords if known.category in THING_CATEGORIES else ():
            terms += [(keyword, carriers[keyword] == 1 and uses[keyword] < RARE and len(keyword) > 3)] * PER_KEYWORD
        for number, (term, names_it) in enumerate(terms):
            if chance.random() < scale:
                term = " ".join(words(tidy(term)))
                article = "an" if term.startswith(tuple("aeiou")) else "a"
                text = chance.choice(fitting).format(x=term, xs=_plural(term), a=f"{article} {term}")
                # Other words around it teach that the name counts wherever it stands, and in any mood.
                around = [" ".join(chance.choice(texts).split()[: chance.randint(3, 8)]) for texts in (posts, gloomy)]
                before, after = (
                    chance.choice(["", "", chance.choice(frames[side]), *around]) for side in ("before", "after")
                )
                text = term if number < 3 else f"{before} {text} {after}"
                yield {"text": text.strip(), "suggest": known.emoji * names_it}
