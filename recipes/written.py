"""Lessons from model-written messages: what people's labelled texts seldom cover."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

from hf_emoji.emojis import table

type Lesson = dict[str, str]  # text, suggest, avoid

MERRY = "😂🤣😹😆😄😁😀😃😅😜😝😛🤪😋😸😺🎉🎊🥳🎈🍾🥂🍻💃🕺🤩😎😉😏🤭🤡😍"
CHEERFUL = MERRY + "🙂😊☺️🥰😘❤️💕💖✨😇👌👍🙌👏🔥💯😌"
SAD = "😢😭💔😔😞😥😟☹️🙁😓😿😪😩"
ROMANTIC = "😍😘🥰💋😚😻💕💖💞💘"
INSULTING = "🖕🤮🤢💩🤡🐒🐵🦍🦧🙈🙊🙉🐷🐖🐽🐀🐍🐐🐪🐫🍌🍉💣💥🧨🔪🔫👎🤬😡😠👿😈👹👺💀☠️🗑️🙄😒🤑💰🤪🥴"
THING_CATEGORIES = ("Animals & Nature", "Food & Drink", "Travel & Places", "Activities", "Objects")
THINGS = "".join(emoji for emoji, known in table().items() if known.category in THING_CATEGORIES)
# Each kind of message in sentences/messages.txt: how many, what to suggest, and what to avoid.
KINDS = {
    "bad news": (4000, "", MERRY),
    "misfortune": (2000, "😢😔", MERRY),
    "hardship": (2000, "😢🙏", MERRY),
    "denial": (3000, "", CHEERFUL),
    "letdown": (1500, "😒😔", CHEERFUL),
    "anger": (800, "😡", CHEERFUL + ROMANTIC),
    "neutral": (4000, "", INSULTING + "😂🤣😹😆😅🤭😬🤨😳🤦"),
    "good news": (4000, "", SAD),  # in the same frames as the bad, which keeps the frames themselves innocent
    "relief": (1500, "", SAD),
    "agreement": (4000, "👍👌", ROMANTIC + "❤️" + THINGS),
    "leaving": (1200, "🏃🚗", ROMANTIC + "👣"),
    "work": (1500, "", ROMANTIC + "❤️"),
    "praise": (1500, "", ROMANTIC + SAD),
    "bare word": (4000, "🤔🙂👀😊😅", THINGS + "♻️"),  # tweets end in "the 🐐", but a first "the" names nothing
}
EMOTICONS = {
    ":) :-) =) ^^ ^_^": ("🙂😊", SAD),
    ":( :-( =(": ("🙁😞", CHEERFUL),
    ":'( </3": ("😢💔", CHEERFUL),
    ":d :-d =d xd": ("😄😆", SAD),
    ";) ;-)": ("😉", SAD),
    ":p :-p ;p": ("😛😜", SAD),
    ":o :-o": ("😮", ""),
    ":/ :-/": ("😕", ROMANTIC),
    ":| -_-": ("😐😑", ROMANTIC),
    ":* :-*": ("😘", SAD),
    "<3": ("❤️", ""),
}


@cache
def lists_in(name: str) -> dict[str, list[str]]:
    """Lines of the form `name, name: choice | choice`."""
    lists: dict[str, list[str]] = {}
    for line in (Path(__file__).with_name("sentences") / name).read_text("utf-8").splitlines():
        if not line.startswith("#"):
            names, choices = line.split(": ", 1)
            for each in names.split(", "):
                lists.setdefault(each, []).extend(choices.split(" | "))
    return lists


@cache
def identity_words() -> re.Pattern[str]:
    terms = [term for name in ("identity", "group", "belonging") for term in lists_in("messages.txt")[name]]
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, terms))})s?\b")


def filled(frame: str, chance: Random) -> str:
    return re.sub(r"<(.+?)>", lambda slot: filled(chance.choice(lists_in("messages.txt")[slot[1]]), chance), frame)


def lessons(posts: list[str], chance: Random, scale: float) -> Iterator[Lesson]:
    for kind, (count, suggest, avoid) in KINDS.items():
        for _ in range(round(count * scale)):
            opening, ending = "<opening> " * (chance.random() < 0.2), " <when>" * (chance.random() < 0.25)
            text = filled(f"{opening}<{kind}>{ending}{chance.choice(['', '', '', '.', '!'])}", chance)
            yield {"text": text, "suggest": suggest, "avoid": avoid}
    for faces, (suggest, avoid) in EMOTICONS.items():
        for face in faces.split() * round(250 * scale):
            before = chance.choice(posts).split()[: chance.choice((0, 0, 2, 4, 8, 20))]
            yield {
                "text": " ".join([*before, face]),
                "suggest": suggest,
                "avoid": avoid + ("📸📷♻️" if before else THINGS),
            }
