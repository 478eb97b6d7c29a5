"""A text model as a folder that runs with onnxruntime and tokenizers alone."""

import json
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from ..errors import UserError
from ..files.atomic import new_folder
from ..inference.exported import FORMAT_VERSION, ExportedModel
from ..inference.ranking import softmax
from ..inference.tokens import MAX_TOKENS, tokenize
from ..loading import ONNX_FILE, load_pipeline, locate
from ..models.base import logits_name

# Different lengths, unknown words and an empty post, so that padding and spelling are both exercised.
PROBES = [
    "ok",
    "pizza night with my best friends, can't wait!",
    "sooooo tiredddd qzxv",
    "",
    "happy birthday " * 20,
    "a b",
]
FLOAT_TOLERANCE = 1e-4  # on logits
INT8_TOLERANCE = 0.15  # on probabilities


class _Graph(torch.nn.Module):
    def __init__(self, model: Any, outputs: list[str]) -> None:
        super().__init__()
        self.model, self.outputs = model, outputs

    def forward(self, input_ids: torch.Tensor) -> tuple[torch.Tensor, ...]:
        result = self.model(input_ids)
        return tuple(result[name] for name in self.outputs)


def export_onnx(model: str | Path, out: str | Path, int8: bool = False, overwrite: bool = False) -> float:
    """Write the folder, and return its largest difference from PyTorch on the probes."""
    suggest = load_pipeline(model, "cpu")
    if suggest.reads_photos:
        raise UserError("Only text models (bilstm, fasttext) can be exported")
    network = suggest.model.float()
    network.word_encoder.fold()
    outputs = [*map(logits_name, network.config.tasks), "embedding"]
    probes = tokenize(suggest.splitter, PROBES).padded(np.arange(len(PROBES)))
    with new_folder(Path(out), "export", [locate(model)], overwrite) as folder:
        _trace(_Graph(network, outputs).eval(), probes[:3, :12], folder / ONNX_FILE, int8)
        config = network.config.label_table() | {
            "model_type": network.config.model_type,
            "export_version": FORMAT_VERSION,
            "alphabet_size": network.config.alphabet_size,
            "embedding_size": network.width,
        }
        (folder / "config.json").write_text(json.dumps(config, ensure_ascii=False), "utf-8")
        suggest.splitter.enable_truncation(MAX_TOKENS)
        suggest.splitter.enable_padding(pad_id=0, pad_token=suggest.tokenizer.pad_token)
        suggest.splitter.save(str(folder / "tokenizer.json"), pretty=False)

        exported, gaps = ExportedModel(folder), []
        for batch in (probes, probes[:1, :1]):
            ours, theirs = (runner.infer(batch, [], outputs[:1])[0] for runner in (suggest, exported))
            gaps.append(np.abs(softmax(ours) - softmax(theirs) if int8 else ours - theirs).max())
        if not (gap := float(np.max(gaps))) <= (INT8_TOLERANCE if int8 else FLOAT_TOLERANCE):
            raise UserError(f"The export differs from PyTorch by {gap:.2g}, so it was not written")
    return gap


def _trace(graph: _Graph, example: np.ndarray, path: Path, int8: bool) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about tracing in general; the check against PyTorch is what counts
        torch.onnx.export(
            graph,
            (torch.from_numpy(example),),
            path,
            dynamo=False,  # the newer exporter unrolls or rejects LSTMs of varying length
            opset_version=17,
            input_names=["input_ids"],
            output_names=graph.outputs,
            dynamic_axes={"input_ids": {0: "posts", 1: "tokens"}, **{name: {0: "posts"} for name in graph.outputs}},
        )
    if int8:
        logging.disable(logging.WARNING)  # advice on pre-processing, sent to the root logger
        try:
            quantize_dynamic(path, path, weight_type=QuantType.QInt8, per_channel=True)
        finally:
            logging.disable(logging.NOTSET)
