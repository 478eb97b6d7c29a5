"""Epochs, batch sizes and rates. Small data gets small batches and more passes, so that there are enough steps."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from .settings import TrainingSettings

SIZES = (500, 10_000, 100_000, 500_000)  # the numbers of posts at which a schedule changes


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    head_rate: float = 1  # new heads on a pretrained network learn this many times faster
    sparse: bool = False  # Adagrad on the rows that a batch touches, in place of AdamW


class Schedules(NamedTuple):
    """A schedule for each size of data."""

    epochs: tuple[int, ...]
    batch_sizes: tuple[int, ...]
    learning_rate: float
    weight_decay: float
    head_rate: float = 1
    sparse: bool = False

    def chosen(self, settings: TrainingSettings, posts: int) -> Schedule:
        size = sum(posts >= threshold for threshold in SIZES)
        schedule = Schedule(self.epochs[size], self.batch_sizes[size], *self[2:])
        if settings.inputs == "characters":  # spellings are learned more slowly than embeddings
            schedule = replace(schedule, epochs=2 * schedule.epochs)
        given = {name: value for name in vars(schedule) if (value := getattr(settings, name, None)) is not None}
        return replace(schedule, **given)
