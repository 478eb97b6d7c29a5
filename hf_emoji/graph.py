"""A text model as an ONNX graph."""

import warnings
from contextlib import nullcontext
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from wrapt import lazy_import

from .int8 import Int8
from .models.base import EmojiModel
from .models.layout import PADDING, UNKNOWN
from .runtime.folder import WEIGHT_REFERENCE

onnx = lazy_import("onnx")  # a program that only imports transformers has no use for it

POSTS, WORDS = 1024, 12  # that show how far each layer's input reaches


class _Traced(torch.nn.Module):
    def __init__(self, model: EmojiModel, int8: bool) -> None:
        super().__init__()
        self.model, self.arithmetic = model, Int8() if int8 else nullcontext()

    def forward(self, input_ids: torch.Tensor) -> tuple[torch.Tensor, ...]:
        with self.arithmetic:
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


def _random_posts(config: Any) -> torch.Tensor:
    """Of known words, common ones most often, and in every other post a spelled one."""
    chance, layout = torch.Generator().manual_seed(0), config.layout
    ranks = (config.vocab_size - layout.first_word + 1) ** torch.rand(POSTS, WORDS, generator=chance) ** 0.5
    ids = (ranks.long() + layout.first_word - 1).clamp(max=config.vocab_size - 1)
    if layout.alphabet_size:
        ids[::2, : WORDS // 2] = torch.randint(layout.alphabet_size, (POSTS // 2, WORDS // 2), generator=chance)
        ids[::2, : WORDS // 2] += torch.tensor([UNKNOWN + 1] + [layout.inside_word.start] * (WORDS // 2 - 1))
    return ids * (torch.arange(WORDS) <= torch.arange(POSTS)[:, None] // 2 % WORDS)


def write_graph(model: EmojiModel, path: Path, with_weights: bool, int8: bool = False) -> None:
    """Without weights, the graph only names them, and the runtime takes them from the checkpoint beside it."""
    spelled = model.config.layout.inside_word.start
    example = torch.tensor([[UNKNOWN, UNKNOWN, spelled, spelled], [UNKNOWN, PADDING, PADDING, PADDING]])
    module = _Traced(deepcopy(model).float().cpu(), int8).eval()
    if int8:
        with torch.no_grad():
            module(_random_posts(model.config))
    graph = trace(module, {"input_ids": example}, model.output_names, with_weights and not int8)
    for tensor in () if with_weights else graph.graph.initializer:
        onnx.external_data_helper.set_external_data(tensor, WEIGHT_REFERENCE.format(tensor.name.removeprefix("model.")))
        tensor.ClearField("raw_data")
    path.write_bytes(graph.SerializeToString())
