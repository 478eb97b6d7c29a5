"""A built data set on disk. Reading it needs no network and leaves no cache."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file
from wrapt import lazy_import

from ..emojis import table
from ..errors import UserError, require
from ..files.downloads import download
from ..models.labels import TASKS

pq = lazy_import("pyarrow.parquet")

FORMAT_VERSION = 2
SPLITS = ("train", "validation", "test")
REPORT_FILE = "build.json"
VECTORS_FILE = "vectors.safetensors"


def split_file(folder: Path, split: str, all_posts: bool = False) -> Path:
    return folder / ("all" if all_posts else "data") / f"{split}-00000-of-00001.parquet"


def save_vectors(folder: Path, vectors: dict[str, np.ndarray]) -> None:
    matrix = np.stack(list(vectors.values())).astype(np.float16)
    save_file({"vectors": matrix}, folder / VECTORS_FILE, metadata={"words": " ".join(vectors)})


def label_table(emojis: list[str], clusters: list[str], counts: np.ndarray) -> dict[str, Any]:
    groups = {level: [getattr(table()[emoji], level) for emoji in emojis] for level in ("category", "subcategory")}
    return {
        "id2label": dict(enumerate(emojis)),
        "label2id": {emoji: number for number, emoji in enumerate(emojis)},
        "groups": groups | {"cluster": clusters},
        "prior": [float(f"{share:.5g}") for share in (counts + 0.5) / (counts + 0.5).sum()],
        "tasks": list(TASKS),
    }


class StoredData:
    """What `hf-emoji build` wrote, in a folder or on the Hub."""

    def __init__(self, source: str | Path) -> None:
        require("parquet")
        self.folder = Path(source) if Path(source).exists() else download(str(source), "dataset")
        self.name = Path(source).resolve().name
        if not (self.folder / REPORT_FILE).is_file():
            raise UserError(f"{source} is not a data set. Make one with: hf-emoji build POSTS --out DATA")
        self.report = json.loads((self.folder / REPORT_FILE).read_text("utf-8"))
        if self.report["format_version"] > FORMAT_VERSION:
            raise UserError(f"{source} comes from a newer hf_emoji. Upgrade hf_emoji")
        self.emojis: list[str] = [label["emoji"] for label in self.report["labels"]]
        self.clusters: list[str] = [label["cluster"] for label in self.report["labels"]]
        self.has_photos: bool = self.report["has_photos"]

    def split(self, name: str, columns: list[str] | None = None) -> Any:
        """Balanced single-emoji posts; `emoji` indexes `self.emojis`."""
        return pq.read_table(split_file(self.folder, name), columns=columns)

    def all_posts(self, name: str) -> Any:
        """Every post with an emoji on that side of the split: text, emojis, source, author."""
        return pq.read_table(split_file(self.folder, name, all_posts=True))

    @cached_property
    def training_counts(self) -> np.ndarray:
        return np.bincount(self.split("train", ["emoji"])["emoji"], minlength=len(self.emojis))

    def label_table(self, counts: np.ndarray | None = None) -> dict[str, Any]:
        """The labels as a model's config holds them. The prior comes from `counts`, or from the training split."""
        return label_table(self.emojis, self.clusters, self.training_counts if counts is None else counts)

    def vectors(self) -> dict[str, np.ndarray]:
        with safe_open(self.folder / VECTORS_FILE, "numpy") as file:
            words = file.metadata()["words"].split(" ")
            return dict(zip(words, file.get_tensor("vectors").astype(np.float32), strict=True))
