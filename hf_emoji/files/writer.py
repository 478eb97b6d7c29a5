"""Rows to a file in the format that its name asks for. Users' text stays text in a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from fsspec.core import OpenFile
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import infer_compression
from wrapt import lazy_import

from ..errors import UserError, require
from .formats import format_of
from .tables import Row

openpyxl, pa, pq = map(lazy_import, ("openpyxl", "pyarrow", "pyarrow.parquet"))

Columns = dict[str, set[type]]  # the types found in each column

FORMATS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet")
SPREADSHEETS = (".csv", ".tsv", ".xlsx")
XLSX_ROWS, XLSX_CELL = 1_048_575, 32_767
_formula = re.compile(r"[\t\r]|\s*[=+\-@]")
_number = re.compile(r"-\d+([.,]\d+)?")
_not_in_xml = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_format(name: Path, rows: int = 0) -> None:
    if format_of(name) not in FORMATS or (
        format_of(name) in (".xlsx", ".parquet") and infer_compression(name.name.lower())
    ):
        raise UserError(f"Cannot write {name}. Its name must end in {', '.join(FORMATS)}")
    if format_of(name) == ".parquet":
        require("parquet")
    if format_of(name) == ".xlsx" and rows > XLSX_ROWS:
        raise UserError(f"{rows:,} rows are more than a sheet holds. Write .csv or .parquet")


def _jsonable(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.astype(float).round(6).tolist()
    return value.hex() if isinstance(value, bytes) else str(value)


to_json = json.JSONEncoder(ensure_ascii=False, default=_jsonable).encode


def _without_nan(row: Row) -> Row:
    return {name: None if isinstance(value, float) and not np.isfinite(value) else value for name, value in row.items()}


def _flat(value: Any) -> Any:
    return to_json(value) if isinstance(value, list | dict | bytes) else value


def _csv_cell(value: Any) -> Any:
    is_formula = isinstance(value, str) and _formula.match(value) and not _number.fullmatch(value)
    return f"'{value}" if is_formula else _flat(value)


def write_lines(file: TextIO, chunks: Iterable[list[Row]]) -> None:
    for chunk in chunks:
        file.write("".join([to_json(_without_nan(row)) + "\n" for row in chunk]))


def write_rows(
    path: Path, name: Path, columns: Columns, chunks: Iterable[list[Row]], arrow_types: dict[str, Any]
) -> None:
    """Write to `path` in the format of `name`.

    `arrow_types` are the Parquet types of the columns that have known ones.
    """
    kind = format_of(name)
    if kind == ".parquet":
        return _write_parquet(path, columns, chunks, arrow_types)
    if kind == ".xlsx":
        return _write_workbook(path, list(columns), chain.from_iterable(chunks))
    encoding = "utf-8-sig" if kind in SPREADSHEETS else "utf-8"  # without the mark, Excel garbles emojis
    with OpenFile(
        LocalFileSystem(), str(path), "wt", infer_compression(name.name.lower()), encoding, "backslashreplace", ""
    ) as file:
        if kind in SPREADSHEETS:
            writer = csv.writer(file, delimiter="," if kind == ".csv" else "\t")
            writer.writerow(map(_csv_cell, columns))
            writer.writerows([_csv_cell(row.get(column)) for column in columns] for row in chain.from_iterable(chunks))
        elif kind == ".json":
            file.write("[")
            for number, row in enumerate(chain.from_iterable(chunks)):
                file.write(",\n" * bool(number) + to_json(_without_nan(row)))
            file.write("]\n")
        else:
            write_lines(file, chunks)


def _write_workbook(path: Path, columns: list[str], rows: Iterable[Row]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def as_cell(value: Any) -> Any:
        # A spreadsheet keeps 15 digits of a number and no time zone, so long ids and such times become text.
        if (isinstance(value, int) and abs(value) >= 10**15) or getattr(value, "tzinfo", None):
            value = str(value)
        if not isinstance(value := _flat(value), str):
            return value
        if len(value) > XLSX_CELL:
            raise UserError(f"A cell of {len(value):,} characters does not fit in .xlsx. Write .csv or .parquet")
        text = openpyxl.cell.WriteOnlyCell(sheet, _not_in_xml.sub("\ufffd", value))
        text.data_type = "s"  # or "=..." would be a formula
        return text

    sheet.append(list(map(as_cell, columns)))
    for row in rows:
        sheet.append([as_cell(row.get(column)) for column in columns])
    book.save(path)


def _write_parquet(path: Path, columns: Columns, chunks: Iterable[list[Row]], arrow_types: dict[str, Any]) -> None:
    simple = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), datetime: pa.timestamp("us"), date: pa.date32()}

    def arrow_type(name: str) -> Any:
        found = columns[name] - {type(None)}
        found = {float} if found == {int, float} else found
        return arrow_types.get(name) or (simple.get(found.pop(), pa.string()) if len(found) == 1 else pa.string())

    def as_text(value: Any) -> bytes | None:
        return None if value is None else str(_flat(value)).encode("utf-8", "backslashreplace")

    schema = pa.schema({name: arrow_type(name) for name in columns})
    with pq.ParquetWriter(path, schema, use_dictionary=False) as writer:
        for chunk in chunks:
            values = {name: [row.get(name) for row in chunk] for name in columns}
            values |= {
                field.name: list(map(as_text, values[field.name])) for field in schema if field.type == pa.string()
            }
            writer.write_table(pa.table(values, schema=schema))
