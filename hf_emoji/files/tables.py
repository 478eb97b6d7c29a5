"""What tables of every format share: finding the header under a title, and naming the cells below it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

from ..errors import UserError

type Row = dict[str, Any]
type Record = Sequence[Any]
type IsHeader = Callable[[Iterable[object]], bool]

HEADER_WITHIN = 50  # rows


@dataclass
class Reading:
    """What came to light while files were read."""

    rows: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    separator: str = ","
    sheets: int = 0

    def summary(self, written: int | None = None) -> str:
        wrote = "" if written is None else f" and wrote {written:,}"
        skipped = "; ".join(f"{what} ({count:,})" for what, count in self.skipped.items() if count) or "nothing"
        return f"Read {self.rows:,} row{'s' * (self.rows != 1)}{wrote}. Skipped: {skipped}."


class NoHeaderError(Exception):
    def __init__(self, top: Iterable[Record]) -> None:
        self.likeliest = max(([name for name in record if not is_blank(name)] for record in top), key=len, default=[])


def plain(name: object) -> str:
    return str(name).strip().casefold()


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _filled(record: Record) -> list[int]:
    return [column for column, value in enumerate(record) if not is_blank(value)]


def header_place(top: Sequence[Record], is_header: IsHeader) -> int | None:
    """The first row that names the posts' column, if only titles are above it. Otherwise that name is a value."""
    place = next((place for place, record in enumerate(top) if is_header(record)), None)
    if place is None:
        return None
    header, set_apart = _filled(top[place]), place > 0 and not _filled(top[place - 1])

    def is_title(cells: list[int]) -> bool:
        if set_apart and cells[0] <= header[0] and len(cells) < max(2, min(4, len(header))):
            return True
        # pandas leaves its index unnamed, so a header too can have fewer cells than a row, but it reaches as far.
        return len(cells) <= len(header) // 2 and (cells[-1] < header[-1] or len(header) > 3)

    return place if all(map(is_title, filter(None, map(_filled, top[:place])))) else None


def named_rows(
    name: object, header: Record, records: Iterable[tuple[int, Record]], reading: Reading, trimmed: bool = False
) -> Iterator[tuple[Row, Record]]:
    """Each record by column name. `trimmed` says that empty cells at the end of a record are left out."""
    names = ["" if each is None else str(each).strip() for each in header]
    if twice := [each for each, count in Counter(map(plain, names)).items() if each and count > 1]:
        raise UserError(f"{name} has two columns named '{twice[0]}'. Rename one")
    named, held = _filled(header), 0
    is_single, least = len(named) == len(names) == 1 or (trimmed and len(named) == 1), 0 if trimmed else named[-1] + 1
    for line, record in records:
        # With one column, a blank line is an empty post, unless it only trails the table.
        if all(value is None for value in record) if is_single else all(map(is_blank, record)):
            held += 1
            continue
        if is_single:
            yield from (({names[named[0]]: ""}, ()) for _ in range(held))
        elif held:
            reading.skipped["blank rows"] += held
        held = 0
        if len(record) < least or not (trimmed or all(map(is_blank, record[len(names) :]))):
            raise UserError(
                f"{name}, line {line}: {len(record)} cells under {len(names)} headers. "
                "Quote cells that hold the separator or a line break"
            )
        cells = zip(chain(names, repeat("")), chain(record, [None] * (len(names) - len(record))), strict=False)
        yield (
            {name or f"column_{at}": value for at, (name, value) in enumerate(cells, 1) if name or not is_blank(value)},
            record,
        )
    reading.skipped["blank rows"] += held
