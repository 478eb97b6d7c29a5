"""Reading and writing Parquet."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Any

from wrapt import lazy_import

from ..errors import UserError, require
from .tables import Row

pa, pq = lazy_import("pyarrow"), lazy_import("pyarrow.parquet")

type Columns = dict[str, set[type]]  # the types found in each column


def _index(schema: Any) -> tuple[list[str], dict[str, range]]:
    """The columns of a pandas index. pandas stores a range as three numbers, so unless it is plain it is given too."""
    names, ranges = [], {}
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, str):
            names.append(index)
        elif (index["name"], index["start"], index["step"]) != (None, 0, 1):
            name = index["name"] if index["name"] not in (None, *schema.names) else "__index_level_0__"
            ranges[str(name)] = range(index["start"], index["stop"], index["step"])
    return [*names, *ranges], ranges


def parquet_rows(path: Path) -> Iterator[Row]:
    require("parquet")
    try:
        file = pq.ParquetFile(path, pre_buffer=False)
        ranges = {
            name: each for name, each in _index(file.schema_arrow)[1].items() if len(each) == file.metadata.num_rows
        }
        rows = (row for batch in file.iter_batches(batch_size=1024) for row in batch.to_pylist())
        for number, row in enumerate(rows):
            yield {name: each[number] for name, each in ranges.items()} | row if ranges else row
    except pa.ArrowInvalid as error:
        raise UserError(f"{path} is not a whole Parquet file") from error


def schema_for(columns: Columns, examples: Row, source: Path | None, renamed: dict[str, str]) -> Any:
    """Types come from the examples of added columns, from a Parquet source, or else from the values found."""
    given = pq.read_schema(source) if source else pa.schema([])
    known = {renamed.get(field.name, field.name): field.type for field in given}
    known |= {name: pa.scalar(value).type for name, value in examples.items()}
    simple = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), datetime: pa.timestamp("us"), date: pa.date32()}

    def arrow_type(name: str) -> Any:
        found = columns[name] - {type(None)}
        found = {float} if found == {int, float} else found
        return known.get(name) or (simple.get(found.pop(), pa.string()) if len(found) == 1 else pa.string())

    schema = pa.schema({name: arrow_type(name) for name in columns})
    if index := [name for name in _index(given)[0] if name in columns]:
        described = [
            {"name": None if name.startswith("__index_level_") else name, "field_name": name}
            | {"pandas_type": "object", "numpy_type": "object", "metadata": None}
            for name in index
        ]
        return schema.with_metadata({"pandas": json.dumps({"index_columns": index, "columns": described})})
    return schema


def write_parquet(path: Path, schema: Any, chunks: Iterable[list[Row]], as_text: Callable[[Any], Any]) -> None:
    def encoded(value: Any) -> bytes | None:
        return None if value is None else str(as_text(value)).encode("utf-8", "backslashreplace")

    with pq.ParquetWriter(path, schema, use_dictionary=False) as writer:
        for chunk in chunks:
            values = {name: [row.get(name) for row in chunk] for name in schema.names}
            values |= {each.name: list(map(encoded, values[each.name])) for each in schema if each.type == pa.string()}
            writer.write_table(pa.table(values, schema=schema))
