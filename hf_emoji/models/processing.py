"""The tokenizer and the image processor together, for AutoProcessor."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import BatchFeature, ProcessorMixin


def photo_inputs(image_processor: Any, images: Sequence[Any]) -> dict[str, torch.Tensor]:
    """`pixel_values` and `image_mask` for a batch in which None is a post without a photo."""
    present = torch.tensor([image is not None for image in images])
    pixels = torch.zeros(len(images), 3, image_processor.size["height"], image_processor.size["width"])
    if present.any():
        pixels[present] = image_processor(
            [each for each in images if each is not None], return_tensors="pt"
        ).pixel_values
    return {"pixel_values": pixels, "image_mask": present}


class EmojiProcessor(ProcessorMixin):
    def __init__(self, image_processor: Any = None, tokenizer: Any = None, **kwargs: Any) -> None:
        super().__init__(image_processor, tokenizer, **kwargs)

    def __call__(
        self, images: Any = None, text: str | Sequence[str | None] | None = None, **kwargs: Any
    ) -> BatchFeature:
        """Padded tensors. In a list, None stands for a missing photo or caption."""
        inputs: dict[str, Any] = {}
        if text is not None:
            texts = [text] if isinstance(text, str) else [each or "" for each in text]
            inputs |= self.tokenizer(texts, **{"padding": True, "truncation": True, **kwargs, "return_tensors": "pt"})
        if images is not None:
            inputs.update(photo_inputs(self.image_processor, images if isinstance(images, list | tuple) else [images]))
        return BatchFeature(inputs)
