"""The build as a `datasets` builder."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import pyarrow as pa
import pyarrow.parquet as pq

from ..files.atomic import digest_of
from ..files.formats import find_files
from ..files.reader import PostReader
from .build import build_dataset
from .rules import BuildRules
from .stored import FORMAT_VERSION, SPLITS, split_file


class EmojiPosts(datasets.ArrowBasedBuilder):
    """`EmojiPosts(["posts.csv"], BuildRules(emojis=20))`, then `download_and_prepare()` and `as_dataset()`.

    To train on the result, use `build_dataset`, which also keeps the vectors and the report.
    """

    def __init__(
        self,
        sources: Sequence[str | Path],
        rules: BuildRules | None = None,
        reader: PostReader | None = None,
        **kwargs: Any,
    ) -> None:
        self.sources, self.rules, self.reader = sources, rules or BuildRules(), reader or PostReader()
        super().__init__(config_id=self._fingerprint(), **kwargs)

    def _fingerprint(self) -> str:
        """The cache goes by content, or an edited file would give its old rows."""
        digest = hashlib.sha256(repr((FORMAT_VERSION, self.rules, self.reader)).encode())
        digest.update(digest_of(find_files(self.rules.exclude)).encode())
        for path in self.reader.files(self.sources):
            for row in self.reader.rows(path):
                photo = self.reader.image(row, path)
                # Not Path, which `datasets` swaps for a function in this module.
                changed = photo.stat().st_mtime_ns if isinstance(photo, os.PathLike) and photo.exists() else None
                digest.update(ascii((row, changed)).encode())
        return digest.hexdigest()[:32]

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(description="Posts labelled with their emoji, category, sub-category and cluster")

    def download_and_prepare(self, *args: Any, **kwargs: Any) -> None:
        with TemporaryDirectory() as scratch:
            self.built = Path(scratch) / "posts"
            super().download_and_prepare(*args, **kwargs)

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        build_dataset(self.sources, self.built, self.rules, self.reader)
        self.info.features = datasets.Features.from_arrow_schema(pq.read_schema(split_file(self.built, "train")))
        return [datasets.SplitGenerator(split, {"path": split_file(self.built, split)}) for split in SPLITS]

    def _generate_tables(self, path: Path) -> Iterator[tuple[Any, pa.Table]]:
        for number, batch in enumerate(pq.ParquetFile(path).iter_batches(1000)):
            yield datasets.builder.Key(0, number), pa.Table.from_batches([batch])
