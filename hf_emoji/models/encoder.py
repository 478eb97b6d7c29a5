"""Any transformers text encoder under the heads: a teacher, and a baseline."""

from typing import Any

from torch import Tensor
from transformers import AutoConfig, AutoModel

from .base import EmojiModel
from .configuration import EmojiEncoderConfig


class EmojiEncoder(EmojiModel):
    config_class = EmojiEncoderConfig

    def __init__(self, config: EmojiEncoderConfig) -> None:
        super().__init__(config)
        self.encoder = AutoModel.from_config(AutoConfig.for_model(**config.backbone or {"model_type": "bert"}))
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None  # unused weights would stop training on several processes
        self.add_guard()
        self.add_heads(self.encoder.config.hidden_size)

    def word_kinds(self, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        return input_ids.t(), input_ids.t() != self.config.padding_id

    def encode(self, **inputs: Any) -> dict[str, Any]:
        """The mean of the last layer."""
        ids, mask = inputs["input_ids"], inputs["attention_mask"]
        if ids is None:
            raise ValueError("This model needs text: pass input_ids")
        mask = ids != self.config.padding_id if mask is None else mask
        ids, mask = ids[:, : self.config.max_tokens].long(), mask[:, : self.config.max_tokens].long()
        output = self.encoder(input_ids=ids, attention_mask=mask, output_hidden_states=inputs["with_states"])
        embedding = (output.last_hidden_state * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)
        return {"embedding": embedding, "hidden_states": output.hidden_states} | self.guarded(ids.t(), mask.t())
