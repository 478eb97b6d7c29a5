"""Tables as people save them: any separator, a title above the header, blank rows."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.util import find_spec, module_from_spec
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from wrapt import lazy_import

from ..errors import UserError

openpyxl = lazy_import("openpyxl")
# A copy of the csv module's core, because its limit for a cell is shared by everything that imports it.
csv: Any = module_from_spec(find_spec("_csv"))  # type: ignore[arg-type]
csv.__spec__.loader.exec_module(csv)

Row = dict[str, Any]
IsHeader = Callable[[Iterable[object]], bool]

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # lines
csv.field_size_limit(2**27)


class NoHeaderError(Exception):
    def __init__(self, likeliest: Sequence[Any]) -> None:
        self.likeliest = likeliest


def plain(name: object) -> str:
    return str(name).strip().casefold()


def workbook_rows(path: Path, is_header: IsHeader) -> Iterator[Row]:
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which hold no posts
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs record a wrong size
        with_posts = [sheet for sheet in sheets if any(map(is_header, islice(sheet.values, HEADER_WITHIN)))]
        for sheet in with_posts or sheets[:1]:
            yield from _below_header(path, enumerate(sheet.values, 1), is_header)


def separated_rows(path: Path, file: TextIO, is_header: IsHeader) -> Iterator[Row]:
    top = list(islice(file, HEADER_WITHIN))
    for skipped, line in enumerate(top):
        if dialect := _dialect(line, is_header):
            records = csv.reader(chain(top[skipped:], file), strict=True, **dialect)
            try:
                yield from _below_header(path, ((skipped + records.line_num, each) for each in records), is_header)
            except csv.Error as error:
                raise UserError(
                    f"{path}, at or before line {skipped + records.line_num}: a quotation mark is out of place "
                    f'({error}). Put the cell in quotes and double the quotes inside it ("")'
                ) from error
            return
    if splits := [line.strip().split(separator) for line in top[:5] if line.strip() for separator in SEPARATORS]:
        raise NoHeaderError(max(splits, key=len))


def _dialect(line: str, is_header: IsHeader) -> dict[str, Any] | None:
    """How the file is separated, if this line is its header."""
    headers: dict = {each: next(csv.reader([line], delimiter=each, skipinitialspace=True), []) for each in SEPARATORS}
    if not (fitting := [separator for separator, header in headers.items() if is_header(header)]):
        return None
    separator = max(fitting, key=lambda separator: len(headers[separator]))
    if len(headers[separator]) == 1:
        return {"delimiter": "\x1f"}  # with one column, commas belong to the post
    return {"delimiter": separator, "skipinitialspace": f"{separator} " in line}


def _below_header(path: Path, records: Iterator[tuple[int, Sequence[Any]]], is_header: IsHeader) -> Iterator[Row]:
    """Rows by column name, without the title above the header or the blank rows below it."""
    above = []
    for _, header in islice(records, HEADER_WITHIN):
        if is_header(header):
            break
        above.append([name for name in header if name is not None])
    else:
        raise NoHeaderError(max(above, key=len, default=[]))
    names = ["" if name is None else str(name).strip() for name in header]
    if twice := [name for name in names if name and list(map(plain, names)).count(plain(name)) > 1]:
        raise UserError(f"{path} has two columns named '{twice[0]}'. Rename one")
    for line, record in records:
        # In a one-column table, "" is an empty post; a line with nothing on it is no row.
        if all(map(_is_blank, record)) and not (len(names) == 1 and list(record) == [""]):
            continue
        if not all(map(_is_blank, record[len(names) :])):
            raise UserError(
                f"{path}, line {line}: {len(record)} cells under {len(names)} headers. Quote the separators"
            )
        values = chain(record, [None] * len(names))
        yield {
            name or f"column_{number}": value
            for number, (name, value) in enumerate(zip(names, values, strict=False), 1)
            if name or not _is_blank(value)
        }


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
