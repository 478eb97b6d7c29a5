"""Reading and writing .xlsx."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from wrapt import lazy_import

from ..errors import UserError
from .tables import HEADER_WITHIN, IsHeader, NoHeaderError, Reading, Row, header_place, is_blank, named_rows, plain

openpyxl = lazy_import("openpyxl")

MAX_ROWS, MAX_CELL = 1_048_575, 32_767
COLUMN_WIDTH = 20  # a narrower column shows a date as ###
_control = re.compile("[\x00-\x08\x0b-\x1f]")  # XML cannot hold these, so the format writes them as _x000D_
_written_control = re.compile("_x(00[01][0-9A-Fa-f])_")
_no_character = re.compile("[\ud800-\udfff\ufffe\uffff]")


class SheetRow(dict[str, Any]):
    """A row that remembers how its numbers and dates looked."""

    formats: dict[str, str]


def _value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return _written_control.sub(lambda code: chr(int(code[1], 16)), cell.value)
    return cell.value


def _sheet_rows(path: Path, sheet: Any, place: int, spelled: dict[str, str], reading: Reading) -> Iterator[SheetRow]:
    rows = islice(enumerate(sheet.rows, 1), place, None)
    cells: Any = ()  # of the latest record

    def records() -> Iterator[tuple[int, list[Any]]]:
        nonlocal cells
        for number, cells in rows:
            yield number, list(map(_value, cells))

    # Sheets that differ only in the case of a header share that column.
    header = [
        None if is_blank(name) else spelled.setdefault(plain(name), str(name).strip()) for name in next(records())[1]
    ]
    for named, record in named_rows(f"{path}, sheet '{sheet.title}'", header, records(), reading, trimmed=True):
        row = SheetRow(named)
        shown = zip(header, cells if record else (), strict=False)
        row.formats = {
            name: cell.number_format for name, cell in shown if name and not isinstance(cell.value, str | None)
        }
        yield row


def workbook_rows(path: Path, is_header: IsHeader, reading: Reading) -> Iterator[Row]:
    """The visible sheets that hold posts. If there are several, each row says which it is from."""
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which hold no posts
        try:
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        except (BadZipFile, KeyError) as error:
            raise UserError(f"Cannot read {path}: it is no Excel workbook. If it is a CSV, name it .csv") from error
        tops, places = [], {}
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs record a wrong size
            top = list(islice(sheet.values, HEADER_WITHIN))
            if sheet.sheet_state != "visible":
                reading.skipped[f"the hidden sheet '{sheet.title}'"] += 1
            elif (place := header_place(top, is_header)) is not None:
                places[sheet] = place, top[place]
                reading.skipped["lines above the header"] += sum(not all(map(is_blank, row)) for row in top[:place])
            elif top:
                tops.append(top[:5])
                reading.skipped[f"the sheet '{sheet.title}', which lacks the posts' column"] += 1
        if tops and not places:
            raise NoHeaderError(tops[0])
        reading.sheets += len(places)
        column, spelled = "sheet", dict[str, str]()
        while any(column in map(plain, header) for _, header in places.values()):
            column = f"from_{column}"
        for sheet, (place, _) in places.items():
            for row in _sheet_rows(path, sheet, place, spelled, reading):
                row.update({column: sheet.title} if len(places) > 1 else {})
                yield row


def write_workbook(path: Path, columns: list[str], rows: Iterable[tuple[list[Any], dict[str, str]]]) -> None:
    """Each row is its plain values, and the number formats of some columns."""
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.sheet_format.defaultColWidth = COLUMN_WIDTH
    for number in range(1, min(len(columns), 100) + 1):
        sheet.column_dimensions[openpyxl.utils.get_column_letter(number)].width = COLUMN_WIDTH

    def as_cell(value: Any, number_format: str | None = None) -> Any:
        # A spreadsheet keeps 15 digits of a number and no time zone, so long ids and such times become text.
        if (isinstance(value, int) and abs(value) >= 10**15) or getattr(value, "tzinfo", None):
            value = str(value)
        if isinstance(value, str):
            if len(value := _control.sub(lambda each: f"_x{ord(each[0]):04X}_", value)) > MAX_CELL:
                raise UserError(f"A cell of {len(value):,} characters does not fit in .xlsx. Write .csv or .parquet")
            cell = openpyxl.cell.WriteOnlyCell(sheet, _no_character.sub("\ufffd", value))
            cell.data_type = "s"  # or "=..." would be a formula
            return cell
        if number_format:
            value = openpyxl.cell.WriteOnlyCell(sheet, value)
            value.number_format = number_format
        return value

    with closing(sheet):  # a sheet that an error leaves open prints a traceback of its own
        sheet.append(list(map(as_cell, columns)))
        for values, formats in rows:
            sheet.append(list(map(as_cell, values, map(formats.get, columns))))
    book.save(path)
