"""New models, with the best starting weights at hand."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from ..data.stored import StoredData
from ..errors import UserError
from ..hub.access import explained
from ..models.base import EmojiModel
from ..models.bilstm import EmojiBiLSTM
from ..models.configuration import EmojiBiLSTMConfig, EmojiFastTextConfig, EmojiFusionConfig, EmojiImageConfig
from ..models.fasttext import EmojiFastText
from ..models.fusion import EmojiFusion
from ..models.image import EmojiImage
from .arguments import TrainingSettings
from .vocabulary import Vocabulary, choose_vocabulary, count_tokens

VECTOR_SPREAD = 0.4


class Parts(NamedTuple):
    model: EmojiModel
    tokenizer: Any
    image_processor: Any = None


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _vector_table(vectors: dict[str, np.ndarray], tokens: list[str], width: int) -> torch.Tensor:
    """Centred rows of one spread, with zeros for tokens that have no vector."""
    table = np.zeros((len(tokens), width), np.float32)
    if rows := [number for number, token in enumerate(tokens) if token in vectors]:
        known = np.stack([vectors[tokens[number]] for number in rows])[:, :width]
        known -= known.mean(0)
        table[rows, : known.shape[1]] = VECTOR_SPREAD * known / (known.std() + 1e-9)
    return torch.from_numpy(table)


@torch.no_grad()
def new_text_model(settings: TrainingSettings, data: StoredData, posts: Sequence[str], labels: dict[str, Any]) -> Parts:
    uses_vectors = settings.arch == "bilstm" and settings.vectors != "none" and settings.inputs != "characters"
    vectors = data.vectors() if uses_vectors else {}
    vocabulary = choose_vocabulary(count_tokens(posts), settings.max_words, list(vectors))
    shared = labels | vocabulary.config() | _given(word_size=settings.word_size, dropout=settings.dropout)
    model: Any
    if settings.arch == "fasttext":
        # Fewer posts hold fewer n-grams.
        model = EmojiFastText(EmojiFastTextConfig(**shared, buckets=min(EmojiFastTextConfig.buckets, 20 * len(posts))))
    else:
        joined = len(next(iter(vectors.values()))) if vectors and settings.vectors == "join" else 0
        config = EmojiBiLSTMConfig(
            **shared,
            inputs=settings.inputs,
            combine=settings.combine,
            pretrained_size=joined,
            hidden_size=settings.hidden_size,
            num_layers=settings.layers,
            word_attention=not settings.no_word_attention,
        )
        model = EmojiBiLSTM(config)
        if joined:
            model.word_encoder.pretrained.weight.copy_(
                _vector_table(vectors, vocabulary.tokens, joined)
            ).requires_grad_(False)
        elif vectors:
            model.word_encoder.words.weight.add_(_vector_table(vectors, vocabulary.tokens, config.word_size))
    model.word_encoder.spellings.copy_(vocabulary.spellings(model.config.max_word_length))
    return Parts(model, vocabulary.tokenizer())


def new_image_model(settings: TrainingSettings, labels: dict[str, Any]) -> Parts:
    import timm
    from transformers import ViTImageProcessor

    if not timm.is_model(settings.backbone) or ":" in settings.backbone:
        raise UserError(f"timm has no model named '{settings.backbone}'. Try resnet50.a1_in1k")
    architecture = settings.backbone.split(".")[0]
    model = EmojiImage(EmojiImageConfig(**labels, backbone=architecture, **_given(dropout=settings.dropout)))
    source = model.backbone
    if not settings.random_backbone:
        with explained(f"timm/{settings.backbone}"):
            source = timm.create_model(settings.backbone, pretrained=True, num_classes=0)
        model.backbone.load_state_dict(source.state_dict())
    # The whole photo is resized, not cropped, so that an activation map covers all of it.
    side, trained_with = settings.image_size or source.pretrained_cfg["input_size"][-1], source.pretrained_cfg
    processor = ViTImageProcessor(
        size={"height": side, "width": side}, image_mean=trained_with["mean"], image_std=trained_with["std"]
    )
    return Parts(model, Vocabulary([], [], 0).tokenizer(), processor)


def new_fusion_model(text: EmojiModel, image: EmojiModel, labels: dict[str, Any], **options: Any) -> EmojiFusion:
    """Both sides must already have these labels."""
    sides = {
        "text_type": text.config.model_type,
        "text": text.config.architecture(),
        "image": image.config.architecture(),
    }
    model = EmojiFusion(EmojiFusionConfig(**labels, **sides, **options))
    model.text_side.load_state_dict(text.state_dict())
    model.image_side.load_state_dict(image.state_dict())
    model.add_up_sides()
    return model
