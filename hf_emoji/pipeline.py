"""The PyTorch backend, and the `emoji-prediction` pipeline that holds it."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from threadpoolctl import ThreadpoolController
from transformers import AutoModel, Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from .checkpoints import FOLDER, TEXT_MODEL
from .models.processing import photo_inputs
from .parts import Parts
from .runtime.settings import ranking_settings
from .runtime.suggester import Suggester


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def _one_thread() -> Any:
    """Waking other threads takes longer than one post does. Unlike torch's limit, this binds only the caller."""
    torch.get_num_threads()  # or a new thread's first operation would put torch's limit in place of this one
    return _openmp().limit(limits=1)


def mixed_precision(device: torch.device) -> Any:
    """What `accelerate launch --mixed_precision` asked for, if anything."""
    kind = {"bf16": torch.bfloat16, "fp16": torch.float16}.get(os.environ.get("ACCELERATE_MIXED_PRECISION", ""))
    return torch.autocast(device.type, kind) if kind else nullcontext()


class TorchBackend:
    threads = 1  # PyTorch spreads each batch over the cores itself

    def __init__(self, model: Any, image_processor: Any) -> None:
        self.model, self.image_processor = model, image_processor
        self.outputs, self.width = model.output_names, model.width
        self.reads_text, self.reads_photos = model.reads_text, model.reads_photos
        self.text_side, self.image_side = (getattr(model, side, model) for side in ("text_side", "image_side"))

    @property
    def scale(self) -> int:
        """A GPU takes as long to start a small batch as to finish a large one."""
        return 1 if self.model.device.type == "cpu" else 16

    def _pixels(self, photos: Sequence[Any]) -> dict[str, torch.Tensor]:
        from .files.photos import open_photo

        return photo_inputs(self.image_processor, [open_photo(photo) for photo in photos])

    def __call__(self, input_ids: np.ndarray, photos: Sequence[Any], outputs: Sequence[str]) -> list[np.ndarray]:
        inputs = {"input_ids": torch.from_numpy(input_ids)}
        if photos:
            inputs |= self._pixels(photos)
        elif not self.reads_text:
            inputs = {"embedding": torch.zeros(len(input_ids), self.width)}
        device, threads = self.model.device, _one_thread() if len(input_ids) == 1 and not photos else nullcontext()
        with torch.inference_mode(), mixed_precision(device), threads:
            answers = self.model.answer(outputs, **{name: each.to(device) for name, each in inputs.items()})
            return [(answer.float() if answer.is_floating_point() else answer).cpu().numpy() for answer in answers]

    def emoji_rows(self) -> np.ndarray:
        return self.text_side.heads["emoji"].weight.detach().float().cpu().numpy()

    @torch.inference_mode()
    def activation(self, photo: Any, label: int, with_caption: bool) -> np.ndarray:
        side = self.image_side
        weights = (self.model if with_caption else side).heads["emoji"].weight[:, -side.width :]
        return (
            side.activation(self._pixels([photo])["pixel_values"].to(self.model.device), weights, label).cpu().numpy()
        )


class EmojiPipeline(Suggester, Pipeline):
    """A `Suggester` with the PyTorch backend. It sorts and batches by itself, so Pipeline's three steps are one."""

    _load_tokenizer = True
    _load_image_processor = False  # looked for below, and only for photo models, because the search is slow
    _load_processor = _load_feature_extractor = _load_video_processor = False

    def __init__(self, model: Any, tokenizer: Any, image_processor: Any = None, **kwargs: Any) -> None:
        if model.reads_photos and image_processor is None:
            image_processor = transformers.ViTImageProcessor.from_pretrained(model.name_or_path)
        kwargs = {"task": "emoji-prediction"} | kwargs
        Pipeline.__init__(self, model.eval(), tokenizer, image_processor=image_processor, **kwargs)
        splitter = Parts(model, tokenizer).splitter()
        Suggester.__init__(self, model.config.to_dict(), splitter, TorchBackend(model, image_processor))

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        ranking_settings(options)
        self.defaults = options
        return {}, {}, {}

    def preprocess(self, inputs: Any) -> Any:
        return inputs

    def _forward(self, inputs: Any) -> Any:
        return self(inputs)

    postprocess = preprocess

    def save_pretrained(self, save_directory: str | Path, **_: Any) -> None:
        """The stock method marks the folder as a custom pipeline, which then demands `trust_remote_code`."""
        Parts(self.model, self.tokenizer, self.image_processor).save(Path(save_directory))


PIPELINE_REGISTRY.register_pipeline(
    "emoji-prediction", EmojiPipeline, AutoModel, default={"model": (str(FOLDER / TEXT_MODEL), None)}
)
