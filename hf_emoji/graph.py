"""A text model as an ONNX graph."""

import warnings
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from wrapt import lazy_import

from .models.base import EmojiModel
from .models.layout import PADDING, UNKNOWN
from .runtime.folder import WEIGHT_REFERENCE

onnx = lazy_import("onnx")  # a program that only imports transformers has no use for it


class _Traced(torch.nn.Module):
    def __init__(self, model: EmojiModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(self.model.answer(self.model.output_names, input_ids=input_ids))


def trace(module: torch.nn.Module, inputs: dict[str, torch.Tensor], outputs: list[str], folding: bool = True) -> Any:
    """The graph of a module, whose inputs are [posts, anything]."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about tracing in general; the comparison with PyTorch is what counts
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            traced := BytesIO(),  # type: ignore[arg-type]
            dynamo=False,  # the newer exporter unrolls or rejects LSTMs of varying length
            opset_version=17,
            do_constant_folding=folding,
            keep_initializers_as_inputs=True,  # or weights of equal value would be merged
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {0: "posts", 1: "length"} for name in inputs}
            | {name: {0: "posts"} for name in outputs},
        )
    graph = onnx.load_from_string(traced.getvalue())
    del graph.graph.input[len(inputs) :]
    return graph


def write_graph(model: EmojiModel, path: Path, with_weights: bool) -> None:
    """Without weights, the graph only names them, and the runtime takes them from the checkpoint beside it."""
    spelled = model.config.layout.inside_word.start
    example = torch.tensor([[UNKNOWN, UNKNOWN, spelled, spelled], [UNKNOWN, PADDING, PADDING, PADDING]])
    graph = trace(_Traced(deepcopy(model).float().cpu()), {"input_ids": example}, model.output_names, with_weights)
    for tensor in () if with_weights else graph.graph.initializer:
        onnx.external_data_helper.set_external_data(tensor, WEIGHT_REFERENCE.format(tensor.name.removeprefix("model.")))
        tensor.ClearField("raw_data")
    path.write_bytes(graph.SerializeToString())
