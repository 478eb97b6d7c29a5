"""Scoring or embedding a file of any size, in flat memory."""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..emojis import sequences_in
from ..errors import UserError
from ..files.atomic import new_file
from ..files.formats import format_of
from ..files.parquet import Columns, schema_for, write_parquet
from ..files.reader import PostReader
from ..files.tables import Reading, Row, plain
from ..files.writer import SPREADSHEETS, check_format, flat, write_lines, write_rows
from ..parallel import is_main, spread
from .history import REMEMBERED
from .ranking import ranker_for
from .settings import RankingSettings
from .suggester import WINDOW, Post, Suggester

logger = logging.getLogger(__name__)

PHOTOS_AT_ONCE = 64
type Entry = tuple[int, Row, Any, Any]  # a row with its number, photo and history
type Answer = Callable[[list[Post], list[Any]], list[Row]]  # from posts and their histories to each row's new columns


class PostFile:
    """One quick pass finds any fault, the columns and the length, before the long work starts."""

    def __init__(self, path: Path, reader: PostReader | None = None) -> None:
        self.path, self.reader = path, reader or PostReader()
        self.columns: Columns = {}
        self.reading = Reading()
        self.names_photos = self.has_photos = False
        seen, long_numbers = set(), dict[str, int]()
        for row in self.reader.rows(path, self.reading):
            self.reader.text(row)
            if (shape := (*row, *map(type, row.values()))) not in seen:
                seen.add(shape)
                for name, value in row.items():
                    self.columns.setdefault(name, set()).add(type(value))
            for name, value in row.items() if int in shape else ():
                if type(value) is int and abs(value) > long_numbers.get(name, 2**53):
                    long_numbers[name] = abs(value)
            if (photo := self.reader.image(row, path, self.reading)) is not None:
                self.names_photos = True
                self.has_photos = self.has_photos or isinstance(photo, bytes) or os.path.isfile(photo)  # noqa: PTH113
        for name, largest in long_numbers.items():
            if largest >= 2**63 or float in self.columns[name]:  # no typed column holds it exactly, so it becomes text
                self.columns[name].add(str)
        self.length = self.reading.rows
        if not self.length:
            raise UserError(f"{path} holds no posts")

    def predict(
        self,
        suggester: Suggester,
        out: Path | None,
        options: RankingSettings,
        history: str | None = None,
        user_column: str | None = None,
        **writing: Any,
    ) -> None:
        """Each row plus `predictions`. A spreadsheet gets them as plain emojis, with `scores` beside.

        With `user_column`, a row's history is `history` followed by the emojis in that user's earlier rows.
        """
        if user_column and plain(user_column) not in map(plain, self.columns):
            raise UserError(f"{self.path} has no '{user_column}' column, only {', '.join(map(repr, self.columns))}")
        first, remembered = sequences_in(history or ""), dict[str | None, deque[str]]()

        def earlier(row: Row) -> Any:
            if not user_column or (user := self.reader.user(row, user_column)) is None:
                return first
            before = tuple(sent := remembered.get(user, first))
            if emojis := sequences_in(self.reader.text(row)):
                remembered[user] = deque([*sent, *emojis], REMEMBERED)
            return before

        for_people = out is not None and format_of(out) in SPREADSHEETS

        def answer(posts: list[Post], histories: list[Any]) -> list[Row]:
            results = suggester(posts, histories if user_column else history, **asdict(options))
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
        self._write(suggester, out, answer, added, earlier, **writing)

    def embed(self, suggester: Suggester, out: Path | None, **writing: Any) -> None:
        """Each row plus `embedding`. A spreadsheet gets one column for each dimension."""
        names = [f"embedding_{number}" for number in range(suggester.width)]
        for_people = out is not None and format_of(out) in SPREADSHEETS

        def answer(posts: list[Post], _: list[Any]) -> list[Row]:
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
        history: Callable[[Row], Any] = lambda _: None,
        overwrite: bool = False,
        progress: Callable[[float], Any] | None = None,
    ) -> None:
        if out:
            check_format(out, self.length)
        with_photos, added = self.names_photos and suggester.reads_photos, set(example)
        if self.names_photos and not with_photos:
            why = "the model reads only text" if self.has_photos else "none of its files exists"
            self.reading.skipped[f"column '{self.reader.image_column}', as {why}"] = 1
        example = example | ({"error": ""} if with_photos else {})
        # An input column with the name of one of ours is kept, under another name.
        taken = set(map(plain, self.columns))
        renamed = {name: _free_name(name, taken) for name in self.columns if plain(name) in example}
        columns = {renamed.get(name, name): types for name, types in self.columns.items()}
        columns |= {name: set() for name in example}
        chunks = self._answered(answer, self._chunks(with_photos, history), renamed, progress)
        if not is_main():
            deque(chunks, 0)
        elif out is None:
            write_lines(sys.stdout, chunks)
        else:
            with new_file(out, [self.path], overwrite, partial(_is_result, added)) as scratch:
                if format_of(out) == ".parquet":
                    source = self.path if format_of(self.path) == ".parquet" else None
                    write_parquet(scratch, schema_for(columns, example, source, renamed), chunks, flat)
                else:
                    separator = self.reading.separator if format_of(self.path) == ".csv" else ","
                    write_rows(scratch, out, list(columns), chunks, separator)
        logger.info(self.reading.summary(self.length))

    def _answered(
        self,
        answer: Answer,
        chunks: Iterator[list[Entry]],
        renamed: dict[str, str],
        progress: Callable[[float], Any] | None,
    ) -> Iterator[list[Row]]:
        def work(chunk: list[Entry]) -> list[Row]:
            opened = [
                _opened(Post(self.reader.text(row), photo), f"{self.path}, row {at}") for at, row, photo, _ in chunk
            ]
            rows = [row for _, row, _, _ in chunk]
            for row in rows if renamed else ():
                row.update({new: row.pop(old) for old, new in renamed.items() if old in row})
            answers = answer([post for post, _ in opened], [history for *_, history in chunk])
            for row, added, (_, error) in zip(rows, answers, opened, strict=True):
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
            for rows in spread(work, chunks):
                yield rows
                bar.update(len(rows))
                done += len(rows)
                if progress is not None:
                    progress(done / self.length)

    def _chunks(self, with_photos: bool, history: Callable[[Row], Any]) -> Iterator[list[Entry]]:
        """A chunk ends early when it holds as many photos as memory should."""
        rows = enumerate(self.reader.rows(self.path), 1)
        while True:
            chunk, photos = [], 0
            for number, row in islice(rows, WINDOW):
                chunk.append((number, row, self.reader.image(row, self.path) if with_photos else None, history(row)))
                if (photos := photos + (chunk[-1][2] is not None)) == PHOTOS_AT_ONCE:
                    break
            if not chunk:
                return
            yield chunk


def _free_name(name: str, taken: set[str]) -> str:
    return _free_name(f"input_{name}", taken) if plain(name) in taken else name


def _is_result(added: set[str], path: Path) -> bool:
    """Whether the file is one table that has the columns which this command adds."""
    reading = Reading()
    with suppress(UserError), closing(PostReader(text_column=min(added)).rows(path, reading)) as rows:
        has_columns = added <= next(rows, {}).keys()
        return has_columns and not +reading.skipped and reading.sheets <= 1
    return False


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
