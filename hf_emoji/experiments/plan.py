"""Which runs the experiments need."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..models.labels import TASKS
from ..training.settings import TrainingSettings
from .settings import ExperimentSettings

AS_IN_THE_PAPERS: dict[str, Any] = {"lookup_words": 0}  # the look-up would read spellings for the word models too
EMOJI_ONLY = {"tasks": ("emoji",)}
FULL_MODEL = "characters by feature attention"
ABLATION: dict[str, dict[str, Any]] = {
    "lstm": {"inputs": "words", "layers": 1, "no_word_attention": True},
    "lstm with attention": {"inputs": "words", "layers": 1},
    "two layers with attention": {"inputs": "words"},
    "characters by concatenation": {"combine": "concatenate"},
    FULL_MODEL: {},
}
BASELINES = ("with the spelling look-up", "transformer")
MISTYPED = "mistyped"  # the system that is the same model on mistyped posts
PHOTO_SYSTEMS = ("textual", "visual", "multimodal")
TEXT_SYSTEMS: dict[str, dict[str, Any]] = {
    "word bilstm": {"inputs": "words", "layers": 1, "no_word_attention": True},
    "character bilstm": {"inputs": "characters", "layers": 1, "no_word_attention": True},
    "fasttext": {"arch": "fasttext"},
}


class Run(NamedTuple):
    part: str
    variant: str
    corpus: str
    emojis: int
    per_emoji: int | None  # of which 80% are for training; validation and test stay whole
    seed: int
    settings: dict[str, Any]

    @property
    def name(self) -> str:
        """Without the part, so that tables which need the same run share it."""
        return f"{self.corpus}-{self.variant}-{self.emojis}-{self.per_emoji or 'all'}-{self.seed}".replace(" ", "-")


def plan(settings: ExperimentSettings) -> Iterator[Run]:
    table = ("posts", settings.table_emojis, settings.table_posts)
    for count in sorted(settings.emoji_counts, reverse=True):  # the longest first, so that workers finish together
        yield Run("emojis", "all tasks", "posts", count, settings.table_posts, 0, {})
    for count in sorted(settings.post_counts, reverse=True):
        yield Run("posts", "all tasks", "posts", settings.table_emojis, count, 0, {})
    lookup, transformer = BASELINES
    yield Run("ablation", transformer, *table, 0, EMOJI_ONLY | {"arch": "encoder", "backbone": settings.encoder})
    yield Run("ablation", lookup, *table, 0, EMOJI_ONLY | {"lookup_words": TrainingSettings.lookup_words})
    for seed in range(settings.seeds):
        for variant, options in ABLATION.items():
            yield Run("ablation", variant, *table, seed, EMOJI_ONLY | options)
        for task in TASKS[1:]:  # the ablation has the emoji task alone
            yield Run("multitask", task, *table, seed, {"tasks": (task,)})
        yield Run("multitask", "all tasks", *table, seed, {})
        for count in settings.top if settings.photos else ():
            backbone = {name: getattr(settings, name) for name in ("backbone", "random_backbone", "image_size")}
            yield Run("photos", "all systems", "photos", count, None, seed, EMOJI_ONLY | backbone)
    for count in settings.top if settings.tweeteval else ():
        for variant, options in TEXT_SYSTEMS.items():
            yield Run("tweeteval", variant, "tweeteval", count, None, 0, EMOJI_ONLY | options)
