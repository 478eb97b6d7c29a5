"""How each kind of model gets its inputs: a function from row numbers to tensors, and each row's size.

`training` holds the settings of the run, and is None for held-out posts.
"""

from random import Random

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
from .settings import TrainingSettings
from .slips import carelessly, unfinished

type Batches = tuple[Inputs, np.ndarray]
CUT_SHORT = 0.15  # of the retyped posts
SIDE_DROPOUT = 0.1  # so that each side's own heads learn to answer alone


def token_batches(parts: Parts, table: pa.Table, training: TrainingSettings | None) -> Batches:
    """In training, some posts are mistyped afresh each time, and keep the label of the clean post."""
    texts, tokenizer, layout = table["text"], parts.splitter(), parts.model.config.layout
    tokens, share = tokenize(tokenizer, texts.to_pylist()), training.slips if training else 0.0
    # A lesson is about its whole text, so only posts are cut short.
    may_be_cut = ~table["lesson"].to_numpy() if "lesson" in table.column_names else np.ones(len(table), bool)

    def retyped(row: int, chance: Random) -> str:
        retype = unfinished if may_be_cut[row] and chance.random() < CUT_SHORT else carelessly
        return retype(texts[row].as_py(), chance)

    def inputs(rows: np.ndarray) -> dict[str, torch.Tensor]:
        chance = Random(int(torch.randint(2**62, ())) if share else 0)  # torch's state is what a resumed run restores
        changed = [at for at in range(len(rows)) if chance.random() < share]
        other = tokenize(tokenizer, [retyped(rows[at], chance) for at in changed])
        order = np.arange(len(rows))
        order[changed] = len(rows) + np.arange(len(changed))
        return {"input_ids": torch.from_numpy((tokens.take(rows) + other).padded(order, layout.padding_id))}

    return inputs, word_counts(tokens, layout)


def photo_batches(parts: Parts, table: pa.Table, training: TrainingSettings | None) -> Batches:
    from torchvision.transforms import v2

    from ..files.photos import open_photo

    # The paper's scale, aspect ratio and photometric augmentation.
    crop = v2.RandomResizedCrop((parts.image_processor.size["height"], parts.image_processor.size["width"]))
    change = v2.Compose([crop, v2.RandomHorizontalFlip(), v2.ColorJitter(0.4, 0.4, 0.4)]) if training else v2.Identity()

    def inputs(rows: np.ndarray) -> dict[str, torch.Tensor]:
        photos = [change(open_photo(table["image"][row].as_py()["bytes"])) for row in rows.tolist()]
        return photo_inputs(parts.image_processor, photos)

    return inputs, np.zeros(len(table))


def feature_batches(parts: Parts, table: pa.Table, training: TrainingSettings | None) -> Batches:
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
