"""The builder's settings."""

from dataclasses import dataclass

from ..settings import check_settings, setting


@dataclass(frozen=True)
class BuildRules:
    """The defaults are the procedure of the multi-task paper."""

    emojis: int = setting(300, "keep this many of the most frequent emojis", least=2)
    per_emoji: int = setting(1500, "at most this many posts for each emoji; 0 keeps natural frequencies", least=0)
    min_per_emoji: int = setting(5, "leave out emojis with fewer posts", least=1)
    equal: bool = setting(False, "cut every emoji to the rarest one's count")
    per_user: int = setting(0, "at most this many posts from each user (the paper: 5); 0 is no limit", least=0)
    min_words: int = setting(3, "drop posts with fewer words (the photo paper: 4)", least=0)
    one_emoji: bool = setting(False, "drop posts that repeat their emoji, as the photo paper does")
    keep_duplicates: bool = setting(False, "keep duplicates and near-duplicates")
    clusters: int = setting(30, "number of semantic clusters", least=1)
    user_column: str = setting("user", "column that names the author")
    split_column: str | None = setting(None, "column that already says train, validation or test")
    exclude: tuple[str, ...] = setting((), "files of posts to keep out, such as a benchmark's test set")
    terms: str = setting("Not stated.", "the posts' origin and terms of use, for the cards")
    seed: int = setting(0, "for skip-gram and k-means; the split never depends on it", least=0)

    def __post_init__(self) -> None:
        check_settings(self)
