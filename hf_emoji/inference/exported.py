"""An exported model, run by onnxruntime without torch."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from ..errors import UserError
from ..loading import ONNX_FILE, read_config
from .suggester import Suggester

FORMAT_VERSION = 1


class ExportedModel(Suggester):
    def __init__(self, folder: Path) -> None:
        config = read_config(folder)
        if config["export_version"] > FORMAT_VERSION:
            raise UserError(f"{folder} was exported by a newer hf_emoji. Upgrade hf_emoji")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # these layers are too small to share; whole batches run side by side
        try:
            self.session = onnxruntime.InferenceSession(folder / ONNX_FILE, options, ["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # neither library has a narrower base class
            raise UserError(f"{folder} is damaged ({error}). Export the model again") from error
        self.prepare(config, tokenizer, config["embedding_size"])

    def infer(self, input_ids: np.ndarray, photos: Sequence[Any], outputs: Sequence[str]) -> list[np.ndarray]:
        return self.session.run(outputs, {"input_ids": input_ids})

    def map_batches(self, work: Callable[[np.ndarray], Any], batches: list[np.ndarray]) -> Iterable[Any]:
        if len(batches) < 2:
            return map(work, batches)
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return list(threads.map(work, batches))
