"""What all architectures share: the output, one linear head per task, and the summed loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, initialization
from transformers.loss.loss_utils import ForSequenceClassificationLoss
from transformers.utils import ModelOutput

from .configuration import EmojiConfig
from .guard import Guard
from .labels import logits_name

ATTENTIONS = ("word_attention", "feature_attention", "word_ids")


@dataclass
class EmojiOutput(ModelOutput):
    loss: Tensor | None = None
    embedding: Tensor | None = None  # [posts, width]
    logits: Tensor | None = None  # [posts, emojis]
    category_logits: Tensor | None = None  # [posts, categories]
    subcategory_logits: Tensor | None = None  # [posts, subcategories]
    cluster_logits: Tensor | None = None  # [posts, clusters]
    readable: Tensor | None = None  # [posts]: false for another language, or gibberish
    word_attention: Tensor | None = None  # [posts, words]
    feature_attention: Tensor | None = None  # [posts, words, 2]: the word's weight, then its characters'
    word_ids: Tensor | None = None  # [posts, words]: the known word that each was read as
    hidden_states: tuple[Tensor, ...] | None = None  # for text, [posts, words, width]: word vectors, then each layer

    def to_tuple(self) -> tuple:
        """By position the logits come first, as in every classifier.

        Among the keys `embedding` stays first, because the stock feature-extraction pipeline takes the first of those.
        """
        return tuple(self[name] for name in sorted(self.keys(), key=lambda name: name == "embedding"))


class EmojiModel(PreTrainedModel):
    """A subclass declares what it reads, builds its encoder, calls `add_heads` and implements `encode`."""

    reads_text, reads_photos = True, False
    traceable = False  # as an ONNX graph
    faster_in_int8 = False
    attends = False  # to words, with weights that can be shown
    accepts_loss_kwargs = False  # or Trainer multiplies the loss by the accumulation steps

    def add_heads(self, width: int) -> None:
        config: EmojiConfig = self.config
        config.settle_labels()
        # Saving writes only the AutoModel entry; the stock classification pipeline needs this one.
        code = f"{type(self).__module__.rpartition('.')[2]}.{type(self).__name__}"
        config.auto_map = getattr(config, "auto_map", {}) | {"AutoModelForSequenceClassification": code}
        self.width, self.labels = width, config.labels
        self.dropout = nn.Dropout(config.dropout)
        self.heads = nn.ModuleDict({task: nn.Linear(width, len(self.labels.names(task))) for task in config.tasks})
        self._group_of = {task: self.labels.numbers(task) for task in config.tasks}
        self.post_init()

    @torch.no_grad()
    def start_at_the_prior(self) -> None:
        """Over many emojis, a bias takes long to learn."""
        for task, head in self.heads.items():
            head.get_parameter("bias").copy_(torch.from_numpy(self.labels.log_prior(task)))

    def add_guard(self) -> None:
        self.guard: Any = Guard(self.config.word_kinds) if self.config.guarded else None

    def word_kinds(self, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        """What a text model's guard sees: each word's kind, and which places hold a word, both [words, posts]."""
        raise NotImplementedError

    def guarded(self, kinds: Tensor, mask: Tensor) -> dict[str, Tensor]:
        return {} if self.guard is None else {"readable": self.guard(kinds, mask)}

    def _init_weights(self, module: nn.Module) -> None:
        """Loading starts a fresh head here. Everything else keeps the weights that PyTorch or timm gave it."""
        if any(module is head for head in self.heads.values()):
            initialization.uniform_(module.weight, -(self.width**-0.5), self.width**-0.5)
            initialization.zeros_(module.bias)

    def _adjust_missing_and_unexpected_keys(self, loading_info: Any) -> None:
        """No public hook sees missing weights, which transformers would leave random."""
        super()._adjust_missing_and_unexpected_keys(loading_info)
        fresh = () if self.config.groups else ("heads.emoji.weight", "heads.emoji.bias")
        if missing := sorted(name for name in loading_info.missing_and_mismatched() if not name.endswith(fresh)):
            raise ValueError(
                f"This checkpoint lacks {len(missing)} of the model's weights, such "
                f"as {missing[0]}. Copy or download it again"
            )

    def encode(self, **inputs: Any) -> dict[str, Any]:
        """The posts' `embedding`, and any attention weights and hidden states."""
        raise NotImplementedError

    def fold(self) -> None:
        """Work out once whatever training left that does not depend on the post."""

    def classify(self, embedding: Tensor) -> dict[str, Tensor]:
        embedding = self.dropout(embedding)
        return {task: head(embedding) for task, head in self.heads.items()}

    def group_of(self, task: str, device: torch.device) -> Tensor:
        """Each emoji's label in a task."""
        return torch.from_numpy(self._group_of[task]).to(device)

    def summed_loss(self, logits: dict[str, Tensor], labels: Tensor) -> Tensor:
        """`labels` holds emoji ids (-100 for none) or distributions over emojis; the other tasks' follow from them."""
        if self.config.groups is None:  # the user's own labels: one class, several, or a number
            return ForSequenceClassificationLoss(labels, logits["emoji"], self.config)
        if labels.dim() == 1:
            labels = labels[:, None] == torch.arange(self.config.num_labels, device=labels.device)
        labels = labels.float()
        losses = []
        for task, scores in logits.items():
            target = labels.new_zeros(scores.shape).index_add_(1, self.group_of(task, labels.device), labels)
            losses.append(-(target * scores.float().log_softmax(1)).sum())
        return torch.stack(losses).sum() / labels.sum().clamp(min=1)

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        pixel_values: Tensor | None = None,
        image_mask: Tensor | None = None,
        embedding: Tensor | None = None,
        labels: Tensor | None = None,
        output_attentions: bool = False,
        output_hidden_states: bool = False,
        return_dict: bool = True,
    ) -> EmojiOutput | tuple:
        """`image_mask` marks the posts that have a photo. A ready `embedding` skips the encoder."""
        encoded: dict[str, Any] = {"embedding": embedding}
        with_states = output_hidden_states or self.config.output_hidden_states
        if embedding is None:
            text = {"input_ids": input_ids, "attention_mask": attention_mask}
            encoded = self.encode(**text, pixel_values=pixel_values, image_mask=image_mask, with_states=with_states)
        logits = self.classify(encoded["embedding"])
        output = EmojiOutput(
            loss=None if labels is None else self.summed_loss(logits, labels),
            embedding=encoded["embedding"],
            **{logits_name(task): scores for task, scores in logits.items()},
            readable=encoded.get("readable"),
            **{name: encoded.get(name) for name in ATTENTIONS if output_attentions},
            hidden_states=encoded.get("hidden_states", (encoded["embedding"],)) if with_states else None,
        )
        return output if return_dict else output.to_tuple()

    @property
    def output_names(self) -> list[str]:
        """What `answer` can give."""
        guarded = any(isinstance(module, Guard) for module in self.modules())
        more = [*["readable"] * guarded, *ATTENTIONS * self.attends]
        return [*map(logits_name, self.config.tasks), "embedding", "word_vector", *more]

    def answer(self, names: Sequence[str], **inputs: Tensor) -> list[Tensor]:
        """Outputs by name, for both backends. `word_vector` is that of each post's first word."""
        output = dict(self(**inputs, output_attentions=True, output_hidden_states="word_vector" in names))
        lowest = output.get("hidden_states", [output["embedding"]])[0]
        output["word_vector"] = lowest[:, 0] if lowest.dim() == 3 else lowest
        return [output[name] for name in names]
