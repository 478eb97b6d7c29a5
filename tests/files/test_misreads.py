"""Files that were once misread. Those in faulty/ are model-written."""

import csv
import gzip
import json
import shutil
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from hf_emoji import UserError
from hf_emoji.files import decoding, json_rows
from hf_emoji.files.photos import open_photo
from hf_emoji.files.reader import PostReader
from hf_emoji.files.tables import Reading
from tests.samples import write_jsonl

FAULTY = Path(__file__).with_name("faulty")


def read(path, **options):
    return list(PostReader(**options).rows(FAULTY / path))


def texts(path, column="text"):
    return [row[column] for row in read(path, text_column=column)]


@pytest.mark.parametrize(
    ("name", "column", "expected"),
    [
        ("quotes.tsv", "text", ['"pizza night', "we saw a giraffe", 'my new tv is 55"', "not happy today"]),
        ("quotes2.tsv", "text", ['"Pizza" is life', "we saw a giraffe"]),
        ("one_column.csv", "Message", ["pizza night", "", "so sad"]),
        ("x000d.xlsx", "text", ["line one\r\nline two"]),
        ("unicode_text.txt", "text", ["pizza night", "we saw a giraffe"]),
        ("binary.parquet", "text", ["not happy today", "café ☕"]),
        ("obj_strings.json", "text", ["pizza night", "giraffe"]),
        ("chat_type.csv", "message", ["pizza night", "we saw a giraffe", "not happy today"]),
    ],
)
def test_every_row_as_typed(name, column, expected):
    assert texts(name, column) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("chat_type.csv", "no 'text' column, only 'id', 'type', 'message'"),
        ("caption_image.csv", "no 'text' column, only 'id', 'caption', 'image'"),
        ("ragged.csv", "line 2: 2 cells under 3"),
        ("two.csv.zip", "holds 2 files"),
    ],
)
def test_a_message_names_the_cause(name, message):
    with pytest.raises(UserError, match=message):
        read(name)


def test_sheets_are_named_and_skipped_ones_reported():
    rows = list(PostReader().rows(FAULTY / "sheets.xlsx", reading := Reading()))
    assert [(row["sheet"], row["id"]) for row in rows] == [("Jan", 1), ("Jan", 2), ("Jan", 3), ("Feb", 4)]
    assert all(sheet in reading.summary() for sheet in ("'Mar'", "'Columns'", "hidden sheet 'Old'"))


def test_a_photos_url_leaves_the_text_to_be_scored(cli, caplog):
    rows = list(map(json.loads, cli("predict", "--input", FAULTY / "url_image.csv").splitlines()))
    assert [row["predictions"][0]["emoji"] for row in rows] == ["🍕", "🦒"]
    assert "Read 2 rows and wrote 2. Skipped: photos given as URLs" in caplog.text


def test_results_look_like_their_input(cli, tmp_path):
    cli("predict", "--input", FAULTY / "semicolon.csv", "--output", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8-sig").startswith("id;text;predictions;scores\n1;pizza night;🍕")
    cli("predict", "--input", FAULTY / "range.parquet", "--output", tmp_path / "a.parquet")
    index = pd.read_parquet(tmp_path / "a.parquet").index
    assert (index.name, list(index)) == ("post_id", [1000, 1001])

    book, shown = openpyxl.Workbook(), [(1, "000000"), (0.25, "0%"), (datetime(2024, 1, 1), "yyyy-mm-dd")]
    book.active.append(["id", "share", "when", "text"])
    book.active.append([*(value for value, _ in shown), "pizza"])
    for cell, (_, number_format) in zip(book.active[2], shown, strict=False):
        cell.number_format = number_format
    book.save(tmp_path / "in.xlsx")
    cli("predict", "--input", tmp_path / "in.xlsx", "--output", tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [(cell.value, cell.number_format) for cell in sheet[2][:3]] == shown
    assert sheet.column_dimensions["C"].width > len("2024-01-01 00:00:00")


def test_a_huge_id_is_kept_in_parquet(cli, tmp_path):
    posts = write_jsonl(tmp_path / "a.jsonl", [{"id": 1, "text": "hi"}, {"id": 2**64 + 1, "text": "hi"}])
    cli("predict", "--input", posts, "--output", tmp_path / "a.parquet")
    assert list(map(int, pd.read_parquet(tmp_path / "a.parquet")["id"])) == [1, 2**64 + 1]


def test_only_an_earlier_result_is_replaced(cli, tmp_path):
    commands = {
        "a.xlsx": ("predict", "--input", FAULTY / "semicolon.csv", "--output"),
        "a.parquet": ("embed", "--input", FAULTY / "semicolon.csv", "--output"),
        "a.html": ("explain", "pizza", "--html"),
        "a.png": ("explain", "pizza", "--png"),
        "a.txt": ("vectors", "--out"),
    }
    for name, command in commands.items():
        out = Path(shutil.copyfile(FAULTY / "x000d.xlsx", tmp_path / name))
        with pytest.raises(SystemExit, match="no earlier result"):
            cli(*command, out)
        assert out.read_bytes() == (FAULTY / "x000d.xlsx").read_bytes()
        out.chmod(0o600)
        cli(*command, out, "--overwrite")
        cli(*command, out)
        assert out.stat().st_mode & 0o777 == 0o600
        out.chmod(0o400)
        with pytest.raises(SystemExit, match="read-only"):
            cli(*command, out)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "line.txt.gz",
            gzip.compress(b"ok\n" + b"a" * (decoding.MAX_ROW + 2**19), 1),
            "line 2: a row may hold at most",
        ),
        ("cell.csv", b'id,text\n1,"' + b"abcdefghi\n" * (decoding.MAX_ROW // 9) + b'"\n', "line 2.*at most 10,000,000"),
        ("deep.jsonl", b"[" * 100_000 + b"]" * 100_000, "nested at most 200"),
        ("deep.json", b'{"text": "a", "b": ' + b"[" * 300 + b"]" * 300 + b"}", "nested at most 200"),
        ("open.csv", b'id,text\n1,ok\n2,"open\n' + b"3,more\n" * 50_000, "line 3: a quotation mark"),
    ],
    ids=range(5),
)
def test_limits(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read(tmp_path / name)


def test_the_limits_of_a_document_and_a_photo(tmp_path, monkeypatch):
    monkeypatch.setattr(json_rows, "MAX_DOCUMENT", 10)
    with pytest.raises(UserError, match=r"at most 10 characters.*jsonl"):
        read("obj_strings.json")
    Image.new("1", (15_000, 15_000)).save(tmp_path / "huge.png")
    with pytest.raises(UserError, match="more than 80,000,000 pixels"):
        open_photo(tmp_path / "huge.png")


def test_ten_thousand_columns(tmp_path):
    (tmp_path / "wide.csv").write_text(",".join(["text", *map(str, range(9999))]) + ("\n" + "a," * 9999 + "a") * 3)
    assert list(map(len, read(tmp_path / "wide.csv"))) == [10_000] * 3


awkward = st.sampled_from(["text", "image", "", " ", '"', '""', ",", ";", "\t", "|", "\n", "\r\n", "NA", "007", "😂"])
cells = st.lists(awkward | st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), max_size=4), max_size=3).map(
    "".join
)


def write_with_csv(path, header, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows([header, *rows])


def write_with_openpyxl(path, header, rows):
    book = openpyxl.Workbook()
    for row in (header, *rows):
        book.active.append(row)
    for cell in (cell for row in book.active for cell in row):
        cell.data_type = "s"
    book.save(path)


WRITERS = {
    "pandas.csv": lambda path, header, rows: pd.DataFrame(rows, columns=header).to_csv(path, index=False),
    "semicolons.csv": lambda path, header, rows: pd.DataFrame(rows, columns=header).to_csv(path, index=False, sep=";"),
    "utf-16.csv": lambda path, header, rows: pd.DataFrame(rows, columns=header).to_csv(
        path, index=False, encoding="utf-16"
    ),
    "pandas.tsv": lambda path, header, rows: pd.DataFrame(rows, columns=header).to_csv(path, index=False, sep="\t"),
    "pandas.parquet": lambda path, header, rows: pd.DataFrame(rows, columns=header).to_parquet(path),
    "pandas.json": lambda path, header, rows: pd.DataFrame(rows, columns=header).to_json(path),
    "module.csv": write_with_csv,
    "quoted.tsv": lambda *table: write_with_csv(*table, delimiter="\t", quoting=csv.QUOTE_ALL),
    "openpyxl.xlsx": write_with_openpyxl,
}


@pytest.mark.parametrize("name", WRITERS)
@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(st.sampled_from([["text"], ["id", "text"], ["text", "kind", "more"]]), st.data())
def test_tables_come_back_as_written(tmp_path_factory, name, header, data):
    """Among several columns a wholly blank row is skipped, as documented; and a sheet cannot end in one."""
    row = st.lists(cells, min_size=len(header), max_size=len(header))
    rows = data.draw(st.lists(row.filter(lambda each: len(header) == 1 or "".join(each).strip()), max_size=5))
    rows.append(["last"] * len(header))
    WRITERS[name](path := tmp_path_factory.getbasetemp() / name, header, rows)
    if name.endswith("xlsx"):  # XML has one kind of line end
        rows = [[value.replace("\r\n", "\n") for value in row] for row in rows]
    assert [[row[column] or "" for column in header] for row in read(path)] == rows

    WRITERS[name](path, [column.replace("text", "body") for column in header], rows)
    if len(header) > 1:
        with pytest.raises(UserError, match="no 'text' column"):
            read(path)
