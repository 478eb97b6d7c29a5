"""The `emoji-prediction` pipeline."""

from collections.abc import Sequence
from contextlib import nullcontext
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from transformers import AutoModel, Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from ..checkpoints import checkpoint
from ..loading import PHOTO_TYPES
from ..models.processing import photo_inputs
from ..models.saving import save_model
from .options import RankingOptions
from .suggester import Suggester, as_post
from .tokens import ids_of


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def _one_thread() -> Any:
    """Waking other threads takes longer than one post does. Unlike torch's limit, this binds only the caller."""
    torch.get_num_threads()  # or a new thread's first operation would put torch's limit in place of this one
    return _openmp().limit(limits=1)


class EmojiPipeline(Suggester, Pipeline):
    """Calls go through `Suggester`, which sorts and batches by itself; Pipeline's three steps serve one post."""

    _load_tokenizer = True
    _load_image_processor = False  # looked for below, and only for photo models, because the search is slow
    _load_processor = _load_feature_extractor = _load_video_processor = False

    def __init__(self, model: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(model.eval(), *args, **kwargs)
        self.reads_text = model.config.model_type != "emoji-image"
        self.reads_photos = model.config.model_type in PHOTO_TYPES
        self.image_processor: Any
        if self.reads_photos and self.image_processor is None:
            from transformers import ViTImageProcessor

            self.image_processor = ViTImageProcessor.from_pretrained(model.name_or_path)
        # A copy, since every call of the tokenizer changes its padding and truncation.
        self.prepare(model.config.to_dict(), deepcopy(self.tokenizer.backend_tokenizer), model.width)

    def __call__(
        self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> Any:
        """See `Suggester.__call__`.

        `batch_size` and `num_workers` are accepted as in any pipeline, but batches are sized by their words.
        """
        return super().__call__(inputs, **(self._postprocess_params | options))

    def model_inputs(self, input_ids: np.ndarray, photos: Sequence[Any]) -> dict[str, torch.Tensor]:
        inputs = {"input_ids": torch.from_numpy(input_ids)}
        if photos:
            from ..files.photos import open_photo

            inputs |= photo_inputs(self.image_processor, [open_photo(photo) for photo in photos])
        elif not self.reads_text:
            inputs = {"embedding": torch.zeros(len(input_ids), self.width)}
        return {name: tensor.to(self.device) for name, tensor in inputs.items()}

    def infer(self, input_ids: np.ndarray, photos: Sequence[Any], outputs: Sequence[str]) -> list[np.ndarray]:
        is_small = len(input_ids) == 1 and not photos
        with torch.inference_mode(), _one_thread() if is_small else nullcontext():
            result = self.model(**self.model_inputs(input_ids, photos))
            return [result[name].float().cpu().numpy() for name in outputs]

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        RankingOptions(**options)
        return {}, {}, options

    def preprocess(self, given: Any) -> dict[str, torch.Tensor]:
        text, image = as_post(given)
        return self.model_inputs(np.array([ids_of(self.splitter, text) or [0]]), [] if image is None else [image])

    def _forward(self, inputs: dict[str, torch.Tensor]) -> Any:
        return self.model(**inputs)

    def postprocess(self, result: Any, **options: Any) -> Any:
        ranker = self.ranker(RankingOptions(**options))
        return ranker(result[ranker.output].detach().float().cpu().numpy())[0]

    def save_pretrained(self, save_directory: str | Path) -> None:
        """The stock method marks the folder as a custom pipeline, which then demands `trust_remote_code`."""
        save_model(Path(save_directory), self.model, self.tokenizer, self.image_processor)


PIPELINE_REGISTRY.register_pipeline(
    "emoji-prediction", EmojiPipeline, AutoModel, default={"model": (checkpoint(), None)}
)
