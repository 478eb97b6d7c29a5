"""The settings of each architecture, and the label table that they share."""

from dataclasses import fields
from typing import Any

from transformers import PreTrainedConfig

from .labels import TABLE_FIELDS, TASKS, Labels
from .layout import FORMAT_VERSION, MARGIN_BINS, TokenLayout


class EmojiConfig(PreTrainedConfig):
    keys_to_ignore_at_inference = ["embedding", "readable"]  # so that Trainer predicts logits

    format_version: int = FORMAT_VERSION
    tasks: list[str] | tuple[str, ...] = TASKS
    # For "category", "subcategory" and "cluster": the group of each emoji, in the order of `id2label`.
    groups: dict[str, list[str]] | None = None
    # How often the logits expect each emoji before they see a post.
    prior: list[float] | None = None
    languages: list[str] | None = None  # the codes of those that it reads, if training was told
    dropout: float = 0.0

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(f"Checkpoint format {self.format_version} is from a newer hf_emoji. Upgrade hf_emoji")
        if not self.tasks or not set(self.tasks) <= set(TASKS):
            raise ValueError(f"tasks must be some of {TASKS}, not {self.tasks}")
        self.tasks = [task for task in TASKS if task in self.tasks]
        super().__post_init__(**kwargs)

    def settle_labels(self) -> None:
        """`num_labels` or `id2label` may have put the user's own labels in place of the emojis. They get one head."""
        if self.groups is None or len(self.groups["category"]) != self.num_labels:
            self.groups, self.prior, self.tasks = None, None, ["emoji"]

    def label_table(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in TABLE_FIELDS}

    @property
    def labels(self) -> Labels:
        return Labels(self.label_table())

    @property
    def layout(self) -> TokenLayout:
        return TokenLayout.of(vars(self))

    def architecture(self) -> dict[str, Any]:
        """Every setting of ours but the label table."""
        ours = {field.name for field in fields(self)} - {field.name for field in fields(PreTrainedConfig)}
        return {name: getattr(self, name) for name in sorted(ours - set(TABLE_FIELDS))}


class EmojiTextConfig(EmojiConfig):
    vocab_size: int = 2
    alphabet_size: int = 0
    max_word_length: int = 20
    word_size: int = 128
    pieces: bool = False  # whether its "words" are an encoder's sub-word pieces, so that none is ever spelled
    # Known words come from one table of finished vectors, and only unknown words are spelled out.
    folded: bool = False
    lookup_words: int = 0  # the commonest words, among which the spelling look-up chooses; 0 is no look-up
    lookup_grams: int = 0
    guarded: bool = False  # whether it can tell a post that it cannot read

    @property
    def word_kinds(self) -> int:
        """What the guard tells apart: each known word, and unknown words by how sure the look-up is of them."""
        return self.vocab_size + MARGIN_BINS


class EmojiBiLSTMConfig(EmojiTextConfig):
    model_type = "emoji-bilstm"

    inputs: str = "both"  # or "words", or "characters"
    combine: str = "attention"  # or "concatenate"
    pretrained_size: int = 0  # width of the frozen vectors joined to the learned ones
    character_size: int = 24
    character_hidden_size: int = 32
    hidden_size: int = 128
    num_layers: int = 2
    word_attention: bool = True
    attention_size: int = 64
    word_dropout: float = 0.25
    dropout: float = 0.4


class EmojiFastTextConfig(EmojiTextConfig):
    model_type = "emoji-fasttext"

    word_size: int = 100
    buckets: int = 200_000
    word_ngrams: int = 2
    shortest_ngram: int = 3
    longest_ngram: int = 5
    weighs_words: bool = False  # whether it learns how much each word counts in the mean
    keeps_ngrams: bool = True  # once folded, when only unknown words still need them
    dropout: float = 0.25


class EmojiEncoderConfig(EmojiConfig):
    model_type = "emoji-encoder"

    backbone: dict[str, Any] | None = None  # the transformer's own config
    word_kinds: int = 0
    padding_id: int = 0
    special_tokens: int = 0
    max_tokens: int = 512
    guarded: bool = False
    dropout: float = 0.1


class EmojiImageConfig(EmojiConfig):
    model_type = "emoji-image"

    backbone: str = "resnet101"
    unit_length: bool = False  # towers trained against text compare directions


class EmojiFusionConfig(EmojiConfig):
    model_type = "emoji-fusion"

    text_type: str = "emoji-fasttext"
    text: dict[str, Any] | None = None
    image: dict[str, Any] | None = None
