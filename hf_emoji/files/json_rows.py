"""Posts in JSON Lines, or in one JSON document."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import UserError
from .decoding import lines_so_far
from .tables import IsHeader

MAX_DEPTH = 200
MAX_DOCUMENT = 300_000_000  # characters; unlike every other format, a document is held in memory


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if not (level := [each for each in level if isinstance(each, list | dict)]):
            return False
        level = [child for each in level for child in (each.values() if isinstance(each, dict) else each)]
    return True


def parsed(text: str, name: object, line: int = 1) -> Any:
    try:
        value = json.loads(text)
        if text.count("[") + text.count("{") > MAX_DEPTH and _is_too_deep(value):
            raise RecursionError
    except json.JSONDecodeError as error:
        where = line + min(error.lineno - 1, error.doc.rstrip().count("\n"))
        raise UserError(f"{name}, line {where}: not valid JSON ({error.msg})") from error
    except RecursionError:
        raise UserError(f"{name}, line {line}: JSON may be nested at most {MAX_DEPTH} deep") from None
    return value


def json_lines(path: Path, pieces: Iterable[str]) -> Iterator[Any]:
    lines = (line for part in lines_so_far(pieces, path) for line in part)
    for number, line in enumerate(lines, 1):
        if line.strip():
            value = parsed(line, path, number)
            yield from value if isinstance(value, list) else [value]


def holds_lines(start: str) -> bool:
    """Whether a file that starts like this has a whole value on its first line, and more below."""
    first, _, rest = start.lstrip().partition("\n")
    try:
        parsed(first, "")
    except UserError:
        return False
    return bool(rest.strip())


def json_document(path: Path, pieces: Iterable[str], is_header: IsHeader) -> list[Any]:
    kept, size = [], 0
    for piece in pieces:
        if (size := size + len(piece)) > MAX_DOCUMENT:
            raise UserError(f"{path}: a JSON document may hold at most {MAX_DOCUMENT:,} characters. Save it as .jsonl")
        kept.append(piece)
    document = parsed(text, path) if (text := "".join(kept)).strip() else []
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if is_header(document):
        if all(isinstance(column, dict) for column in document.values()):  # what pandas writes by default
            indices = next(iter(document.values()))
            return [{name: column.get(index) for name, column in document.items()} for index in indices]
        return [document]
    lists = [each for each in document.values() if isinstance(each, list) and each]
    for kind in (dict, str):
        if found := [each for each in lists if isinstance(each[0], kind)]:
            return found[0] if len(found) == 1 else [document]
    return [document]
