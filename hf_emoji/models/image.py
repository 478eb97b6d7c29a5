"""The visual model of "Multimodal Emoji Prediction": any timm backbone under the heads."""

from typing import Any

import torch
from torch import Tensor, nn

from .base import EmojiModel
from .configuration import EmojiImageConfig


class EmojiImage(EmojiModel):
    config_class = EmojiImageConfig
    main_input_name = "pixel_values"
    reads_text, reads_photos = False, True
    one_at_a_time = False  # with rounded numbers, so that no photo's scores depend on its batch

    def __init__(self, config: EmojiImageConfig) -> None:
        import timm  # here, because registering this class must not need the photos extra

        super().__init__(config)
        if not timm.is_model(config.backbone):  # other names would make timm fetch a remote config
            raise ValueError(f"timm has no architecture named '{config.backbone}'")
        backbone: Any = timm.create_model(config.backbone, pretrained=False, num_classes=0)
        self.backbone = backbone
        self.add_heads(getattr(backbone, "head_hidden_size", backbone.num_features))

    def pool(self, feature_map: Tensor) -> Tensor:
        embedding = self.backbone.forward_head(feature_map, pre_logits=True)
        return nn.functional.normalize(embedding, dim=1) if self.config.unit_length else embedding

    def _features(self, pixels: Tensor) -> Tensor:
        if self.one_at_a_time:
            return torch.cat([self.backbone.forward_features(each) for each in pixels.split(1)])
        return self.backbone.forward_features(pixels)

    def activation(self, pixel_values: Tensor, weights: Tensor, label: int) -> Tensor:
        """[rows, columns]: where one photo speaks for a label, given a head's weights.

        Each place of the last feature map is pooled and classified alone. Under average pooling, that is exactly Zhou
        et al.'s activation map.
        """
        features = self._features(pixel_values)[0]
        if features.dim() == 2:
            return self._patch_activation(features, weights[label] - weights.mean(0))
        if getattr(self.backbone, "output_fmt", "NCHW") == "NHWC":
            places, rows = features.flatten(0, 1)[:, None, None], features.shape[0]
        else:
            places, rows = features.flatten(1).t()[..., None, None], features.shape[1]
        return (self.pool(places) @ weights[label]).view(rows, -1)

    def _patch_activation(self, tokens: Tensor, direction: Tensor) -> Tensor:
        """A transformer's patches are noisy, and many of the background echo the object without being attended to."""
        extra = getattr(self.backbone, "num_prefix_tokens", 0)  # each patch stands in for the class tokens too
        views = [self.pool(tokens[extra:, None].expand(-1, extra + 1, -1)) @ direction]
        pool: Any = getattr(self.backbone, "attn_pool", None)
        if hasattr(pool, "latent"):
            keys = pool.kv(tokens[extra:]).view(-1, 2, pool.num_heads, pool.head_dim)[:, 0]
            scores = (keys * pool.q(pool.latent[0, 0]).view(pool.num_heads, -1)).sum(2) * pool.scale
            views.append(scores.log_softmax(0).logsumexp(1))
        grid = torch.stack([(each - each.mean()) / each.std().clamp(min=1e-9) for each in views]).sum(0)
        return nn.functional.avg_pool2d(grid.view(1, round(len(grid) ** 0.5), -1), 3, 1, 1, count_include_pad=False)[0]

    def encode(self, **inputs: Any) -> dict[str, Tensor]:
        """Posts without a photo get zeros."""
        pixels, present = inputs["pixel_values"], inputs["image_mask"]
        if pixels is None:
            raise ValueError("This model needs a photo: pass pixel_values")
        if present is None or present.all():
            return {"embedding": self.pool(self._features(pixels))}
        embedding = pixels.new_zeros(len(pixels), self.width)
        if present.any():
            embedding[present] = self.pool(self._features(pixels[present])).to(embedding.dtype)
        return {"embedding": embedding}
