"""Middle fusion, from "Multimodal Emoji Prediction": a linear classifier over both sides' vectors."""

from typing import Any

import torch
from torch import Tensor

from .base import EmojiModel
from .bilstm import EmojiBiLSTM
from .configuration import EmojiFusionConfig, EmojiImageConfig
from .encoder import EmojiEncoder
from .fasttext import EmojiFastText
from .image import EmojiImage

TEXT_SIDES = {side.config_class.model_type: side for side in (EmojiBiLSTM, EmojiFastText, EmojiEncoder)}


class EmojiFusion(EmojiModel):
    """A missing side is zeros in the embedding, and the other side's own heads answer."""

    config_class = EmojiFusionConfig
    reads_photos = True

    def __init__(self, config: EmojiFusionConfig) -> None:
        super().__init__(config)
        text_class = TEXT_SIDES[config.text_type]
        self.text_side = text_class(text_class.config_class(**(config.text or {}), **config.label_table()))
        self.image_side = EmojiImage(EmojiImageConfig(**(config.image or {}), **config.label_table()))
        self.attends = self.text_side.attends
        self.add_heads(self.text_side.width + self.image_side.width)

    @classmethod
    def of(cls, text: EmojiModel, image: EmojiModel, **options: Any) -> "EmojiFusion":
        """From two trained sides that have the same labels."""
        sides = {"text": text.config.architecture(), "image": image.config.architecture()}
        options["text_type"] = text.config.model_type
        model = cls(EmojiFusionConfig(**text.config.label_table(), **sides, **options))
        model.text_side.load_state_dict(text.state_dict())
        model.image_side.load_state_dict(image.state_dict())
        model.add_up_sides()
        return model

    def encode(self, **inputs: Any) -> dict[str, Tensor]:
        ids, mask, pixels = inputs["input_ids"], inputs["attention_mask"], inputs["pixel_values"]
        if ids is None and pixels is None:
            raise ValueError("This model needs input_ids, pixel_values or both")
        posts = len(pixels if ids is None else ids)
        zeros = torch.zeros(posts, self.width, device=self.device, dtype=self.dtype)
        text, image = zeros.split([self.text_side.width, self.image_side.width], dim=1)
        encoded = {}
        if ids is not None:
            encoded = self.text_side.encode(**inputs)
            layout = self.config.layout
            tokens = (ids != layout.padding_id if mask is None else mask).sum(1, keepdim=True)
            text = encoded["embedding"] * (tokens > layout.special_tokens)
        if pixels is not None:
            image = self.image_side.encode(**inputs)["embedding"]
        if "readable" in encoded:  # a photo answers alone if its caption cannot be read
            has_photo = (image != 0).any(1)
            text = text * (encoded["readable"] | ~has_photo)[:, None]
            encoded["readable"] = encoded["readable"] | has_photo
        return encoded | {"embedding": torch.cat([text, image], dim=1)}

    def classify(self, embedding: Tensor) -> dict[str, Tensor]:
        text, image = embedding.split([self.text_side.width, self.image_side.width], dim=1)
        has_text, has_image = (text != 0).any(1, keepdim=True), (image != 0).any(1, keepdim=True)
        by_text = self.text_side.classify(text)
        if not self.training and not has_image.any():  # in training, every head must take part in every process
            return by_text
        by_image = self.image_side.classify(image)
        return {
            task: torch.where(has_image, torch.where(has_text, joint, by_image[task]), by_text[task])
            for task, joint in super().classify(embedding).items()
        }

    @torch.no_grad()
    def add_up_sides(self, text_weight: float = 1.0) -> None:
        """Start the joint heads at the sum of the sides' logits, with the prior counted once."""
        for task in self.config.tasks:
            text, image, joint = (side.heads[task].state_dict() for side in (self.text_side, self.image_side, self))
            joint["weight"].copy_(torch.cat([text_weight * text["weight"], image["weight"]], dim=1))
            evidence = text["bias"] - torch.from_numpy(self.labels.log_prior(task))
            joint["bias"].copy_(text_weight * evidence + image["bias"])
