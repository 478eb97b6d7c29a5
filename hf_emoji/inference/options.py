"""What the caller may ask of a ranking."""

from dataclasses import dataclass

from ..settings import check_settings, setting

SKIN_TONE_NAMES = ("light", "medium-light", "medium", "medium-dark", "dark")
LEVELS = ("emoji", "category", "subcategory", "cluster")


@dataclass(frozen=True)
class RankingOptions:
    """Filters leave the scores as they are, so a score stays a probability."""

    top_k: int | None = setting(5, "how many suggestions", least=1)
    min_score: float = setting(0.0, "suggest nothing below this probability", least=0, most=1)
    one_per_cluster: bool = setting(False, "at most one emoji from each cluster, for variety")
    allow: str | None = setting(None, "suggest only these emojis")
    exclude: str = setting("", "never suggest these emojis")
    offensive: bool = setting(False, "let the middle finger be suggested")
    skin_tone: str | None = setting(None, "for emojis that take one", choices=SKIN_TONE_NAMES)
    max_version: float | None = setting(
        None, "the newest Unicode emoji version that your devices draw, such as 13.0", least=0
    )
    level: str = setting("emoji", "what to rank", choices=LEVELS)

    def __post_init__(self) -> None:
        for name in ("allow", "exclude"):  # lists are welcome, and as text the options can key a cache
            if not isinstance(emojis := getattr(self, name), str | None):
                object.__setattr__(self, name, " ".join(emojis))
        check_settings(self)
