"""Tracing a model's LSTMs and linear layers as onnxruntime's 8-bit operators.

Each layer's input is scaled by a fixed range, not by that of the batch, so a post's scores never depend on other posts.
The weights are rounded inside the graph, when it loads, so a checkpoint stores them only once.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear, pad
from torch.overrides import TorchFunctionMode

LEVELS = 64  # of a weight, on each side of zero. With more, sums overflow on x86 processors that lack VNNI
SATURATED = 30.0  # a gate's input that gives exactly 1
ONNX_GATES = [0, 3, 1, 2]  # input, output, forget and cell, by their places in PyTorch


class _Operator(torch.autograd.Function):
    """One of onnxruntime's own operators. Tracing needs only the shape of its result."""

    @staticmethod
    def forward(_: Any, name: str, shape: list[int], attributes: dict[str, int], *inputs: Any) -> Tensor:
        return torch.zeros(shape)

    @staticmethod
    def symbolic(graph: Any, name: str, shape: list[int], attributes: dict[str, int], *inputs: Any) -> Any:
        absent = torch._C.OptionalType.ofTensor()
        given = [graph.op("prim::Constant").setType(absent) if each is None else each for each in inputs]
        if name == "MatMulIntegerToFloat":  # which takes bytes, made with its own scale and zero
            given[0] = graph.op("QuantizeLinear", given[0], given[2], given[4])
        result = graph.op(f"com.microsoft::{name}", *given, **attributes)
        # Unless it knows that an LSTM has one direction, the exporter adds a test of that to the graph.
        sizes = [None, 1, None, None] if name == "DynamicQuantizeLSTM" else [None] * len(shape)
        return result.setType(inputs[0].type().with_sizes(sizes))


def _rounded(weights: Tensor) -> tuple[Tensor, Tensor]:
    """From [outputs, inputs] to bytes [inputs, outputs], and each output's scale."""
    scales = weights.abs().amax(1).clamp(min=1e-12) / LEVELS
    return (weights.t() / scales).round().to(torch.int8), scales


def _linear(reach: float, inputs: Tensor, weights: Tensor, bias: Tensor | None = None) -> Tensor:
    rounded, scales = _rounded(weights)
    step, zero = torch.tensor(reach / 127), torch.tensor(128, dtype=torch.uint8)
    shape = [*map(int, inputs.shape[:-1]), int(weights.shape[0])]
    return _Operator.apply("MatMulIntegerToFloat", shape, {}, inputs, rounded, step, scales, zero, None, bias)


def _lstm(reach: float, inputs: Tensor, _: Any, weights: list[Tensor], *__: Any) -> tuple[Tensor, Tensor, Tensor]:
    """The operator scales by the least and greatest number that it meets, in the input and in each step's state.

    So the input gets two more columns that hold its limits, and the state two more units that are always the extremes.
    """
    size, ends = int(weights[1].shape[1]), torch.tensor([-1.0, 1.0])

    def by_gate(each: Tensor) -> Tensor:
        return each.reshape(4, size, -1)[ONNX_GATES]

    (from_input, input_scales), (from_state, state_scales) = (
        _rounded(pad(by_gate(each), (0, 2, 0, 2)).flatten(0, 1)) for each in weights[:2]
    )
    held = SATURATED * torch.stack([ends.abs(), ends.abs(), ends.abs(), ends])
    bias = torch.cat([by_gate(weights[2] + weights[3])[..., 0], held], dim=1).view(1, -1)
    limited = torch.cat([inputs.clamp(-reach, reach), 0 * inputs[..., :2] + reach * ends], dim=2)
    zeros = torch.zeros(1, 4 * (size + 2), dtype=torch.int8)
    outputs = _Operator.apply(
        "DynamicQuantizeLSTM",
        [int(inputs.shape[0]), 1, int(inputs.shape[1]), size + 2],
        {"hidden_size_i": size + 2},
        *(limited, from_input[None], from_state[None], pad(bias, (0, 4 * (size + 2))), None, None, None, None),
        *(input_scales[None], zeros, state_scales[None], zeros),
    )
    return outputs[..., :size].squeeze(1), outputs, outputs  # no layer here uses the final state or cell


REPLACEMENTS: dict[Callable, Callable] = {linear: _linear, torch.lstm: _lstm}


class Int8(TorchFunctionMode):
    """A run measures how far each layer's input reaches, and a trace then replaces the layer."""

    def __init__(self) -> None:
        super().__init__()
        self.reaches: dict[int, float] = {}

    def __torch_function__(self, function: Callable, _: Any, arguments: Any = (), options: Any = None) -> Any:
        if function in REPLACEMENTS:
            layer = (arguments[1] if function is linear else arguments[2][0]).data_ptr()
            if torch.jit.is_tracing():
                return REPLACEMENTS[function](self.reaches[layer], *arguments)
            self.reaches[layer] = max(self.reaches.get(layer, 1e-6), arguments[0].abs().max().item())
        return function(*arguments, **options or {})
