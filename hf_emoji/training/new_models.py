"""The models that training starts from, with the best weights at hand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Regex, normalizers

from .. import text
from ..data.privacy import shared_words_in
from ..data.stored import StoredData
from ..errors import UserError
from ..files.downloads import explained
from ..loading import locate
from ..models.bilstm import EmojiBiLSTM
from ..models.configuration import EmojiBiLSTMConfig, EmojiEncoderConfig, EmojiFastTextConfig, EmojiImageConfig
from ..models.encoder import EmojiEncoder
from ..models.fasttext import EmojiFastText
from ..models.fusion import EmojiFusion
from ..models.image import EmojiImage
from ..models.relabelling import relabelled
from ..models.words import EmojiWordModel
from ..parts import Parts
from ..runtime.tokens import MAX_TOKENS
from .characters import imitate_vectors
from .lessons import Lesson
from .lookup import add_lookup
from .pieces import pieces_of
from .settings import TrainingSettings
from .vocabulary import Vocabulary, alphabet_of, only_words, wrapped

FUSION_DROPOUT = 0.3
VECTOR_SPREAD = 0.4
CHARACTER_SIZE = 32
CHARACTER_STATES = {"words": 0, "both": 64, "characters": 128}  # alone, that LSTM must hold every word's meaning


@dataclass
class Ingredients:
    settings: TrainingSettings
    data: StoredData
    posts: list[str]  # those to train on
    lessons: list[Lesson]
    labels: dict[str, Any]
    foreign: Sequence[str] = ()
    sides: tuple[Parts, ...] = ()  # already trained, for an architecture that joins others

    @cached_property
    def words(self) -> list[str]:
        """Those that may be stored, commonest first. Those of lessons that suggest an emoji are there to be learned."""
        taught = [lesson for lesson in self.lessons if lesson.suggest]
        words = shared_words_in([each.text for each in taught], [each.user for each in taught]) if taught else []
        if self.data.report["format_version"] > 1:
            return [*words, *self.data.vectors()]
        posts = self.data.all_posts("train")  # format 1 kept vectors for words that the rule does not allow
        return words + shared_words_in(posts["text"].to_pylist(), posts["author"].to_pylist())


def chosen(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _vector_table(vectors: dict[str, np.ndarray], tokens: list[str], width: int) -> torch.Tensor:
    """Centred rows of one spread, with zeros for tokens that have no vector."""
    table = np.zeros((len(tokens), width), np.float32)
    if rows := [number for number, token in enumerate(tokens) if token in vectors]:
        known = np.stack([vectors[tokens[number]] for number in rows])[:, :width]
        known -= known.mean(0)
        table[rows, : known.shape[1]] = VECTOR_SPREAD * known / (known.std() + 1e-9)
    return torch.from_numpy(table)


def _vocabulary(given: Ingredients) -> Vocabulary:
    return Vocabulary(alphabet_of(given.words), only_words(given.words)[: given.settings.max_words])


def _word_settings(given: Ingredients, vocabulary: Vocabulary) -> dict[str, Any]:
    sizes = chosen(word_size=given.settings.word_size, dropout=given.settings.dropout)
    return given.labels | vocabulary.config() | sizes


def teach_spelling(model: EmojiWordModel, vocabulary: Vocabulary, given: Ingredients) -> None:
    if most := given.settings.lookup_words:
        seen = {
            word
            for post in [*given.posts[:30_000], *given.foreign[:: len(given.foreign) // 5000 + 1]]
            for word in text.words(text.cleaned(post))
        }
        add_lookup(model, vocabulary, sorted(seen - set(vocabulary.tokens)), most, given.settings.seed)


def _with_vocabulary(model: EmojiWordModel, vocabulary: Vocabulary, given: Ingredients) -> Parts:
    model.word_encoder.spellings.copy_(vocabulary.spellings(model.config.max_word_length))
    teach_spelling(model, vocabulary, given)
    return Parts(model, vocabulary.tokenizer())


def new_fasttext(given: Ingredients) -> Parts:
    vocabulary = _vocabulary(given)
    buckets = min(EmojiFastTextConfig.buckets, 20 * len(given.posts))  # fewer posts hold fewer n-grams
    config = EmojiFastTextConfig(
        **_word_settings(given, vocabulary), buckets=buckets, weighs_words=given.settings.weigh_words
    )
    if given.settings.drop_ngrams:
        config.word_ngrams, config.keeps_ngrams = 1, False
    return _with_vocabulary(EmojiFastText(config), vocabulary, given)


def _layers(settings: TrainingSettings) -> dict[str, Any]:
    attention = not settings.no_word_attention
    return {"hidden_size": settings.hidden_size, "num_layers": settings.layers, "word_attention": attention}


def _bilstm_on_pieces(given: Ingredients) -> Parts:
    """The encoder's vectors stay frozen beside the learned ones, so what one language teaches reaches the others."""
    settings, posts = given.settings, given.data.all_posts("train")
    texts = posts["text"].to_pylist() + [lesson.text for lesson in given.lessons]
    authors = posts["author"].to_pylist() + [lesson.user for lesson in given.lessons]
    tokenizer, vectors = pieces_of(Parts.load(locate(str(settings.pieces_of))), texts, authors, settings.max_words)
    tokens, width = tokenizer.convert_ids_to_tokens(range(len(tokenizer))), len(next(iter(vectors.values())))
    sizes = {"vocab_size": len(tokens), "pretrained_size": width, "max_word_length": 1} | _layers(settings)
    sizes |= chosen(word_size=settings.word_size, dropout=settings.dropout)
    model: Any = EmojiBiLSTM(EmojiBiLSTMConfig(**given.labels, **sizes, pieces=True, inputs="words"))
    model.word_encoder.words.weight.zero_()
    # A rare piece is met only a few times, so what it learns must pass undiminished.
    torch.nn.init.eye_(model.word_encoder.join.weight[:, : model.config.word_size])
    model.word_encoder.pretrained.weight.copy_(_vector_table(vectors, tokens, width)).requires_grad_(False)
    return Parts(model, tokenizer)


@torch.no_grad()
def new_bilstm(given: Ingredients) -> Parts:
    if (settings := given.settings).pieces_of:
        return _bilstm_on_pieces(given)
    vectors = given.data.vectors() if settings.vectors != "none" else {}
    vocabulary = _vocabulary(given)
    joined = len(next(iter(vectors.values()))) if vectors and settings.vectors == "join" else 0
    config = EmojiBiLSTMConfig(
        **_word_settings(given, vocabulary),
        inputs=settings.inputs,
        combine=settings.combine,
        pretrained_size=joined * (settings.inputs != "characters"),
        character_size=CHARACTER_SIZE,
        character_hidden_size=CHARACTER_STATES[settings.inputs],
        **_layers(settings),
    )
    model: Any = EmojiBiLSTM(config)
    encoder, start = model.word_encoder, _vector_table(vectors, vocabulary.tokens, config.word_size)
    if config.pretrained_size:
        encoder.pretrained.weight.copy_(_vector_table(vectors, vocabulary.tokens, joined)).requires_grad_(False)
    elif settings.inputs != "characters":
        encoder.words.weight.add_(start)
    if settings.inputs != "words":
        imitate_vectors(encoder, vocabulary, start, settings.slips, settings.seed)
    return _with_vocabulary(model, vocabulary, given)


def new_encoder(given: Ingredients) -> Parts:
    name = given.settings.backbone or "FacebookAI/roberta-base"
    with explained(name):
        source = transformers.AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
        theirs = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if source.config.is_encoder_decoder or theirs.pad_token is None:
        raise UserError(f"{name} is no text encoder. Try FacebookAI/roberta-base")
    # Its tokenizer gets our cleaning first, so that here too an emoji never feeds its own prediction.
    backend, spacing = theirs.backend_tokenizer, [normalizers.Replace(Regex(r"\s+"), " "), normalizers.Strip()]
    backend.no_padding(), backend.no_truncation()
    backend.normalizer = normalizers.Sequence([text.NORMALIZER, *spacing, *filter(None, [backend.normalizer])])
    longest = min(MAX_TOKENS, theirs.model_max_length, getattr(source.config, "max_position_embeddings", MAX_TOKENS))
    config = EmojiEncoderConfig(
        **given.labels | chosen(dropout=given.settings.dropout),
        backbone=source.config.to_diff_dict(),
        word_kinds=len(theirs),
        padding_id=theirs.pad_token_id,
        special_tokens=theirs.num_special_tokens_to_add(),
        max_tokens=longest,
    )
    model = EmojiEncoder(config)
    model.encoder.load_state_dict({key: source.state_dict()[key] for key in model.encoder.state_dict()})
    for key, weights in model.encoder.named_parameters() if given.settings.frozen_layers else ():
        layer = re.search(r"\.(\d+)\.", key)
        weights.requires_grad_(int(layer[1]) >= given.settings.frozen_layers if layer else "embed" not in key)
    return Parts(model, wrapped(backend, theirs.pad_token, theirs.unk_token, longest))


def new_image(given: Ingredients) -> Parts:
    import timm

    settings, labels, backbone = given.settings, given.labels, given.settings.backbone or "resnet101"
    if not timm.is_model(backbone) or ":" in backbone:
        raise UserError(f"timm has no model named '{backbone}'. Try resnet50.a1_in1k")
    architecture = backbone.split(".")[0]
    model = EmojiImage(EmojiImageConfig(**labels, backbone=architecture, **chosen(dropout=settings.dropout)))
    source = model.backbone
    if not settings.random_backbone:
        with explained(f"timm/{backbone}"):
            source = timm.create_model(backbone, pretrained=True, num_classes=0)
        model.backbone.load_state_dict(source.state_dict())
    # The whole photo is resized, not cropped, so that an activation map covers all of it.
    side, trained_with = settings.image_size or source.pretrained_cfg["input_size"][-1], source.pretrained_cfg
    processor = transformers.ViTImageProcessor(
        size={"height": side, "width": side}, image_mean=trained_with["mean"], image_std=trained_with["std"]
    )
    return Parts(model, Vocabulary([], []).tokenizer(), processor)


def new_fusion(given: Ingredients) -> Parts:
    words, photos = given.sides
    dropout = FUSION_DROPOUT if given.settings.dropout is None else given.settings.dropout
    model = EmojiFusion.of(*(relabelled(side.model, given.labels) for side in given.sides), dropout=dropout)
    return Parts(model, words.tokenizer, photos.image_processor)
