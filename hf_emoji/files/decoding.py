"""A text file, compressed or not, as lines of limited length."""

import codecs
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import IO

import webencodings
from fsspec.core import OpenFile
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import infer_compression

from ..errors import UserError

MAX_ROW = 10_000_000  # characters
CHUNK = 2**18  # bytes


def too_long(place: object) -> UserError:
    return UserError(f"{place}: a row may hold at most {MAX_ROW:,} characters")


def members(archive: zipfile.ZipFile) -> list[str]:
    """Its files, without the hidden ones that macOS adds."""
    return [name for name in archive.namelist() if name[-1] != "/" and not Path(name).name.startswith(".")]


@contextmanager
def _unpacked(path: Path) -> Iterator[IO[bytes]]:
    if (compression := infer_compression(path.name.lower())) != "zip":
        with OpenFile(LocalFileSystem(), str(path), "rb", compression) as file:
            yield file
        return
    with zipfile.ZipFile(path) as archive:
        if len(names := members(archive)) != 1:
            raise UserError(f"{path} holds {len(names)} files, not one. Unpack it, and give the files or their folder")
        with archive.open(names[0]) as file:
            yield file


def decoded(chunks: Iterable[bytes], encoding: str, errors: str = "strict") -> Iterator[str]:
    """A byte-order mark wins over `encoding`."""
    return webencodings.iter_decode(chunks, webencodings.Encoding(encoding, codecs.lookup(encoding)), errors)[0]


def text_of(path: Path, encoding: str) -> Iterator[str]:
    """In pieces."""
    with _unpacked(path) as file:
        yield from decoded(iter(lambda: file.read(CHUNK), b""), encoding)


def lines_so_far(pieces: Iterable[str], name: object) -> Iterator[list[str]]:
    """The lines that each piece completes, with their ends. Only CR and LF end a line."""
    rest, count = "", 0
    for piece in pieces:
        lines = StringIO(rest + piece, newline="").readlines()
        if lines and len(lines[0]) > MAX_ROW:
            raise too_long(f"{name}, line {count + 1}")
        rest = lines.pop() if lines and not lines[-1].endswith("\n") else ""
        count += len(lines)
        yield lines
    yield [rest] if rest else []


def lines_of(path: Path, encoding: str) -> Iterator[str]:
    for lines in lines_so_far(text_of(path, encoding), path):
        yield from lines
