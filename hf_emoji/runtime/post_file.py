"""Scoring or embedding a file of any size, in flat memory."""

import logging
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm
from wrapt import lazy_import

from ..errors import UserError
from ..files.atomic import new_file
from ..files.formats import format_of
from ..files.reader import PostReader
from ..files.tables import Row
from ..files.writer import SPREADSHEETS, Columns, check_format, write_lines, write_rows
from ..parallel import is_main, spread
from .ranking import ranker_for
from .settings import RankingSettings
from .suggester import WINDOW, Post, Suggester

pa, pq = lazy_import("pyarrow"), lazy_import("pyarrow.parquet")
logger = logging.getLogger(__name__)

PHOTOS_AT_ONCE = 64
Answer = Callable[[list[Post]], list[Row]]  # the columns to add to each post's row


class PostFile:
    """One quick pass finds any fault, the columns and the length, before the long work starts."""

    def __init__(self, path: Path, reader: PostReader | None = None) -> None:
        self.path, self.reader = path, reader or PostReader()
        self.columns: Columns = {}
        self.length, self.has_photos = 0, False
        seen = set()
        for row in self.reader.rows(path):
            self.length += 1
            if (shape := (*row, *map(type, row.values()))) not in seen:
                seen.add(shape)
                self.reader.text(row)
                for name, value in row.items():
                    self.columns.setdefault(name, set()).add(type(value))
            self.has_photos = self.has_photos or self.reader.image(row, path) is not None
        if not self.length:
            raise UserError(f"{path} holds no posts")

    def predict(self, suggester: Suggester, out: Path | None, options: RankingSettings, **writing: Any) -> None:
        """Each row plus `predictions`. A spreadsheet gets them as plain emojis, with `scores` beside."""
        for_people = out is not None and format_of(out) in SPREADSHEETS

        def answer(posts: list[Post]) -> list[Row]:
            results = suggester(posts, **asdict(options))
            if not for_people:
                return [{"predictions": suggestions} for suggestions in results]
            shown, separator = ("emoji", " ") if options.level == "emoji" else ("name", " | ")
            return [
                {
                    "predictions": separator.join(each[shown] for each in found),
                    "scores": " ".join(f"{each['score']:.4f}" for each in found),
                }
                for found in results
            ]

        example = ranker_for(suggester.labels, options).entries[:1]
        added: Row = {"predictions": "", "scores": ""} if for_people else {"predictions": example}
        self._write(suggester, out, answer, added, **writing)

    def embed(self, suggester: Suggester, out: Path | None, **writing: Any) -> None:
        """Each row plus `embedding`. A spreadsheet gets one column for each dimension."""
        names = [f"embedding_{number}" for number in range(suggester.width)]
        for_people = out is not None and format_of(out) in SPREADSHEETS

        def answer(posts: list[Post]) -> list[Row]:
            vectors = suggester.embed(posts)
            if for_people:
                return [dict(zip(names, vector, strict=True)) for vector in vectors.astype(float).round(5).tolist()]
            return [{"embedding": vector} for vector in vectors]

        added: Row = dict.fromkeys(names, 0.0) if for_people else {"embedding": np.zeros(1, np.float32)}
        self._write(suggester, out, answer, added, **writing)

    def _write(
        self,
        suggester: Suggester,
        out: Path | None,
        answer: Answer,
        example: Row,
        overwrite: bool = False,
        progress: Callable[[float], Any] | None = None,
    ) -> None:
        if out:
            check_format(out, self.length)
        with_photos = self.has_photos and suggester.reads_photos
        if self.has_photos and not with_photos:
            logger.warning(f"The model reads only text, so column '{self.reader.image_column}' is left unread")
        example = example | ({"error": ""} if with_photos else {})
        # An input column with the name of one of ours is kept, under another name.
        renamed = {name: _free_name(name, self.columns) for name in example if name in self.columns}
        chunks = self._answered(answer, with_photos, renamed, progress)
        if not is_main():
            for _ in chunks:
                pass
        elif out is None:
            write_lines(sys.stdout, chunks)
        else:
            columns: Columns = {renamed.get(name, name): types for name, types in self.columns.items()} | {
                name: set() for name in example
            }
            with new_file(out, [self.path], overwrite) as scratch:
                types = self._arrow_types(example, renamed) if format_of(out) == ".parquet" else {}
                write_rows(scratch, out, columns, chunks, types)

    def _arrow_types(self, example: Row, renamed: dict[str, str]) -> dict[str, Any]:
        given = pq.read_schema(self.path) if format_of(self.path) == ".parquet" else []
        return {renamed.get(field.name, field.name): field.type for field in given} | {
            name: pa.scalar(value).type for name, value in example.items()
        }

    def _answered(
        self, answer: Answer, with_photos: bool, renamed: dict[str, str], progress: Callable[[float], Any] | None
    ) -> Iterator[list[Row]]:
        def work(chunk: list[tuple[int, Row, Any]]) -> list[Row]:
            opened = [_opened(Post(self.reader.text(row), photo), f"{self.path}, row {at}") for at, row, photo in chunk]
            rows = [{renamed.get(key, key): row[key] for key in row} if renamed else row for _, row, _ in chunk]
            for row, added, (_, error) in zip(rows, answer([post for post, _ in opened]), opened, strict=True):
                row.update(added, **{"error": error} if error else {})
            return rows

        with tqdm(
            desc="Scoring",
            total=self.length,
            unit=" rows",
            unit_scale=True,
            disable=not is_main(),
            delay=1,
            mininterval=1,
        ) as bar:
            done = 0
            for rows in spread(work, self._chunks(with_photos)):
                yield rows
                bar.update(len(rows))
                done += len(rows)
                if progress:
                    progress(done / self.length)

    def _chunks(self, with_photos: bool) -> Iterator[list[tuple[int, Row, Any]]]:
        """A chunk ends early when it holds as many photos as memory should."""
        rows = enumerate(self.reader.rows(self.path), 1)
        while True:
            chunk, photos = [], 0
            for number, row in islice(rows, WINDOW):
                chunk.append((number, row, self.reader.image(row, self.path) if with_photos else None))
                if (photos := photos + (chunk[-1][2] is not None)) == PHOTOS_AT_ONCE:
                    break
            if not chunk:
                return
            yield chunk


def _free_name(name: str, taken: Columns) -> str:
    return _free_name(f"input_{name}", taken) if name in taken else name


def _opened(post: Post, place: str) -> tuple[Post, str | None]:
    """The post with its photo read, or an empty post and the reason."""
    if post.image is None:
        return post, None
    from ..files.photos import open_photo

    try:
        return Post(post.text, open_photo(post.image)), None
    except UserError as error:
        logger.warning(f"{place}: {error}")
        return Post(""), str(error)
