"""A vision transformer's linear layers in 8 bits, for predicting on a CPU with VNNI instructions."""

import torch
from torch import Tensor, nn

from .models.image import EmojiImage


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Bytes, and each row's scale. A few patches hold huge numbers, so one scale for all would erase the others."""
    scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp(min=1e-12) / 127
    return (rows / scales).round_().to(torch.int8), scales


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias  # so that saving the model still stores the whole weights
        self.rounded, self.scales = (each.t() for each in _rounded(layer.weight.detach()))

    def forward(self, inputs: Tensor) -> Tensor:
        rounded, scales = _rounded(inputs.flatten(0, -2))
        outputs = torch._int_mm(rounded, self.rounded).float().mul_(scales)
        return torch.addcmul(self.bias, outputs, self.scales, out=outputs).view(*inputs.shape[:-1], -1)


def speed_up(model: EmojiImage) -> None:
    """Other networks and other processors would gain nothing, and stay as they are."""
    from timm.models import VisionTransformer

    has_vnni = model.device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_vnni")
    if has_vnni and type(model.backbone) is VisionTransformer:
        model.one_at_a_time = True
        for name, layer in list(model.backbone.blocks.named_modules()):
            if isinstance(layer, nn.Linear) and layer.bias is not None:
                model.backbone.blocks.set_submodule(name, Int8Linear(layer))
