"""The one reader: any supported file as a stream of rows."""

import codecs
import csv
import json
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from lzma import LZMAError
from pathlib import Path
from typing import Any, TextIO

from fsspec.core import OpenFile
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import infer_compression

from ..errors import UserError
from ..settings import setting

Row = dict[str, Any]

FORMATS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".txt", ".xlsx")
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # lines
csv.field_size_limit(2**27)


def format_of(path: Path) -> str:
    name = path.name.lower()
    return Path(Path(name).stem if infer_compression(name) else name).suffix


def find_files(sources: Iterable[str | Path]) -> list[Path]:
    """The named files, and the readable files below the named folders."""
    files = []
    for source in map(Path, sources):
        if source.is_dir():
            below = [path for path in sorted(source.rglob("*")) if path.is_file()]
            # A data set built into the folder is a result, not more posts.
            results = {path.parent for path in below if path.name == ".hf-emoji"}
            found = [
                path
                for path in below
                if format_of(path) in FORMATS
                and results.isdisjoint(path.parents)
                and not any(part.startswith((".", "~$")) for part in path.relative_to(source).parts)
            ]
            if not found:
                raise UserError(f"{source} holds no {', '.join(FORMATS)} file")
            files += found
        elif source.exists():
            files.append(source)
        else:
            raise UserError(f"{source} does not exist")
    return list(dict.fromkeys(files))


def _plain(name: object) -> str:
    return str(name).strip().casefold()


def cell(row: Row, column: str) -> Any:
    """A row's value, whatever the case and spacing of the header."""
    if column in row:
        return row[column]
    return row.get(_header_for(column, tuple(row)))


@lru_cache(maxsize=256)
def _header_for(column: str, headers: tuple[str, ...]) -> str:
    return next((header for header in headers if _plain(header) == _plain(column)), column)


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
        except UnicodeError as error:
            encoding = self.encoding.removesuffix("-sig").upper()
            raise UserError(
                f"{path} is not {encoding}. Name its encoding, for example --encoding cp1252 or utf-16"
            ) from error
        except (EOFError, OSError, zipfile.BadZipFile, zlib.error, LZMAError) as error:
            raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
        if columns and not has_posts:
            raise self._no_text_column(path, columns)

    def text(self, row: Row) -> str:
        value = cell(row, self.text_column)
        if isinstance(value, list | dict):
            raise UserError(
                f"Column '{self.text_column}' holds a {type(value).__name__}, not "
                "text. Choose another with --text-column"
            )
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
        return not {_plain(self.text_column), _plain(self.image_column)}.isdisjoint(map(_plain, names))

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
            yield from self._workbook(path)
        else:
            compression = infer_compression(path.name.lower())
            newline = "" if kind in (".csv", ".tsv") else None
            with OpenFile(LocalFileSystem(), str(path), "rt", compression, self.encoding, newline=newline) as file:
                if kind == ".txt":
                    yield from ({self.text_column: line.removesuffix("\n")} for line in file)
                elif kind in (".csv", ".tsv"):
                    yield from self._separated(path, file)
                else:
                    yield from self._json(path, file)

    def _parquet(self, path: Path) -> Iterator[Row]:
        import pyarrow.parquet  # a third of a second that other formats should not pay

        try:
            for batch in pyarrow.parquet.ParquetFile(path, pre_buffer=False).iter_batches(batch_size=1024):
                yield from batch.to_pylist()
        except pyarrow.ArrowInvalid as error:
            raise UserError(f"{path} is not a whole Parquet file") from error

    def _workbook(self, path: Path) -> Iterator[Row]:
        from openpyxl import load_workbook

        with path.open("rb") as file:
            sheets = load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs record a wrong size
            with_posts = [s for s in sheets if any(map(self._is_header, islice(s.values, HEADER_WITHIN)))]
            for sheet in with_posts or sheets[:1]:
                yield from self._below_header(path, enumerate(sheet.values, 1))

    def _separated(self, path: Path, file: TextIO) -> Iterator[Row]:
        top = list(islice(file, HEADER_WITHIN))
        for skipped, line in enumerate(top):
            headers = {
                separator: next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                for separator in SEPARATORS
            }
            if fitting := [separator for separator, header in headers.items() if self._is_header(header)]:
                separator = max(fitting, key=lambda separator: len(headers[separator]))
                spaced = f"{separator} " in line
                if len(headers[separator]) == 1:
                    separator = "\x1f"  # with one column, commas belong to the post
                records = csv.reader(
                    chain(top[skipped:], file), delimiter=separator, strict=True, skipinitialspace=spaced
                )
                try:
                    yield from self._below_header(path, ((skipped + records.line_num, record) for record in records))
                except csv.Error as error:
                    raise UserError(
                        f"{path}, at or before line {skipped + records.line_num}: a "
                        f"quotation mark is out of place ({error}). "
                        'Put the cell in quotes and double the quotes inside it ("")'
                    ) from error
                return
        if splits := [line.strip().split(separator) for line in top[:5] if line.strip() for separator in SEPARATORS]:
            raise self._no_text_column(path, max(splits, key=len))

    def _below_header(self, path: Path, records: Iterator[tuple[int, Sequence[Any]]]) -> Iterator[Row]:
        """Rows by column name, without the title above the header or the blank rows below it."""
        above = []
        for _, header in islice(records, HEADER_WITHIN):
            if self._is_header(header):
                break
            above.append([name for name in header if name is not None])
        else:
            raise self._no_text_column(path, max(above, key=len, default=[]))
        names = ["" if name is None else str(name).strip() for name in header]
        if twice := [name for name in names if name and list(map(_plain, names)).count(_plain(name)) > 1]:
            raise UserError(f"{path} has two columns named '{twice[0]}'. Rename one")
        for line, record in records:
            # In a one-column table, "" is an empty post; a line with nothing on it is no row.
            if all(map(_is_blank, record)) and not (len(names) == 1 and list(record) == [""]):
                continue
            if not all(map(_is_blank, record[len(names) :])):
                raise UserError(
                    f"{path}, line {line}: {len(record)} cells under {len(names)} "
                    "headers. Quote cells that hold the separator"
                )
            values = chain(record, [None] * len(names))
            yield {
                name or f"column_{number}": value
                for number, (name, value) in enumerate(zip(names, values, strict=False), 1)
                if name or not _is_blank(value)
            }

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
        lists = [
            value for value in document.values() if isinstance(value, list) and value and isinstance(value[0], dict)
        ]
        return lists[0] if len(lists) == 1 else [document]


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
