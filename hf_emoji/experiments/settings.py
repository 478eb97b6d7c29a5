"""The size of the experiments."""

from dataclasses import dataclass

from ..settings import check_settings, setting

PARTS = ("ablation", "multitask", "emojis", "posts", "tweeteval", "photos")


@dataclass(frozen=True)
class ExperimentSettings:
    tweeteval: str | None = setting(None, "TweetEval emoji as a built data set, for the second paper's text comparison")
    photos: str | None = setting(None, "photo posts, for the second paper's fusion table")
    parts: tuple[str, ...] = setting(PARTS, "run only these now", choices=PARTS)
    seeds: int = setting(2, "for the ablation, the multi-task table and the photos", least=1)
    table_emojis: int = setting(50, "emojis in the ablation, the multi-task table and the curve over posts", least=2)
    table_posts: int = setting(1000, "posts per emoji in those tables, and in the curve over emojis", least=5)
    emoji_counts: tuple[int, ...] = setting((20, 50, 100, 300), "the points of the curve over emojis")
    post_counts: tuple[int, ...] = setting((100, 500, 1000, 3000), "posts per emoji, for their curve")
    top: tuple[int, ...] = setting((5, 10, 20), "the second paper's numbers of emojis")
    backbone: str = setting("resnet101", "the timm model for photos")
    image_size: int | None = setting(None, "the photos' side in pixels, if not the backbone's own", least=16)
    encoder: str = setting("sentence-transformers/all-MiniLM-L6-v2", "the transformer to compare the BiLSTM with")
    random_backbone: bool = setting(False, "download no pretrained weights")
    epochs: int | None = setting(None, "for every run, in place of the defaults", least=1)
    workers: int = setting(1, "runs side by side", least=1)

    def __post_init__(self) -> None:
        check_settings(self)
