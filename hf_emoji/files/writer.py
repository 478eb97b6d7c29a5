"""Rows to a file in the format that its name asks for. Users' text stays text in a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable
from io import TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from fsspec.compression import compr
from fsspec.utils import infer_compression

from ..errors import UserError, require
from .formats import format_of
from .tables import Row
from .workbooks import MAX_ROWS, write_workbook

FORMATS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet")
SPREADSHEETS = (".csv", ".tsv", ".xlsx")
_formula = re.compile(r"[\t\r]|\s*[=+\-@]")
_number = re.compile(r"-\d+([.,]\d+)?")


def check_format(name: Path, rows: int = 0) -> None:
    if format_of(name) not in FORMATS or (
        format_of(name) in (".xlsx", ".parquet") and infer_compression(name.name.lower())
    ):
        raise UserError(f"Cannot write {name}. Its name must end in {', '.join(FORMATS)}")
    if format_of(name) == ".parquet":
        require("parquet")
    if format_of(name) == ".xlsx" and rows > MAX_ROWS:
        raise UserError(f"{rows:,} rows are more than a sheet holds. Write .csv or .parquet")


def _jsonable(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.astype(float).round(6).tolist()
    return value.hex() if isinstance(value, bytes) else str(value)


to_json = json.JSONEncoder(ensure_ascii=False, default=_jsonable).encode


def _without_nan(row: Row) -> Row:
    return {name: None if isinstance(value, float) and not np.isfinite(value) else value for name, value in row.items()}


def flat(value: Any) -> Any:
    return to_json(value) if isinstance(value, list | dict | bytes) else value


def _csv_cell(value: Any) -> Any:
    is_formula = isinstance(value, str) and _formula.match(value) and not _number.fullmatch(value)
    return f"'{value}" if is_formula else flat(value)


def write_lines(file: TextIO, chunks: Iterable[list[Row]]) -> None:
    for chunk in chunks:
        file.write("".join([to_json(_without_nan(row)) + "\n" for row in chunk]))


def write_rows(path: Path, name: Path, columns: list[str], chunks: Iterable[list[Row]], separator: str = ",") -> None:
    """Write to `path` in the format of `name`, which is not Parquet. `separator` is that of a .csv."""
    kind, rows = format_of(name), chain.from_iterable(chunks)
    if kind == ".xlsx":
        cells = (([flat(row.get(column)) for column in columns], getattr(row, "formats", {})) for row in rows)
        return write_workbook(path, columns, cells)
    encoding = "utf-8-sig" if kind in SPREADSHEETS else "utf-8"  # without the mark, Excel garbles emojis
    with (  # one by one, since fsspec's own `open` leaves them open when the disk is full
        path.open("wb") as raw,
        compr[infer_compression(name.name.lower())](raw, mode="w") as packed,
        TextIOWrapper(packed, encoding, "backslashreplace", "") as file,
    ):
        if kind in SPREADSHEETS:
            writer = csv.writer(file, delimiter=separator if kind == ".csv" else "\t")
            writer.writerow(map(_csv_cell, columns))
            writer.writerows([_csv_cell(row.get(column)) for column in columns] for row in rows)
        elif kind == ".json":
            file.write("[")
            for number, row in enumerate(rows):
                file.write(",\n" * bool(number) + to_json(_without_nan(row)))
            file.write("]\n")
        else:
            write_lines(file, chunks)
