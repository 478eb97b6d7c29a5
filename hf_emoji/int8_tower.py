"""A vision transformer's linear layers in 8 bits, for predicting on an x86 processor."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from .int8 import LEVELS
from .models.image import EmojiImage

ZERO = 128  # inputs are unsigned bytes, which is what these processors multiply fastest


def _steps(rows: Tensor, levels: int) -> Tensor:
    """Each row's own. A few patches hold huge numbers, so one step for all would erase the others."""
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp(min=1e-12) / levels


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias  # so that saving the model still stores the whole weights

    @cached_property
    def packed(self) -> tuple[Tensor, Tensor, Tensor]:
        """The weights in oneDNN's layout, with each output's step and zero."""
        steps = _steps(weights := self.weight.detach(), LEVELS)
        rounded = torch.ops.onednn.qlinear_prepack((weights / steps).round().to(torch.int8), None)
        return rounded, steps.flatten(), torch.zeros(len(steps), dtype=torch.long)

    def __getstate__(self) -> dict[str, Any]:
        """That layout cannot be pickled."""
        return {name: value for name, value in super().__getstate__().items() if name != "packed"}

    def forward(self, inputs: Tensor) -> Tensor:
        steps = _steps(rows := inputs.flatten(0, -2), ZERO - 1)
        rounded = torch.addcmul(torch.tensor(ZERO + 0.5), rows, 1 / steps).to(torch.uint8)
        outputs = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, ZERO, *self.packed, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, outputs, steps, out=outputs).view(*inputs.shape[:-1], -1)


def gains_here() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2")) and torch.backends.mkldnn.is_available()


def speed_up(model: EmojiImage) -> None:
    """Other networks and other processors would gain nothing, and stay as they are."""
    from timm.models import VisionTransformer

    if model.device.type == "cpu" and gains_here() and type(model.backbone) is VisionTransformer:
        model.one_at_a_time = True
        for name, layer in list(model.backbone.blocks.named_modules()):
            if isinstance(layer, nn.Linear) and layer.bias is not None:
                model.backbone.blocks.set_submodule(name, Int8Linear(layer))
