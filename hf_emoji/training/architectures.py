"""What each architecture needs from training. No other file here knows one by name."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple

import pyarrow as pa

from ..models.base import EmojiModel
from ..models.bilstm import EmojiBiLSTM
from ..models.encoder import EmojiEncoder
from ..models.fasttext import EmojiFastText
from ..models.fusion import EmojiFusion
from ..models.image import EmojiImage
from ..parts import Parts
from .batches import Batches, feature_batches, photo_batches, token_batches
from .new_models import Ingredients, new_bilstm, new_encoder, new_fasttext, new_fusion, new_image
from .schedules import Schedules
from .settings import TrainingSettings


class Side(NamedTuple):
    arch: str  # to train, unless there is a trained one
    trained: str | None
    fitting: tuple[str, ...]


class Architecture(NamedTuple):
    model: type[EmojiModel]
    new: Callable[[Ingredients], Parts]
    batches: Callable[[Parts, pa.Table, TrainingSettings | None], Batches]
    schedules: Schedules
    fine_tuning: Schedules | None = None
    sides: Callable[[TrainingSettings], list[Side]] = lambda _: []  # the models to train first
    while_training: Callable[[EmojiModel], AbstractContextManager] = nullcontext


@contextmanager
def _heads_only(model: EmojiModel) -> Iterator[None]:
    """Lift the frozen encoders out, so that they are neither trained nor saved in every checkpoint."""
    sides = (model.text_side, model.image_side)
    lifted = [(side, *each) for side in sides for each in side.named_children() if each[0] not in ("heads", "dropout")]
    for side, name, _ in lifted:
        setattr(side, name, None)
    yield
    for side, name, module in lifted:
        setattr(side, name, module)


ARCHITECTURES = {
    "bilstm": Architecture(
        EmojiBiLSTM,
        new_bilstm,
        token_batches,
        Schedules((30, 6, 3, 3, 3), (16, 32, 64, 128, 256), 2.5e-3, 0.01),
        fine_tuning=Schedules((15, 6, 4, 3, 2), (16, 32, 64, 128, 256), 1e-3, 0.01),
    ),
    "fasttext": Architecture(
        EmojiFastText,
        new_fasttext,
        token_batches,
        Schedules((15, 5, 2, 3, 2), (16, 32, 256, 512, 512), 0.8, 0.0, sparse=True),
    ),
    "encoder": Architecture(
        EmojiEncoder,
        new_encoder,
        token_batches,
        Schedules((10, 4, 3, 2, 1), (16, 32, 32, 64, 64), 5e-5, 0.01, head_rate=20),
    ),
    "image": Architecture(
        EmojiImage, new_image, photo_batches, Schedules((20, 15, 8, 5, 3), (32,) * 5, 1e-4, 0.01, head_rate=10)
    ),
    "fusion": Architecture(
        EmojiFusion,
        new_fusion,
        feature_batches,
        Schedules((40, 20, 10, 6, 4), (16, 64, 128, 256, 256), 1e-3, 0.1),
        sides=lambda settings: [
            Side(settings.text_arch, settings.text_model, ("bilstm", "fasttext", "encoder")),
            Side("image", settings.image_model, ("image",)),
        ],
        while_training=_heads_only,
    ),
}


def name_of(model: EmojiModel) -> str:
    return model.config.model_type.removeprefix("emoji-")
