"""A text model as a folder that runs with onnxruntime and tokenizers alone."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from ..errors import UserError
from ..files.atomic import new_folder
from ..graph import write_graph
from ..loading import load_pipeline, locate
from ..models.layout import FORMAT_VERSION, PADDING
from ..runtime.folder import EXPORT_FILE
from ..runtime.onnx import onnx_suggester
from ..runtime.ranking import softmax
from ..runtime.tokens import MAX_TOKENS, tokenize
from .web import add_web_files, shrink

# Different lengths, unknown words and an empty post, so that padding and spelling are both exercised.
PROBES = ["ok", "pizza night with my friends, can't wait!", "sooooo tiredddd qzxv", "", "happy birthday " * 20, "a b"]
FLOAT_TOLERANCE = 1e-4  # on logits
INT8_TOLERANCE = 0.15  # on probabilities


def export_onnx(
    model: str | Path,
    out: str | Path,
    int8: bool = False,
    overwrite: bool = False,
    web: bool = False,
    languages: Sequence[str] | None = None,
) -> float:
    """Write the folder, and return its largest difference from PyTorch on the probes."""
    if languages and not web:
        raise UserError("--languages goes with --web. Elsewhere, a search takes its languages when it is called")
    suggest = load_pipeline(model, "cpu")
    if not suggest.model.traceable:
        raise UserError("Only bilstm and fasttext models can be exported")
    network = suggest.model.float()
    network.fold()
    probes = tokenize(suggest.splitter, PROBES).padded(np.arange(len(PROBES)))
    with new_folder(Path(out), "export", [locate(model)], overwrite) as folder:
        write_graph(network, folder / EXPORT_FILE, with_weights=True, int8=int8 and network.faster_in_int8)
        if web:
            shrink(folder / EXPORT_FILE)
        elif int8:
            shrink(folder / EXPORT_FILE, {10_000: 127})
        facts = {"model_type": network.config.model_type, "export_version": FORMAT_VERSION}
        facts["languages"] = network.config.languages
        config = network.config.label_table() | network.config.layout._asdict() | facts
        (folder / "config.json").write_text(json.dumps(config, ensure_ascii=False), "utf-8")
        suggest.splitter.enable_truncation(MAX_TOKENS)
        suggest.splitter.enable_padding(pad_id=PADDING, pad_token=suggest.tokenizer.pad_token)
        suggest.splitter.save(str(folder / "tokenizer.json"), pretty=False)
        if web:
            add_web_files(folder, suggest, languages)

        exported, names, gaps = onnx_suggester(folder), network.output_names[:1], []
        for batch in (probes, probes[:1, :1]):
            ours = network.answer(names, input_ids=torch.from_numpy(batch))[0].detach().numpy()
            theirs = exported.backend(batch, [], names)[0]
            gaps.append(np.abs(softmax(ours) - softmax(theirs) if int8 or web else ours - theirs).max())
        if not (gap := float(np.max(gaps))) <= (INT8_TOLERANCE if int8 or web else FLOAT_TOLERANCE):
            raise UserError(f"The export differs from PyTorch by {gap:.2g}, so it was not written")
    return gap
