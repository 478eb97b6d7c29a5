"""The onnxruntime backend."""

import os
import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from ..errors import UserError
from .folder import EXPORT_FILE, GRAPH_FILE, INT8_GRAPH_FILE, WEIGHT_REFERENCE, WEIGHTS_FILE, needed, read_config
from .suggester import Suggester

NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"


def import_onnxruntime() -> Any:
    """Its official builds report to Microsoft, unless a variable says no while they start."""
    if NO_TELEMETRY in os.environ:
        return import_module("onnxruntime")
    os.environ[NO_TELEMETRY] = "1"
    try:
        return import_module("onnxruntime")
    finally:
        os.environ.pop(NO_TELEMETRY, None)


class OnnxBackend:
    reads_text, reads_photos, scale = True, False, 1
    threads = os.cpu_count() or 1  # these layers are too small to share, so whole batches run side by side

    def __init__(self, graph: bytes, weights: dict[str, np.ndarray], folder: Path) -> None:
        self.graph, self.weights, self.folder = graph, weights, folder
        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        names = [name.decode() for name in re.findall(WEIGHT_REFERENCE.format("(.+?)").encode(), graph)]
        full = [each.astype(np.float32) if each.dtype.kind == "f" else each for each in map(weights.__getitem__, names)]
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, full))
        if names:
            options.add_external_initializers([f"model.{name}" for name in names], values)
        self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self.outputs = [output.name for output in self.session.get_outputs()]
        self.width = self(np.ones((1, 1), np.int64), [], ["embedding"])[0].shape[1]

    def __reduce__(self) -> tuple:
        return OnnxBackend, (self.graph, self.weights, self.folder)

    def __call__(self, input_ids: np.ndarray, photos: Sequence[Any], outputs: Sequence[str]) -> list[np.ndarray]:
        return self.session.run(outputs, {"input_ids": input_ids})

    def emoji_rows(self) -> np.ndarray:
        return (self.weights or load_file(needed(self.folder, WEIGHTS_FILE)))["heads.emoji.weight"].astype(np.float32)


def onnx_suggester(folder: Path, exact: bool = False) -> Suggester:
    """For an exported folder, or a checkpoint with a graph."""
    config, exported = read_config(folder), (folder / EXPORT_FILE).exists()
    tokenizer_file, weights_file = needed(folder, "tokenizer.json"), None if exported else needed(folder, WEIGHTS_FILE)
    graphs = (folder / name for name in (EXPORT_FILE, *[INT8_GRAPH_FILE] * (not exact), GRAPH_FILE))
    try:
        tokenizer, weights = Tokenizer.from_file(str(tokenizer_file)), load_file(weights_file) if weights_file else {}
        backend = OnnxBackend(next(filter(Path.exists, graphs)).read_bytes(), weights, folder)
    except Exception as error:  # none of these libraries has a narrower base class
        raise UserError(f"{folder} lacks weights or is damaged ({error}). Copy or download it again") from error
    return Suggester(config, tokenizer, backend)
