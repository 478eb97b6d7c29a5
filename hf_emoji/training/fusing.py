"""The last stage of fusion: a regularised linear classifier over features that are computed once."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import torch
from tqdm import tqdm

from ..evaluation.evaluator import posts_of
from ..inference.pipeline import EmojiPipeline
from ..models.base import EmojiModel
from ..parallel import is_main, processes, spread
from .examples import Inputs
from .starting import Parts

SIDE_DROPOUT = 0.1  # so that each side's own heads learn to answer alone


def feature_batches(parts: Parts, table: pa.Table, training: bool) -> Inputs:
    device = processes().device
    pipeline = EmojiPipeline(
        parts.model.to(device), parts.tokenizer, image_processor=parts.image_processor, device=device
    )
    slices = [table.slice(start, 64) for start in range(0, len(table), 64)]
    vectors = spread(lambda rows: pipeline.embed(posts_of(rows, with_photos=True)), slices)
    features = torch.from_numpy(np.concatenate(list(tqdm(vectors, "Features", len(slices), disable=not is_main()))))
    is_text = torch.arange(features.shape[1]) < parts.model.text_side.width

    def inputs(rows: np.ndarray) -> dict[str, torch.Tensor]:
        if not training:
            return {"embedding": features[rows]}
        draws = torch.rand(len(rows), 1)
        return {"embedding": features[rows] * (torch.where(is_text, draws, 1 - draws) >= SIDE_DROPOUT)}

    return inputs


@contextmanager
def heads_only(model: EmojiModel) -> Iterator[None]:
    """Lift the frozen encoders out, so that they are neither trained nor saved in every checkpoint."""
    sides = (model.text_side, model.image_side)
    lifted = [
        (side, name, module)
        for side in sides
        for name, module in side.named_children()
        if name not in ("heads", "dropout")
    ]
    for side, name, _ in lifted:
        setattr(side, name, None)
    yield
    for side, name, module in lifted:
        setattr(side, name, module)
