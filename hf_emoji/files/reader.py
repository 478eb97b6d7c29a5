"""The one reader: any supported file as a stream of rows."""

import codecs
import json
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from lzma import LZMAError
from pathlib import Path
from typing import Any, TextIO

from fsspec.core import OpenFile
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import infer_compression
from wrapt import lazy_import

from ..errors import UserError, require
from ..settings import setting
from .formats import FORMATS, format_of
from .tables import NoHeaderError, Row, plain, separated_rows, workbook_rows

pa, pq = lazy_import("pyarrow"), lazy_import("pyarrow.parquet")


def cell(row: Row, column: str) -> Any:
    """A row's value, whatever the case and spacing of the header."""
    if column in row:
        return row[column]
    return row.get(_header_for(column, tuple(row)))


@lru_cache(maxsize=256)
def _header_for(column: str, headers: tuple[str, ...]) -> str:
    return next((header for header in headers if plain(header) == plain(column)), column)


@dataclass(frozen=True)
class PostReader:
    """Reads posts from files. Values in text formats stay text: `NA` and `007` are not converted."""

    text_column: str = setting("text", "the column that holds the posts")
    image_column: str = setting("image", "the column that holds photo paths, relative to the file")
    encoding: str = setting("utf-8-sig", "of text files")

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding)
        except LookupError as error:
            raise UserError(f"--encoding: there is no '{self.encoding}'. Try utf-16 or cp1252") from error

    def rows(self, path: Path) -> Iterator[Row]:
        columns: dict[str, None] = {}
        has_posts = False
        try:
            for row in self._parse(path):
                if not has_posts:
                    columns.update(dict.fromkeys(row))
                    has_posts = self._is_header(columns)
                yield row
        except NoHeaderError as error:
            raise self._no_text_column(path, error.likeliest) from error
        except UnicodeError as error:
            encoding = self.encoding.removesuffix("-sig").upper()
            raise UserError(f"{path} is not {encoding}. Try --encoding cp1252, or utf-16") from error
        except (EOFError, OSError, zipfile.BadZipFile, zlib.error, LZMAError) as error:
            raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
        if columns and not has_posts:
            raise self._no_text_column(path, columns)

    def text(self, row: Row) -> str:
        value = cell(row, self.text_column)
        if isinstance(value, list | dict):
            raise UserError(f"Column '{self.text_column}' holds a {type(value).__name__}. Try --text-column")
        return "" if value is None else str(value)

    def image(self, row: Row, path: Path) -> Path | bytes | None:
        """The row's photo: embedded bytes, or a path relative to the file. `file_name` is an imagefolder's column."""
        value = cell(row, self.image_column)
        if value is None and path.name.startswith("metadata."):
            value = cell(row, "file_name")
        if value is None:
            return None
        if isinstance(value, dict):
            value = value.get("bytes") or value.get("path")
        if isinstance(value, bytes):
            return value
        name = "" if value is None else str(value).strip()
        return path.parent / name.replace("\\", "/") if name else None

    def _is_header(self, names: Iterable[object]) -> bool:
        return not {plain(self.text_column), plain(self.image_column)}.isdisjoint(map(plain, names))

    def _no_text_column(self, path: Path, columns: Collection[Any]) -> UserError:
        found = ", ".join(repr(str(column)[:40]) for column in islice(columns, 30))
        return UserError(f"{path} has no '{self.text_column}' column, only {found}. Name one with --text-column")

    def _parse(self, path: Path) -> Iterator[Row]:
        kind = format_of(path)
        if kind not in FORMATS:
            raise UserError(f"Cannot tell the format of {path}. Its name must end in {', '.join(FORMATS)}")
        if kind == ".parquet":
            yield from self._parquet(path)
        elif kind == ".xlsx":
            yield from workbook_rows(path, self._is_header)
        else:
            compression = infer_compression(path.name.lower())
            newline = "" if kind in (".csv", ".tsv") else None
            with OpenFile(LocalFileSystem(), str(path), "rt", compression, self.encoding, newline=newline) as file:
                if kind == ".txt":
                    yield from ({self.text_column: line.removesuffix("\n")} for line in file)
                elif kind in (".csv", ".tsv"):
                    yield from separated_rows(path, file, self._is_header)
                else:
                    yield from self._json(path, file)

    def _parquet(self, path: Path) -> Iterator[Row]:
        require("parquet")
        try:
            for batch in pq.ParquetFile(path, pre_buffer=False).iter_batches(batch_size=1024):
                yield from batch.to_pylist()
        except pa.ArrowInvalid as error:
            raise UserError(f"{path} is not a whole Parquet file") from error

    def _json(self, path: Path, file: TextIO) -> Iterator[Row]:
        """JSON Lines or one JSON document, whichever the file holds."""
        is_document = format_of(path) == ".json"
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                value = json.loads(line)
            except json.JSONDecodeError:
                try:
                    value = json.loads(line + file.read() if is_document else line)
                except json.JSONDecodeError as error:
                    where = number + (error.lineno - 1 if is_document else 0)
                    raise UserError(f"{path}, line {where}: not valid JSON ({error.msg})") from error
            for post in self._json_posts(value) if is_document or isinstance(value, list) else [value]:
                yield post if isinstance(post, dict) else {self.text_column: post}

    def _json_posts(self, document: Any) -> list[Any]:
        if not isinstance(document, dict):
            return document if isinstance(document, list) else [document]
        if self._is_header(document):
            if all(isinstance(column, dict) for column in document.values()):  # what pandas writes by default
                indices = next(iter(document.values()))
                return [{name: column.get(index) for name, column in document.items()} for index in indices]
            return [document]
        lists = [each for each in document.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
        return lists[0] if len(lists) == 1 else [document]
