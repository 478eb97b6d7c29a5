"""Smaller data sets cut from one build, so that every run shares its splits, vectors and clusters."""

import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from ..data.stored import REPORT_FILE, SPLITS, VECTORS_FILE, StoredData, split_file
from ..training.slips import with_slips


def subset(data: StoredData, out: Path, emojis: int, training_posts: int | None, mistyped: bool = False) -> StoredData:
    """The most frequent emojis, with at most so many training posts each. Only `train` and `evaluate` read it."""
    (out / "data").mkdir(parents=True, exist_ok=True)
    chosen = np.sort(np.argsort([-label["available"] for label in data.report["labels"]], kind="stable")[:emojis])
    sizes = {}
    for split in SPLITS:
        table = data.split(split, ["text", "emoji", *["image"] * data.has_photos])
        labels, limit = table["emoji"].to_numpy(), training_posts if split == "train" else None
        rows = np.sort(np.concatenate([np.flatnonzero(labels == label)[:limit] for label in chosen]))
        table = table.take(rows).set_column(1, "emoji", [np.searchsorted(chosen, labels[rows])])
        if mistyped:
            table = table.set_column(0, "text", [with_slips(table["text"].to_pylist())])
        pq.write_table(table.replace_schema_metadata(), split_file(out, split))
        sizes[split] = len(rows)
    shutil.copyfile(data.folder / VECTORS_FILE, out / VECTORS_FILE)
    if data.report["format_version"] == 1:  # there, training finds the words that it may store in these posts
        (out / "all").mkdir(exist_ok=True)
        shutil.copyfile(*(split_file(folder, "train", all_posts=True) for folder in (data.folder, out)))
    report = data.report | {"labels": [data.report["labels"][label] for label in chosen], "splits": sizes}
    (out / REPORT_FILE).write_text(json.dumps(report))
    return StoredData(out)
