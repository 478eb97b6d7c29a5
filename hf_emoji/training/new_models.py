"""The models that training starts from, with the best weights at hand."""

from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from ..data.stored import StoredData
from ..errors import UserError
from ..files.downloads import explained
from ..models.bilstm import EmojiBiLSTM
from ..models.configuration import EmojiBiLSTMConfig, EmojiFastTextConfig, EmojiImageConfig
from ..models.fasttext import EmojiFastText
from ..models.fusion import EmojiFusion
from ..models.image import EmojiImage
from ..models.relabelling import relabelled
from ..models.words import EmojiWordModel, group_words
from ..parts import Parts
from ..runtime.tokens import Ragged
from .settings import TrainingSettings
from .vocabulary import Vocabulary, choose_vocabulary, count_tokens, with_new_words

FUSION_DROPOUT = 0.3
VECTOR_SPREAD = 0.4


class Ingredients(NamedTuple):
    settings: TrainingSettings
    data: StoredData
    posts: list[str]  # those to train on
    labels: dict[str, Any]
    sides: tuple[Parts, ...] = ()  # already trained, for an architecture that joins others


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


def _word_settings(given: Ingredients, vocabulary: Vocabulary) -> dict[str, Any]:
    chosen = _given(word_size=given.settings.word_size, dropout=given.settings.dropout)
    return given.labels | vocabulary.config() | chosen


def _with_vocabulary(model: EmojiWordModel, vocabulary: Vocabulary) -> Parts:
    model.word_encoder.spellings.copy_(vocabulary.spellings(model.config.max_word_length))
    return Parts(model, vocabulary.tokenizer())


def new_fasttext(given: Ingredients) -> Parts:
    vocabulary = choose_vocabulary(count_tokens(given.posts), given.settings.max_words)
    buckets = min(EmojiFastTextConfig.buckets, 20 * len(given.posts))  # fewer posts hold fewer n-grams
    config = EmojiFastTextConfig(**_word_settings(given, vocabulary), buckets=buckets)
    return _with_vocabulary(EmojiFastText(config), vocabulary)


@torch.no_grad()
def new_bilstm(given: Ingredients) -> Parts:
    settings = given.settings
    vectors = given.data.vectors() if settings.vectors != "none" and settings.inputs != "characters" else {}
    vocabulary = choose_vocabulary(count_tokens(given.posts), settings.max_words, list(vectors))
    joined = len(next(iter(vectors.values()))) if vectors and settings.vectors == "join" else 0
    config = EmojiBiLSTMConfig(
        **_word_settings(given, vocabulary),
        inputs=settings.inputs,
        combine=settings.combine,
        pretrained_size=joined,
        hidden_size=settings.hidden_size,
        num_layers=settings.layers,
        word_attention=not settings.no_word_attention,
    )
    model: Any = EmojiBiLSTM(config)
    if joined:
        model.word_encoder.pretrained.weight.copy_(_vector_table(vectors, vocabulary.tokens, joined))
        model.word_encoder.pretrained.requires_grad_(False)
    elif vectors:
        model.word_encoder.words.weight.add_(_vector_table(vectors, vocabulary.tokens, config.word_size))
    return _with_vocabulary(model, vocabulary)


def new_image(given: Ingredients) -> Parts:
    import timm

    settings, labels = given.settings, given.labels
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
    processor = transformers.ViTImageProcessor(
        size={"height": side, "width": side}, image_mean=trained_with["mean"], image_std=trained_with["std"]
    )
    return Parts(model, Vocabulary([], [], 0).tokenizer(), processor)


def new_fusion(given: Ingredients) -> Parts:
    text, image = given.sides
    dropout = FUSION_DROPOUT if given.settings.dropout is None else given.settings.dropout
    model = EmojiFusion.of(*(relabelled(side.model, given.labels) for side in given.sides), dropout=dropout)
    return Parts(model, text.tokenizer, image.image_processor)


def carried_over(start: Parts, given: Ingredients) -> Parts:
    """A trained model with the new labels and, where it has our tokenizer, the new words."""
    if isinstance(start.model, EmojiWordModel):
        start = _with_words_of(start, given.posts)
    return start._replace(model=relabelled(start.model, given.labels, **_given(dropout=given.settings.dropout)))


@torch.no_grad()
def _with_words_of(parts: Parts, posts: list[str]) -> Parts:
    """Give the posts' frequent unknown words rows of their own, starting at what their spelling gives now."""
    model: Any = parts.model
    tokenizer, added = with_new_words(parts.tokenizer, count_tokens(posts))
    encoder = model.word_encoder
    encoder.fold()
    if added:
        spelled = Ragged.of(parts.tokenizer(added)["input_ids"]).padded(np.arange(len(added)))
        vectors, numbers = encoder.eval()(group_words(torch.from_numpy(spelled), None, model.config))
        encoder.table = torch.nn.Embedding.from_pretrained(torch.cat([encoder.table.weight, vectors[0]]), freeze=False)
        encoder.numbers = torch.cat([encoder.numbers, numbers[0]])
        model.config.vocab_size += len(added)
    return Parts(model, tokenizer)
