"""The files in a model's folder."""

import json
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..models.layout import FORMAT_VERSION

WEIGHTS_FILE = "model.safetensors"
GRAPH_FILE = "graph.onnx"  # beside a checkpoint, whose weights it uses
INT8_GRAPH_FILE = "graph-int8.onnx"  # the same in 8-bit arithmetic, where that is faster
WEIGHT_REFERENCE = "<weights:{}>"  # what a graph holds in place of each tensor
EXPORT_FILE = "model.onnx"  # holds its own weights


def read_config(folder: Path) -> dict[str, Any]:
    path = folder / "config.json"
    try:
        config = json.loads(path.read_bytes()) if path.is_file() else {}
    except json.JSONDecodeError as error:
        raise UserError(f"{path} is damaged: {error}") from error
    if not str(config.get("model_type")).startswith("emoji-"):
        raise UserError(f"{folder} is not an hf_emoji model: it has no config.json that says so")
    if max(config.get("format_version", 0), config.get("export_version", 0)) > FORMAT_VERSION:
        raise UserError(f"{folder} comes from a newer hf_emoji. Upgrade hf_emoji")
    return config


def has_photo_side(folder: Path) -> bool:
    return (folder / "preprocessor_config.json").exists()


def needed(folder: Path, name: str) -> Path:
    for path in folder.glob(name):
        return path
    exported = (folder / EXPORT_FILE).exists()
    advice = "This needs the trained model's folder, not an exported one" if exported else "Copy or download it again"
    raise UserError(f"{folder} has no {name.replace('*', '')}. {advice}")
