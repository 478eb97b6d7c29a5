"""The one reader: any supported file as a stream of rows."""

import codecs
import re
import zipfile
import zlib
from collections.abc import Collection, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, islice
from lzma import LZMAError
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..settings import check_settings, setting
from .chats import APPS, chat_files, chat_rows, refuse_chats
from .decoding import MAX_ROW, lines_of, text_of, too_long
from .formats import FORMATS, find_files, format_of
from .json_rows import holds_lines, json_document, json_lines
from .parquet import parquet_rows
from .separated import separated_rows
from .tables import NoHeaderError, Reading, Row, plain
from .workbooks import workbook_rows

USER_FIELDS = ("id", "id_str", "did", "username", "screen_name", "handle", "login", "name")
_url = re.compile(r"\s*(?:[a-zA-Z][\w+.-]+://|//|data:|www\.)")


class MissingColumnError(UserError):
    def __init__(self, path: Path, wanted: str, columns: Collection[Any]) -> None:
        self.columns = list(map(str, columns))
        found = ", ".join(repr(column[:40]) for column in self.columns[:30])
        super().__init__(f"{path} has no '{wanted}' column, only {found}. Name one with --text-column")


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
    encoding: str = setting("utf-8", "of text files that have no byte-order mark")
    format: str | None = setting(
        None, "the app that exported a chat; plain for what only looks like one", choices=(*APPS, "plain")
    )

    def __post_init__(self) -> None:
        check_settings(self)
        try:
            codecs.lookup(self.encoding)
        except LookupError as error:
            raise UserError(f"--encoding: there is no '{self.encoding}'. Try utf-16 or cp1252") from error

    def files(self, sources: Iterable[str | Path]) -> list[Path]:
        """The files to build from. A chat export is never taken for plain posts, as its names would become words."""
        if self.format in APPS:
            return chat_files(sources, str(self.format))
        if self.format is None:
            refuse_chats(sources := list(sources))
        return find_files(sources)

    def rows(self, path: Path, reading: Reading | None = None) -> Generator[Row]:
        reading, columns = reading or Reading(), dict[str, None]()
        has_text = has_photo = False
        try:
            for row in self._parse(path, reading):
                if not has_text:
                    columns.update(dict.fromkeys(row))
                    has_text = plain(self.text_column) in map(plain, row)
                    has_photo = has_photo or self.image(row, path) is not None
                reading.rows += 1
                yield row
        except NoHeaderError as error:
            raise MissingColumnError(path, self.text_column, error.likeliest) from error
        except UnicodeError as error:
            raise UserError(f"{path} is not {self.encoding.upper()}. Try --encoding cp1252, or utf-16-le") from error
        except (EOFError, OSError, zipfile.BadZipFile, zlib.error, LZMAError) as error:
            raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
        if columns and not has_text:
            if not has_photo or self.text_column != PostReader.text_column:
                raise MissingColumnError(path, self.text_column, columns)
            reading.skipped[f"any captions, as there is no '{self.text_column}' column"] += 1

    def text(self, row: Row) -> str:
        value = cell(row, self.text_column)
        if isinstance(value, list | dict):
            raise UserError(f"Column '{self.text_column}' holds a {type(value).__name__}. Try --text-column")
        if len(text := "" if value is None else str(value)) > MAX_ROW:
            raise too_long(f"Column '{self.text_column}'")
        return text

    def user(self, row: Row, column: str) -> str | None:
        """An object, as in Twitter's API, stands for its id: its other fields change from post to post."""
        value = cell(row, column)
        if isinstance(value, dict | list):
            ids = [
                found for name in USER_FIELDS if isinstance(value, dict) and (found := cell(value, name)) is not None
            ]
            if not ids:
                raise UserError(f"Column '{column}' holds neither a name nor an object with an id. Try --user-column")
            value = ids[0]
        return None if value is None else str(value).strip() or None

    def image(self, row: Row, path: Path, reading: Reading | None = None) -> Path | bytes | None:
        """The row's photo: embedded bytes, or a path relative to the file. `file_name` is an imagefolder's column."""
        value = cell(row, self.image_column)
        if value is None and path.name.startswith("metadata."):
            value = cell(row, "file_name")
        if isinstance(value, dict):
            value = value.get("bytes") or value.get("path")
        if value is None or isinstance(value, bytes):
            return value
        if _url.match(name := str(value).strip()):
            if reading:
                reading.skipped["photos given as URLs, which are never fetched; their text is read"] += 1
            return None
        return path.parent / name.replace("\\", "/") if name else None

    def _is_header(self, names: Iterable[object]) -> bool:
        return not {plain(self.text_column), plain(self.image_column)}.isdisjoint(map(plain, names))

    def _parse(self, path: Path, reading: Reading) -> Iterator[Row]:
        kind, lines = format_of(path), partial(lines_of, path, self.encoding)
        if self.format in APPS:
            messages = chat_rows(path, str(self.format), self.encoding, reading)
            return ({self.text_column: text, "user": user} for text, user in messages)
        if kind not in FORMATS:
            refuse_chats([path])
            raise UserError(f"Cannot tell the format of {path}. Its name must end in {', '.join(FORMATS)}")
        if kind == ".parquet":
            return map(self._with_decoded_text, parquet_rows(path))
        if kind == ".xlsx":
            return workbook_rows(path, self._is_header, reading)
        if kind in (".csv", ".tsv") or (kind == ".txt" and self._is_table(next(lines(), ""))):
            return separated_rows(path, lines, self._is_header, reading)
        if kind == ".txt":
            return ({self.text_column: line.rstrip("\r\n")} for line in lines())
        pieces = text_of(path, self.encoding)
        pieces = chain([start := "".join(islice(pieces, 40))], pieces)
        is_lines = kind != ".json" or holds_lines(start)
        posts = json_lines(path, pieces) if is_lines else json_document(path, pieces, self._is_header)
        return (post if isinstance(post, dict) else {self.text_column: post} for post in posts)

    def _is_table(self, first_line: str) -> bool:
        """Excel saves "Text" and "Unicode Text" as tab-separated .txt."""
        names = first_line.replace('"', "").split("\t")
        return len(names) > 1 and (self._is_header(names) or self.text_column != PostReader.text_column)

    def _with_decoded_text(self, row: Row) -> Row:
        if isinstance(value := cell(row, self.text_column), bytes):
            row[_header_for(self.text_column, tuple(row))] = value.decode(self.encoding)
        return row
