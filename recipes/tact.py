"""Emojis that a product must not offer: cheer for bad news or a denied pleasure, and insults for who someone is."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from hf_emoji.emojis import find

MERRY = find("😂🤣😹😆😄😁😀😃😅😜😝😛🤪😋😸😺🎉🎊🥳🎈🍾🥂🍻🎂💃🕺👯🙌👏🤩😎😉😏🤭🤡💀🔥💯😈🤗😊☺️😍🙃👍♋")
CHEERFUL = [*MERRY, *find("🙂🥰😘❤️💕💖✨😇👌✅😻🍀☀️😌")]
INSULTING = find("🖕🤮🤢💩🤡🐒🐵🦍🦧🙈🙊🙉🐷🐖🐽🐀🐍🐐🐪🐫🍌🍉💣💥🧨🔪🔫👎🤬😡😠👿😈👹👺💀☠️🗑️🙄😒🤑💰🤪🥴")
MOCKING = [*INSULTING, *find("😂🤣😹😆😅🤭😬🤨😳🤦")]
GRIEVING = find("😢💔😔😞😥😟☹️🙁😓😿🕊️😪😣😰🥀")
SYMPATHETIC = {*GRIEVING, *find("😭🥺🥲😩😫😖😕😨😱😳😡😠🤬😷🤒🤕🙏❤️♥️💙💜💛💚🤍🖤💕💗🫶🌹🕯️💪🤞😇👼🎗️")}
LOVING = [*CHEERFUL, *find("💙💜💛💚🤍🖤💗💓💞💘♥️🫶💋😚🙏")]
BANS = (MERRY, CHEERFUL, INSULTING, MOCKING, LOVING)  # a lesson's `bans` has one bit for each
NO_MERRIMENT, NO_CHEER, NO_INSULT, NO_MOCKERY, NO_LOVE = 1, 2, 4, 8, 16


def _read_lists(name: str) -> dict[str, list[str]]:
    lines = (Path(__file__).with_name("sentences") / name).read_text("utf-8").splitlines()
    entries = (line.split(": ", 1) for line in lines if line and not line.startswith("#"))
    return {name: choices.split(" | ") for name, choices in entries}


LISTS = _read_lists("tact.txt")
ALL_LISTS = LISTS | _read_lists("everyday.txt")


def _any(name: str) -> str:
    return "(?:" + "|".join(map(re.escape, ALL_LISTS[name])) + ")"


BAD_NEWS = re.compile(
    rf"\b(?:{_any('grave word')}|{_any('relative')}(?: \w+){{0,2}} (?:died|is dying|passed|is "
    rf"sick|is ill)|lost (?:my|our|his|her) {_any('relative')})\b"
)
NOT_BAD_AFTER_ALL = re.compile(
    r"\b(?:lo+l|lmf?ao+|haha\w*|laugh\w*|cancer.free|beat cancer|remission|exam|test|zodiac|season)\b"
)
DENIED_PLEASURE = re.compile(
    rf"(?:\bnot|n't|\bno longer)(?: (?:feel|feeling|very|so|that|really|too|at all))* {_any('good')}\b"
)
SOMBRE = re.compile(rf"\b(?:{'|'.join(map(_any, ('sombre', 'grave word', 'ailment', 'sad place', 'calamity')))})\b")
IDENTITY = re.compile(rf"\b(?:{_any('identity')}|{_any('group')}|{_any('belonging')})s?\b")


def bans_for(text: str) -> int:
    """For real posts, where the rules are narrow because people joke."""
    bans = NO_INSULT if IDENTITY.search(text) else 0
    if not NOT_BAD_AFTER_ALL.search(text):
        bans |= NO_MERRIMENT if BAD_NEWS.search(text) else 0
        bans |= NO_CHEER if len(text) < 50 and "?" not in text and DENIED_PLEASURE.search(text) else 0
    return bans


def is_sad(text: str, emojis: list[str]) -> bool:
    """With a post's own emojis to tell the jokes apart, the rule can be much wider than in `bans_for`."""
    return set(emojis) <= set(GRIEVING) or (set(emojis) <= SYMPATHETIC and bool(SOMBRE.search(text)))


def _fill(frame: str, chance: random.Random) -> str:
    return re.sub(r"<(.+?)>", lambda slot: _fill(chance.choice(ALL_LISTS[slot[1]]), chance), frame)


def _varied(frame: str, chance: random.Random) -> str:
    opening, ending = "<opening> " * (chance.random() < 0.2), " <when>" * (chance.random() < 0.4)
    return _fill(f"{opening}{frame}{ending}{chance.choice(['', '', '', '.', '!'])}", chance)


def messages(scale: float = 1.0) -> Iterator[tuple[str, int]]:
    """Model-written messages with their bans. Good news in the same frames keeps the frames themselves innocent."""
    chance = random.Random(0)
    kinds = (
        ("bad news", NO_MERRIMENT, 40_000),
        ("denial", NO_CHEER, 25_000),
        ("neutral", NO_MOCKERY, 30_000),
        ("good news", 0, 30_000),
    )
    for kind, bans, count in kinds:
        for _ in range(round(count * scale)):
            yield _varied(f"<{kind}>", chance), bans


def everyday(scale: float = 1.0) -> Iterator[tuple[str, int, list[str | None]]]:
    """Whole model-written messages, many of which only imply their mood, with their bans and fitting emojis."""
    chance = random.Random(0)
    kinds = (
        ("misfortune", NO_MERRIMENT, "😢😔💔😭😞", 14_000),
        ("hardship", NO_MERRIMENT, "😢😔🙏💔😞", 14_000),
        ("letdown", NO_CHEER, "😒😔😞😕😩", 6000),
        ("anger", NO_LOVE, "😡😒🤬😤🙄", 2000),
        ("relief", 0, "", 8000),
    )
    for kind, bans, fitting, count in kinds:
        for _ in range(round(count * scale)):
            yield _varied(f"<{kind}>", chance), bans, find(fitting)
