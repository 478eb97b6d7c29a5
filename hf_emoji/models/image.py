"""The visual model of "Multimodal Emoji Prediction": any timm backbone under the heads."""

from typing import Any

from torch import Tensor, nn

from .base import EmojiModel
from .configuration import EmojiImageConfig


class EmojiImage(EmojiModel):
    config_class = EmojiImageConfig
    main_input_name = "pixel_values"
    reads_text, reads_photos = False, True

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

    def places(self, pixel_values: Tensor) -> Tensor:
        """[rows, columns, width]: each place of one photo's last feature map, pooled alone.

        Under average pooling, classifying these gives exactly Zhou et al.'s activation map.
        """
        features = self.backbone.forward_features(pixel_values)[0]
        if features.dim() == 2:  # a transformer's tokens: each patch stands in for the class tokens too
            extra = getattr(self.backbone, "num_prefix_tokens", 0)
            places, rows = features[extra:, None].expand(-1, extra + 1, -1), round((len(features) - extra) ** 0.5)
        elif getattr(self.backbone, "output_fmt", "NCHW") == "NHWC":
            places, rows = features.flatten(0, 1)[:, None, None], features.shape[0]
        else:
            places, rows = features.flatten(1).t()[..., None, None], features.shape[1]
        return self.pool(places).view(rows, -1, self.width)

    def encode(self, **inputs: Any) -> dict[str, Tensor]:
        """Posts without a photo get zeros."""
        pixels, present = inputs["pixel_values"], inputs["image_mask"]
        if pixels is None:
            raise ValueError("This model needs a photo: pass pixel_values")
        if present is None or present.all():
            return {"embedding": self.pool(self.backbone.forward_features(pixels))}
        embedding = pixels.new_zeros(len(pixels), self.width)
        if present.any():
            embedding[present] = self.pool(self.backbone.forward_features(pixels[present])).to(embedding.dtype)
        return {"embedding": embedding}
