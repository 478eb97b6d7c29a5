"""The emojis that a user has sent, and how they change a post's scores."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..emojis import find, fold, sequences_in, table
from ..emojis.catalogue import SKIN_TONES
from ..errors import UserError
from ..models.labels import Labels
from .settings import SKIN_TONE_NAMES

REMEMBERED = 100  # emojis; older ones say little about today's habits
PRIOR_DRAWS = 10  # the model's own frequencies count as this many sent emojis
UNFITTING = 0.03  # an emoji that a post makes this much less likely than usual is not raised
NAMED_EVIDENCE, NAMED_SHARE = 40, 0.03  # from here on, a post is taken to name an emoji's thing
# A merry emoji needs more: this much, and this multiple of how much likelier than usual the post makes the gloomy ones.
MIRTH, GLOOM = 0.6, 0.8
GLOOMY = set(find("😢😭💔😔😞😥😟☹️🙁😓😿😪😣😖😰😨😱😧😦😬😳🥺"))
MERRY = set(find("😂🤣😹😆😄😁😀😃😅😜😝😛🤪🎉🎊🥳🎈🍾🥂"))


class History(NamedTuple):
    counts: dict[str, float]  # by folded emoji, adding up to at most REMEMBERED
    skin_tone: str | None


@lru_cache(maxsize=8192)
def _read(text: str) -> list[tuple[str, str | None]]:
    """Each emoji, with its skin tone's name: "" if it takes one and has none."""
    found = []
    for sequence in sequences_in(text):
        if emoji := fold(sequence):
            tones = [name for name, tone in zip(SKIN_TONE_NAMES, SKIN_TONES, strict=True) if tone in sequence]
            found.append((emoji, tones[0] if tones else "" if table()[emoji].toned else None))
    return found


def history_of(sent: Any) -> History | None:
    """From emojis or messages, oldest first, or from a mapping of emojis to counts."""
    if sent is None or isinstance(sent, History):
        return sent
    if isinstance(sent, Mapping) and all(isinstance(key, str) and _is_count(sent[key]) for key in sent):
        weighed = [(each, count) for key, count in sent.items() for each in _read(key) if count]
    elif isinstance(sent, Iterable) and not isinstance(sent, Mapping):
        items = [sent] if isinstance(sent, str) else list(sent)
        if not all(isinstance(item, str) for item in items):
            raise UserError("A history is a list of emojis. For several posts, give one history for each")
        weighed = [(each, 1) for item in items for each in _read(item)][-REMEMBERED:]
    else:
        raise UserError("A history is a list of emojis, or a dictionary from emojis to counts")
    counts, tones = Counter[str](), Counter[str | None]()
    for (emoji, tone), count in weighed:
        counts[emoji] += count
        tones[tone] += count
    scale = min(1, REMEMBERED / (counts.total() or 1))
    usual = max(("", *SKIN_TONE_NAMES), key=tones.__getitem__)
    return History({emoji: scale * count for emoji, count in counts.items()}, usual or None) if counts else None


def _is_count(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < np.inf


def traits_of(labels: Labels) -> np.ndarray:
    """What `with_history` needs of each emoji: its prior, and whether it is gloomy or merry."""
    moods = [[emoji in mood for emoji in labels.emojis] for mood in (GLOOMY, MERRY)]
    return np.array([labels.prior, *moods], np.float32)


def with_history(xp: Any, scores: Any, counts: Any, traits: Any) -> Any:
    """Probabilities [posts, emojis] under each user's own frequencies, but never against tact or a named thing.

    `xp` is numpy, or torch when the web export traces this function.
    """
    prior, gloomy, merry = traits[0], traits[1], traits[2]
    gloom = (scores * gloomy).sum(1)[:, None] / (prior * gloomy).sum().clip(1e-9)
    fits = scores / prior > UNFITTING + merry * (MIRTH + GLOOM * gloom)
    raised = scores * (1 + fits * counts / (PRIOR_DRAWS * prior))
    # Named things are lifted above whatever they were above before.
    named = (scores > NAMED_EVIDENCE * prior) & (scores > NAMED_SHARE)
    highest, lowest = xp.amax(scores * named, 1)[:, None], xp.amin(xp.where(named, scores, 1 + scores), 1)[:, None]
    rival = xp.amax(raised * (~named & (scores < highest) & (raised > scores)), 1)[:, None]
    raised = xp.where(named, xp.maximum(raised, scores * 1.01 * rival / lowest), raised)
    return raised / raised.sum(1)[:, None]
