"""Posts in, a data set folder out."""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from datasets import ClassLabel, Features, Image, List, Value

from ..emojis import table
from ..files.atomic import digest_of, new_folder
from ..files.formats import find_files
from ..files.reader import PostReader
from .card import dataset_card
from .clusters import cluster, skip_gram
from .rules import BuildRules
from .selection import Selection
from .staging import key_of, stage
from .stored import FORMAT_VERSION, REPORT_FILE, SPLITS, StoredData, label_table, save_vectors, split_file

logger = logging.getLogger(__name__)

ALL_POSTS = Features(text=Value("string"), emojis=List(Value("string")), source=Value("string"), author=Value("int64"))


def build_dataset(
    sources: Sequence[str | Path],
    out: str | Path,
    rules: BuildRules | None = None,
    reader: PostReader | None = None,
    overwrite: bool = False,
) -> StoredData:
    rules, reader = rules or BuildRules(), reader or PostReader()
    files, plain = reader.files(sources), replace(reader, format="plain")
    # A chat export is named after its people, so names are kept only by someone who describes the posts' origin.
    sources_named = [path.name if rules.terms != BuildRules.terms else f"file {at}" for at, path in enumerate(files, 1)]
    excluded = [key_of(plain.text(row)) for path in find_files(rules.exclude) for row in plain.rows(path)]
    with (
        new_folder(Path(out), "data set", map(Path, sources), overwrite) as folder,
        TemporaryDirectory(dir=folder, prefix=".") as name,
    ):
        scratch = Path(name)
        counts = stage(files, sources_named, reader, rules, scratch)
        logger.info("Dropping duplicates, splitting and balancing")
        selection = Selection(scratch, rules, excluded)
        with selection.db:
            emojis = list(selection.available)
            selection.write_corpus(scratch / "corpus.txt")
            vectors = skip_gram(scratch / "corpus.txt", emojis, selection.shared_words(), rules.seed)
            save_vectors(folder, vectors)
            clusters = cluster(emojis, vectors, rules.clusters, rules.seed)
            _write_splits(folder, selection, clusters, scratch)
        report = {
            "format_version": FORMAT_VERSION,
            "sources": sources_named,
            "rules": asdict(rules) | {"exclude": len(rules.exclude)},
            "rows": counts["rows"],
            "dropped": {"unreadable photo": counts["unreadable photo"], **selection.dropped},
            "unknown_emojis": counts["unknown emojis"],
            "users": selection.users,
            "split_by_user": selection.by_user,
            "words": len(vectors.keys() - table().keys()),
            "has_photos": selection.has_photos,
            "splits": selection.sizes,
            "labels": [
                {"emoji": emoji, "cluster": name, "available": selection.available[emoji]}
                for emoji, name in zip(emojis, clusters, strict=True)
            ],
        }
        digest = digest_of(split_file(folder, split, all_posts) for split in SPLITS for all_posts in (False, True))
        (folder / REPORT_FILE).write_text(json.dumps(report, ensure_ascii=False, indent=1), "utf-8")
        (folder / "README.md").write_text(dataset_card(Path(out).resolve().name, report, digest), "utf-8")
    return StoredData(out)


def _write_splits(folder: Path, selection: Selection, clusters: list[str], photos: Path) -> None:
    emojis = list(selection.available)
    names = {"emoji": emojis, **label_table(emojis, clusters, np.ones(len(emojis)))["groups"]}
    features = Features(
        text=Value("string"), **{task: ClassLabel(names=list(dict.fromkeys(of))) for task, of in names.items()}
    )
    label_of = {task: dict(zip(emojis, features[task].str2int(of), strict=True)) for task, of in names.items()}
    if selection.has_photos:
        features["image"] = Image()

    def labelled(batch: pa.RecordBatch) -> dict[str, Any]:
        found = batch["emoji"].to_pylist()
        columns = {"text": batch["text"], **{task: [of[emoji] for emoji in found] for task, of in label_of.items()}}
        if selection.has_photos:
            columns["image"] = [
                photo and {"bytes": (photos / f"{photo}.jpg").read_bytes(), "path": None}
                for photo in batch["photo"].to_pylist()
            ]
        return columns

    for split in SPLITS:
        _write(split_file(folder, split), features, map(labelled, selection.labelled(split)))
        batches = ({name: batch[name] for name in ALL_POSTS} for batch in selection.with_emojis(split))
        _write(split_file(folder, split, all_posts=True), ALL_POSTS, batches)


def _write(path: Path, features: Features, batches: Iterable[dict[str, Any]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with pq.ParquetWriter(path, features.arrow_schema, compression="zstd") as writer:
        for columns in batches:
            writer.write_table(pa.table(columns, schema=features.arrow_schema))
