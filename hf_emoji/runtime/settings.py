"""What the caller may ask of a ranking."""

from dataclasses import dataclass, fields
from typing import Any

from ..errors import UserError
from ..models.labels import TASKS
from ..settings import check_settings, setting

SKIN_TONE_NAMES = ("light", "medium-light", "medium", "medium-dark", "dark")
# Every transformers pipeline takes these. Here batches are sized by their words, and long posts are always cut.
WITHOUT_EFFECT = ("batch_size", "num_workers", "truncation", "padding", "max_length")


@dataclass(frozen=True)
class RankingSettings:
    """Filters leave the scores as they are, so a score stays a probability."""

    top_k: int | None = setting(5, "how many suggestions", least=1)
    min_score: float = setting(0.0, "suggest nothing below this probability", least=0, most=1)
    one_per_cluster: bool = setting(False, "at most one emoji from each cluster, for variety")
    allow: str | None = setting(None, "suggest only these emojis")
    exclude: str = setting("", "never suggest these emojis")
    offensive: bool = setting(False, "let the middle finger be suggested")
    skin_tone: str | None = setting(None, "for emojis that take one", choices=SKIN_TONE_NAMES)
    max_version: float | None = setting(None, "the newest emoji version that your devices draw, such as 13", least=0)
    level: str = setting("emoji", "what to rank", choices=TASKS)

    def __post_init__(self) -> None:
        for name in ("allow", "exclude"):  # lists are welcome, and as text the options can key a cache
            if not isinstance(emojis := getattr(self, name), str | None):
                object.__setattr__(self, name, " ".join(emojis))
        check_settings(self)


DEFAULTS = RankingSettings()


def ranking_settings(options: dict[str, Any]) -> RankingSettings:
    """From the keyword arguments of a call."""
    if not options:
        return DEFAULTS
    known = [field.name for field in fields(RankingSettings)]
    if unknown := options.keys() - {*known, *WITHOUT_EFFECT}:
        raise UserError(f"There is no option '{min(unknown)}'. The options are {', '.join(known)}")
    return RankingSettings(**{name: options[name] for name in known if name in options})
