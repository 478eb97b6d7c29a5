"""What all four architectures share: the output, one linear head per task, and the summed loss."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.utils import ModelOutput

from .configuration import EmojiConfig


@dataclass
class EmojiOutput(ModelOutput):
    """Without labels `embedding` comes first, which is where the stock feature-extraction pipeline looks."""

    loss: Tensor | None = None
    embedding: Tensor | None = None  # [posts, width]
    logits: Tensor | None = None  # [posts, emojis]
    category_logits: Tensor | None = None  # [posts, categories]
    subcategory_logits: Tensor | None = None  # [posts, subcategories]
    cluster_logits: Tensor | None = None  # [posts, clusters]
    word_attention: Tensor | None = None  # [posts, words]
    feature_attention: Tensor | None = None  # [posts, words, 2]: the word's weight, then its characters'


def logits_name(task: str) -> str:
    return "logits" if task == "emoji" else f"{task}_logits"


class EmojiModel(PreTrainedModel):
    """A subclass builds its encoder, calls `add_heads` and implements `encode`."""

    accepts_loss_kwargs = False  # or Trainer multiplies the loss by the accumulation steps

    def add_heads(self, width: int) -> None:
        config: EmojiConfig = self.config
        self.width = width
        self.dropout = nn.Dropout(config.dropout)
        self.heads = nn.ModuleDict({task: nn.Linear(width, len(config.labels_of(task))) for task in config.tasks})
        self._group_of: dict[tuple[str, torch.device], Tensor] = {}
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """Every module keeps the starting weights that PyTorch or timm gave it."""

    def _adjust_missing_and_unexpected_keys(self, loading_info: Any) -> None:
        super()._adjust_missing_and_unexpected_keys(loading_info)
        if missing := sorted(loading_info.missing_and_mismatched()):
            raise ValueError(
                f"This checkpoint lacks {len(missing)} of the model's weights, such "
                f"as {missing[0]}. Copy or download it again"
            )

    def encode(self, **inputs: Any) -> dict[str, Tensor]:
        """The posts' `embedding`, and any attention weights."""
        raise NotImplementedError

    def classify(self, embedding: Tensor) -> dict[str, Tensor]:
        embedding = self.dropout(embedding)
        return {task: head(embedding) for task, head in self.heads.items()}

    def group_of(self, task: str, device: torch.device) -> Tensor:
        """Each emoji's label in a task."""
        if (task, device) not in self._group_of:
            numbers = {name: number for number, name in enumerate(self.config.labels_of(task))}
            self._group_of[task, device] = torch.tensor(
                [numbers[name] for name in self.config.of_each_emoji(task)], device=device
            )
        return self._group_of[task, device]

    def summed_loss(self, logits: dict[str, Tensor], labels: Tensor) -> Tensor:
        """`labels` holds emoji ids (-100 for none) or distributions over emojis; the other tasks' follow from them."""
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
        return_dict: bool = True,
    ) -> EmojiOutput | tuple:
        """`image_mask` marks the posts that have a photo. A ready `embedding` skips the encoder."""
        if embedding is None:
            encoded = self.encode(
                input_ids=input_ids, attention_mask=attention_mask, pixel_values=pixel_values, image_mask=image_mask
            )
            embedding = encoded.pop("embedding")
        else:
            encoded = {}
        logits = self.classify(embedding)
        output = EmojiOutput(
            loss=None if labels is None else self.summed_loss(logits, labels),
            embedding=embedding,
            **{logits_name(task): scores for task, scores in logits.items()},
            **(encoded if output_attentions else {}),
        )
        return output if return_dict else output.to_tuple()
