"""A split as batches for the trainer, and the order in which it meets them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from torch.utils.data import Dataset, Sampler

from ..data.stored import StoredData
from ..errors import UserError
from ..models.base import EmojiModel
from ..runtime.tokens import Ragged

type Inputs = Callable[[np.ndarray], dict[str, torch.Tensor]]

SORTED_BATCHES = 64
PER_EMOJI, PER_SOURCE = 3000, 5000  # posts in an epoch


class Examples(Dataset):
    inputs: Inputs  # from row numbers to the model's arguments; set once there is a model, which needs `counts`

    def __init__(self, emojis: Ragged, label_count: int, device: str = "cpu") -> None:
        self.device = device  # where targets are worked out, since a GPU would otherwise wait for them
        self.emojis, self.label_count = emojis, label_count  # each post's label ids plus 1, since 0 pads
        self.sizes = np.zeros(len(self))  # posts of a like size share a batch
        self.chances = np.ones(len(self))  # of being in an epoch

    def __len__(self) -> int:
        return len(self.emojis.lengths)

    @property
    def per_epoch(self) -> int:
        return round(self.chances.sum())

    def __getitems__(self, indices: Sequence[int]) -> dict[str, torch.Tensor]:
        rows = np.asarray(indices)
        return self.inputs(rows) | {"labels": self.labels(rows)}

    def labels(self, rows: np.ndarray) -> torch.Tensor:
        """Ids if every post has one emoji, else an even share for each."""
        if (self.emojis.lengths[rows] == 1).all():
            return torch.from_numpy(self.emojis.padded(rows))[:, 0] - 1
        shares = self.marked(self.emojis, rows)
        return shares / shares.sum(1, keepdim=True)

    def marked(self, emojis: Ragged, rows: np.ndarray) -> torch.Tensor:
        """[posts, labels], with 1 for each of these label ids plus 1."""
        ids = torch.as_tensor(emojis.padded(rows), device=self.device)
        return torch.zeros(len(rows), self.label_count + 1, device=self.device).scatter_(1, ids, 1.0)[:, 1:]

    def loss(self, model: Any, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        return model(**batch)["loss"]

    def counts(self, among: np.ndarray | bool = True) -> np.ndarray:
        """How much of each label an epoch holds."""
        weights = among * self.chances / self.emojis.lengths
        return np.bincount(self.emojis.values[:-1] - 1, np.repeat(weights, self.emojis.lengths), self.label_count)

    def thin_out_common_emojis(self, sources: np.ndarray) -> None:
        """A post's chance follows its rarest emoji, so each epoch sees other posts for the common ones.

        A small source is thinned less, or its way of writing would hardly be seen.
        """
        rarest = np.minimum.reduceat(self.counts()[self.emojis.values[:-1] - 1], self.emojis.starts)
        self.chances = np.maximum(PER_EMOJI / rarest, PER_SOURCE / np.bincount(sources)[sources]).clip(max=1)


def source_numbers(table: pa.Table) -> np.ndarray:
    return table["source"].combine_chunks().dictionary_encode().indices.to_numpy()


def labelled_posts(
    data: StoredData, split: str, reader: type[EmojiModel], among: Sequence[str] = ()
) -> tuple[pa.Table, Ragged]:
    """The posts that such a model can read, and their label ids plus 1.

    They are the balanced split, or, given labels, every post on that side that has one of them.
    """
    if not among:
        table = data.split(split, None if reader.reads_photos else ["text", "emoji"])
        if not reader.reads_text and not len(table := table.filter(table["image"].is_valid())):
            raise UserError(f"The {split} split of {data.name} has no photos")
        return table, Ragged(table["emoji"].to_numpy() + 1, np.ones(len(table), np.int64))
    table, ids = data.all_posts(split), {emoji: number for number, emoji in enumerate(among, 1)}
    emojis = [[ids[emoji] for emoji in post if emoji in ids] for post in table["emojis"].to_pylist()]
    return table.filter(pa.array(map(bool, emojis), size=len(emojis))), Ragged.of(list(filter(None, emojis)))


class EpochOrder(Sampler[int]):
    """Shuffled batches of like-sized posts. The order depends only on the seed and the epoch, so a run can resume."""

    def __init__(self, examples: Examples, batch_size: int, seed: int) -> None:
        self.examples, self.batch_size, self.seed, self.epoch = examples, batch_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return self.examples.per_epoch

    def __iter__(self) -> Iterator[int]:
        random = np.random.default_rng([self.seed, self.epoch])
        draws = random.random(len(self.examples)) / self.examples.chances
        rows = random.permutation(np.argsort(draws)[: len(self)])
        whole = len(rows) - len(rows) % self.batch_size
        window = np.arange(whole) // (self.batch_size * SORTED_BATCHES)
        batches = rows[np.lexsort((self.examples.sizes[rows[:whole]], window))].reshape(-1, self.batch_size)
        return iter([*random.permutation(batches).ravel().tolist(), *rows[whole:].tolist()])
