import csv
import json

import openpyxl
import pandas as pd
import pytest

from hf_emoji.files.reader import PostReader, cell
from tests.samples import read_jsonl, write_jsonl

TEXTS = ["NA", "null", "007", "2020-01-01", "a, b; c", "two\nlines", "one\u2028line", 'say "hi" 😂']
FRAME = pd.DataFrame({"id": map(str, range(len(TEXTS))), "text": TEXTS})
CSV = FRAME.to_csv(index=False)


@pytest.fixture
def read(interface, suggest):
    """The posts that come out of scoring a file, each checked against its own answer."""

    def posts(path, **reading):
        rows = read_jsonl(interface.score(path, ".jsonl", **reading))
        texts = [cell(row, reading.get("text_column", "text")) for row in rows]
        assert [row["predictions"] for row in rows] == suggest(texts)
        assert all(row.get("id", str(number)) == str(number) for number, row in enumerate(rows))
        return texts

    return posts


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CSV),
        ("bom.csv", "\ufeff" + CSV),
        ("semicolons.csv", "sep=;\n" + FRAME.to_csv(index=False, sep=";")),
        ("tabs.tsv", FRAME.to_csv(index=False, sep="\t")),
        ("crlf.csv", FRAME.to_csv(index=False, lineterminator="\r\n")),
        ("cr.csv", FRAME.to_csv(index=False, lineterminator="\r", quoting=1)),
        ("header case.CSV", CSV.replace("id,text", "id, Text ")),
        ("заголовок [1].csv", "Export of posts,\n\n" + CSV),
        ("blank rows.csv", CSV.replace("\n1,", "\n\n,\n  \n1,") + "\n\n"),
        ("lines.jsonl", FRAME.to_json(orient="records", lines=True, force_ascii=False) + "\n"),
        ("lines.json", FRAME.to_json(orient="records", lines=True)),
        ("records.json", FRAME.to_json(orient="records", indent=2)),
        ("columns.json", FRAME.to_json()),
        ("wrapped.json", json.dumps({"count": 8, "posts": FRAME.to_dict("records")})),
        ("strings.json", json.dumps(TEXTS)),
    ],
    ids=lambda value: value[:18],
)
def test_text_formats(read, tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read(tmp_path / name) == TEXTS


def test_compressed_files(tmp_path):
    """Not through the Space, which takes none: its upload limit would mean nothing."""
    for kind in ("gz", "bz2", "xz", "zip"):
        FRAME.to_csv(path := tmp_path / f"posts.csv.{kind}", index=False)
        assert [row["text"] for row in PostReader().rows(path)] == TEXTS
        path.write_bytes(path.read_bytes()[:-9])
        with pytest.raises(ValueError, match="Cannot read"):
            list(PostReader().rows(path))


def test_binary_formats(read, tmp_path):
    FRAME.to_parquet(tmp_path / "posts.parquet")
    FRAME.to_excel(tmp_path / "posts.xlsx", index=False, startrow=2)
    assert read(tmp_path / "posts.parquet") == read(tmp_path / "posts.xlsx") == TEXTS


def test_empty_posts_keep_their_place(read, tmp_path):
    (tmp_path / "posts.txt").write_bytes("a\r\n\r\nb\u2028c\n".encode())
    (tmp_path / "posts.csv").write_text('text\nwell, yes\n""\nb\n')
    assert read(tmp_path / "posts.txt") == ["a", "", "b\u2028c"]
    assert read(tmp_path / "posts.csv") == ["well, yes", "", "b"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"id;body\n1;x\n", "id.*body.*(--text-column|Text column box)"),
        ("a.jsonl", b'{"body": "x"}\n', "body.*(--text-column|Text column box)"),
        ("a.csv", "text\ncafé\n".encode("cp1252"), r"a\.csv.*--encoding|Encoding box"),
        ("a.csv", "text\ncafé\n".encode("utf-16-le"), "--encoding|Encoding box"),
        ("a.csv", b"id,text\n1,well, yes\n", "line 2: 3 cells"),
        ("a.csv", b'id,text\n1,"open\n2,next\n', "quotation mark"),
        ("a.csv", b"text,Text\na,b\n", "two columns"),
        ("a.jsonl", b'{"text": "a"}\n{"text": \n', "line 2"),
        ("a.parquet", b"nothing", "not a whole Parquet"),
        ("a.xlsx", b"nothing", "Cannot read"),
    ],
    ids=range(10),
)
def test_faults_name_their_cause(read, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read(tmp_path / name)


def test_named_encoding_and_column(read, tmp_path):
    (tmp_path / "a.csv").write_bytes("body\ncafé\n".encode("utf-16"))
    assert read(tmp_path / "a.csv", encoding="cp1252", text_column="Body") == ["café"]


def test_spreadsheets_show_text_as_text(interface, tmp_path):
    texts = ["=1+1", "@bob hi", "-ish", "+1"]
    path = write_jsonl(tmp_path / "posts.jsonl", ({"text": text, "change": -5} for text in ["pizza night", *texts]))
    with interface.score(path, ".csv").open(encoding="utf-8-sig", newline="") as file:
        first, *rows = csv.DictReader(file)
    assert [row["text"] for row in rows] == [f"'{text}" for text in texts]
    assert first["change"] == "-5" and first["predictions"].startswith("🍕")
    cells = openpyxl.load_workbook(interface.score(path, ".xlsx")).active["A"][2:]
    assert [(each.value, each.data_type) for each in cells] == [(text, "s") for text in texts]
