"""CSV and TSV as people save them: any separator, quoted or not."""

import re
from collections.abc import Callable, Iterator
from importlib.util import find_spec, module_from_spec
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import UserError
from .decoding import MAX_ROW, too_long
from .tables import HEADER_WITHIN, IsHeader, NoHeaderError, Reading, Record, Row, header_place, is_blank, named_rows

# A copy of the csv module's core, because its limit for a cell is shared by everything that imports it.
csv: Any = module_from_spec(find_spec("_csv"))  # type: ignore[arg-type]
csv.__spec__.loader.exec_module(csv)
csv.field_size_limit(MAX_ROW)

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\U0010ffff"  # with one column, commas belong to the post
type Lines = Callable[[], Iterator[str]]  # from the top, each time
_quoted = re.compile(r'"(?:[^"]|"")*"')


def _header(top: list[str], is_header: IsHeader) -> tuple[int, str, bool]:
    """The header's line, the separator, and whether there is more than one column."""
    parsed: dict[str, list[Record]] = {
        each: [next(csv.reader([line], delimiter=each, skipinitialspace=True), []) for line in top]
        for each in SEPARATORS
    }
    places = {each: place for each in SEPARATORS if (place := header_place(parsed[each], is_header)) is not None}
    for separator in sorted(places, key=lambda each: (places[each], -len(parsed[each][places[each]]))):
        place = places[separator]
        # Under the wrong separator, or inside a quoted cell, rows of the table would pass for titles.
        others = [rows for each, rows in parsed.items() if each != separator]
        is_below_table = place and any(len(rows[0]) > 1 and len(rows[place]) >= len(rows[0]) for rows in others)
        if not is_below_table and "".join(top[:place]).count('"') % 2 == 0:
            return place, separator, len(parsed[separator][place]) > 1
    raise NoHeaderError(record for records in parsed.values() for record in records[:5])


def _is_unquoted(lines: Iterator[str]) -> bool:
    """Whether a tab-separated file has its quotation marks as typed: each line is a row, and a mark is no writer's."""
    header, found = next(lines), False
    tabs = header.count("\t")
    for line in lines:
        if line.count("\t") != tabs and not is_blank(line):
            return False
        if '"' in line and not found:
            # A writer quotes the cells that need it, or else the header as well.
            cells = [cell for cell in line.rstrip("\r\n").split("\t") if '"' in cell]
            found = not all(_quoted.fullmatch(cell) and ('"' in header or {'"', ","} & {*cell[1:-1]}) for cell in cells)
    return found


def _records(path: Path, lines: Iterator[str], first: int, **dialect: Any) -> Iterator[tuple[int, Record]]:
    """Each with the line that it starts on."""
    records, start = csv.reader(lines, strict=True, **dialect), first
    try:
        for record in records:
            yield start, record
            start = first + records.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"{path}, line {start}, perhaps after a quotation mark that is never closed") from error
        raise UserError(
            f"{path}, line {start}: a quotation mark is never closed, or is out of place. "
            'Put the cell in quotes and double the quotes inside it ("")'
        ) from error


def separated_rows(path: Path, lines: Lines, is_header: IsHeader, reading: Reading) -> Iterator[Row]:
    top = [re.sub(r"^sep=.(?=\s*$)", "", line) for line in islice(lines(), HEADER_WITHIN)]
    if all(map(is_blank, top)):
        return
    place, separator, has_columns = _header(top, is_header)
    reading.skipped["lines above the header"] += sum(not is_blank(line) for line in top[:place])
    dialect: dict[str, Any] = {"delimiter": NO_SEPARATOR}
    if has_columns:
        reading.separator, dialect = (
            separator,
            {"delimiter": separator, "skipinitialspace": f"{separator} " in top[place]},
        )
        if separator == "\t" and _is_unquoted(islice(lines(), place, None)):
            dialect["quoting"] = csv.QUOTE_NONE
    records = _records(path, islice(lines(), place, None), place + 1, **dialect)
    yield from (row for row, _ in named_rows(path, next(records)[1], records, reading))
