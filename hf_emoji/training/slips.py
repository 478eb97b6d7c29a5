"""Generated typing: slips, stretched letters and unfinished words."""

import re
from collections.abc import Sequence
from random import Random

KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
VOWELS = "aeiouy"
NEIGHBOURS = {
    key: "".join(near[max(0, column - 1) : column + 2] for near in KEYBOARD[max(0, row - 1) : row + 2]).replace(key, "")
    for row, keys in enumerate(KEYBOARD)
    for column, key in enumerate(keys)
}
SLIPS_IN_A_WORD = 0.25  # in a post that is typed carelessly
_word = re.compile(r"[^\W\d_]{3,}")


def _letter_near(letter: str, word: str, chance: Random) -> str:
    """A key beside it, a vowel for a vowel, or, in any alphabet, another letter of the word."""
    choices = [NEIGHBOURS.get(letter, word), VOWELS if letter in VOWELS else word, "".join(KEYBOARD) * word.isascii()]
    return chance.choice(chance.choices(choices, (2, 2, 1))[0] or word)


def slip(word: str, chance: Random) -> str:
    """One letter dropped, swapped, doubled, replaced or added. People seldom miss the first."""
    at = chance.randrange(len(word) > 1 and chance.random() < 0.8, len(word))
    before, letter, after = word[:at], word[at], word[at + 1 :]
    near = _letter_near(letter, word, chance)
    swapped = before + after[:1] + letter + after[1:] if after else before[:-1] + letter + before[-1:]
    slips = [
        before + after,
        swapped,
        before + 2 * letter + after,
        before + near + after,
        before + letter + near + after,
    ]
    return chance.choices(slips, (3, 2, 1, 2.5, 1.5))[0] or word


def stretch(word: str, chance: Random) -> str:
    vowels = [at for at, letter in enumerate(word) if letter in VOWELS]
    at = chance.choice([len(word) - 1, chance.choice(vowels or [0]), chance.randrange(len(word))])
    return word[:at] + word[at] * chance.randint(2, 6) + word[at:]


def mistyped(word: str, chance: Random) -> str:
    draw = chance.random()
    if draw < 0.22 and len(word) > 4:
        return word[: max(4, len(word) - chance.choice((1, 1, 2, 2, 2, 3)))]
    if draw < 0.34:
        return stretch(word if chance.random() < 0.7 else stretch(word, chance), chance)
    return slip(slip(word, chance) if draw > 0.88 and len(word) > 5 else word, chance)


def carelessly(text: str, chance: Random) -> str:
    return _word.sub(lambda word: mistyped(word[0], chance) if chance.random() < SLIPS_IN_A_WORD else word[0], text)


def unfinished(text: str, chance: Random) -> str:
    """A post's first word or two, or as many from its middle: what there is when suggestions are first asked for."""
    words = text.split()
    start = chance.randrange(len(words)) if words and chance.random() < 0.5 else 0
    return " ".join(words[start : start + chance.choice((1, 1, 2))])


def with_slips(texts: Sequence[str]) -> list[str]:
    """A slip in every third word, always the same, for measuring."""
    chance = Random(0)
    return [
        " ".join(
            slip(word, chance) if at % 3 == 2 and len(word) > 1 else word for at, word in enumerate(text.split(), row)
        )
        for row, text in enumerate(texts)
    ]
