"""The settings of each architecture, and the label table that they share."""

from dataclasses import fields
from typing import Any

from transformers import PreTrainedConfig

FORMAT_VERSION = 1
TASKS = ("emoji", "category", "subcategory", "cluster")


class EmojiConfig(PreTrainedConfig):
    format_version: int = FORMAT_VERSION
    tasks: list[str] | tuple[str, ...] = TASKS
    # For "category", "subcategory" and "cluster": the group of each emoji, in the order of `id2label`.
    groups: dict[str, list[str]] | None = None
    # How often the logits expect each emoji before they see a post.
    prior: list[float] | None = None
    dropout: float = 0.0

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This checkpoint has format {self.format_version}, from a newer hf_emoji. Upgrade hf_emoji"
            )
        if not self.tasks or not set(self.tasks) <= set(TASKS):
            raise ValueError(f"tasks must be some of {TASKS}, not {self.tasks}")
        self.tasks = [task for task in TASKS if task in self.tasks]
        super().__post_init__(**kwargs)

    def of_each_emoji(self, task: str) -> list[str]:
        emojis = [self.id2label[index] for index in range(self.num_labels)]
        return emojis if task == "emoji" or self.groups is None else self.groups[task]

    def labels_of(self, task: str) -> list[str]:
        """The names of a head's outputs."""
        return list(dict.fromkeys(self.of_each_emoji(task)))

    def prior_of(self, task: str) -> list[float]:
        shares = dict.fromkeys(self.of_each_emoji(task), 0.0)
        for name, share in zip(
            self.of_each_emoji(task), self.prior or [1 / self.num_labels] * self.num_labels, strict=True
        ):
            shares[name] += share
        return list(shares.values())

    def label_table(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("id2label", "label2id", "groups", "prior", "tasks")}

    def architecture(self) -> dict[str, Any]:
        """Every setting of ours but the label table."""
        ours = {field.name for field in fields(self)} - {field.name for field in fields(PreTrainedConfig)}
        return {name: getattr(self, name) for name in sorted(ours - set(self.label_table()))}


class EmojiTextConfig(EmojiConfig):
    """Token ids run: padding, unknown, the alphabet, the alphabet inside a word, then words by falling frequency."""

    vocab_size: int = 2
    alphabet_size: int = 0
    first_singleton_id: int | None = None
    max_word_length: int = 20
    word_size: int = 128
    # Known words come from one table of finished vectors, and only unknown words are spelled out.
    folded: bool = False

    @property
    def inside_word(self) -> range:
        """The ids of characters that continue a word."""
        return range(2 + self.alphabet_size, 2 + 2 * self.alphabet_size)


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
    singleton_dropout: float = 0.5
    word_dropout: float = 0.25
    dropout: float = 0.4


class EmojiFastTextConfig(EmojiTextConfig):
    model_type = "emoji-fasttext"

    word_size: int = 100
    buckets: int = 200_000
    word_ngrams: int = 2
    shortest_ngram: int = 3
    longest_ngram: int = 5
    dropout: float = 0.25


class EmojiImageConfig(EmojiConfig):
    model_type = "emoji-image"

    backbone: str = "resnet101"
    unit_length: bool = False  # towers trained against text compare directions


class EmojiFusionConfig(EmojiConfig):
    model_type = "emoji-fusion"

    text_type: str = "emoji-fasttext"
    text: dict[str, Any] | None = None
    image: dict[str, Any] | None = None
