"""How each kind of model gets its inputs: a function from row numbers to tensors, and each row's size."""

import numpy as np
import pyarrow as pa
import torch
from tqdm import tqdm

from ..evaluation.evaluator import posts_of
from ..models.processing import photo_inputs
from ..parallel import is_main, processes, spread
from ..parts import Parts
from ..pipeline import EmojiPipeline
from ..runtime.tokens import tokenize, word_counts
from .examples import Inputs

Batches = tuple[Inputs, np.ndarray]
SIDE_DROPOUT = 0.1  # so that each side's own heads learn to answer alone


def token_batches(parts: Parts, table: pa.Table, training: bool) -> Batches:
    tokens = tokenize(parts.tokenizer.backend_tokenizer, table["text"].to_pylist())
    sizes = word_counts(tokens, parts.model.config.layout)
    return (lambda rows: {"input_ids": torch.from_numpy(tokens.padded(rows))}), sizes


def photo_batches(parts: Parts, table: pa.Table, training: bool) -> Batches:
    from torchvision.transforms import v2

    from ..files.photos import open_photo

    # The paper's scale, aspect ratio and photometric augmentation.
    crop = v2.RandomResizedCrop((parts.image_processor.size["height"], parts.image_processor.size["width"]))
    change = v2.Compose([crop, v2.RandomHorizontalFlip(), v2.ColorJitter(0.4, 0.4, 0.4)]) if training else v2.Identity()

    def inputs(rows: np.ndarray) -> dict[str, torch.Tensor]:
        photos = [change(open_photo(table["image"][row].as_py()["bytes"])) for row in rows.tolist()]
        return photo_inputs(parts.image_processor, photos)

    return inputs, np.zeros(len(table))


def feature_batches(parts: Parts, table: pa.Table, training: bool) -> Batches:
    """The last stage of fusion is a linear classifier, over both sides' vectors computed once."""
    pipeline = EmojiPipeline(*parts, device=processes().device)
    slices = [table.slice(start, 64) for start in range(0, len(table), 64)]
    vectors = spread(lambda rows: pipeline.embed(posts_of(rows, with_photos=True)), slices)
    features = torch.from_numpy(np.concatenate(list(tqdm(vectors, "Features", len(slices), disable=not is_main()))))
    is_text = torch.arange(features.shape[1]) < parts.model.text_side.width

    def inputs(rows: np.ndarray) -> dict[str, torch.Tensor]:
        if not training:
            return {"embedding": features[rows]}
        draws = torch.rand(len(rows), 1)
        return {"embedding": features[rows] * (torch.where(is_text, draws, 1 - draws) >= SIDE_DROPOUT)}

    return inputs, np.zeros(len(table))
