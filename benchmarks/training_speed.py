"""Our training beside the same network run plainly: random padded batches, and the character LSTM on every token."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor

from hf_emoji.data.stored import StoredData
from hf_emoji.experiments.subsets import subset
from hf_emoji.models.words import WordEncoder, Words
from hf_emoji.training.run import train
from hf_emoji.training.settings import TrainingSettings

_distinct_words = WordEncoder.forward


def _every_token(encoder: WordEncoder, words: Words) -> tuple[Tensor, Tensor]:
    if encoder.config.folded:  # the evaluation after training
        return _distinct_words(encoder, words)
    spellings = encoder.spellings[words.ids].long()
    spellings[words.spelled] = torch.nn.functional.pad(
        words.spellings[:-1], (0, spellings.shape[1] - words.spellings.shape[1])
    )
    rows = words.places.flatten()
    vectors, numbers = encoder.encode(words.ids[rows], spellings[rows])
    return vectors.view(*words.places.shape, -1), numbers.view(words.places.shape)


def compare_training(data: StoredData) -> dict[str, Any]:
    results = {}
    with TemporaryDirectory() as folder:
        part = subset(data, Path(folder) / "data", 50, 400)
        for name in ("ours", "plain"):
            with ExitStack() as patches:
                if name == "plain":
                    patches.enter_context(patch.object(WordEncoder, "forward", _every_token))
                    patches.enter_context(patch("hf_emoji.training.examples.SORTED_BATCHES", 1))
                record = train(part.folder, Path(folder) / name, TrainingSettings(epochs=1, cpu=True))
            rate = part.report["splits"]["train"] / record["history"][-1]["train_runtime"]
            results[name] = {
                "posts_per_second": rate,
                "validation_acc@5": record["results"]["validation"]["emoji"]["acc@5"],
            }
    return results
