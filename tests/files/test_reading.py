import gzip
import json

import pandas as pd
import pytest

from hf_emoji import UserError
from hf_emoji.files.reading import PostReader

TEXTS = ["NA", "null", "007", "2020-01-01", "a, b; c", "two\nlines", "one\u2028line", 'say "hi" 😂']
FRAME = pd.DataFrame({"id": map(str, range(len(TEXTS))), "text": TEXTS})
CSV = FRAME.to_csv(index=False)


def read(path, **options):
    reader = PostReader(**options)
    return [reader.text(row) for row in reader.rows(path)]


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
def test_text_formats(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(content.encode()))
    assert read(tmp_path / name) == read(tmp_path / f"{name}.gz") == TEXTS


def test_binary_formats(tmp_path):
    FRAME.to_parquet(tmp_path / "posts.parquet")
    FRAME.to_excel(tmp_path / "posts.xlsx", index=False, startrow=2)
    assert read(tmp_path / "posts.parquet") == read(tmp_path / "posts.xlsx") == TEXTS


def test_empty_posts_keep_their_place(tmp_path):
    (tmp_path / "posts.txt").write_bytes("a\r\n\r\nb\u2028c\n".encode())
    (tmp_path / "posts.csv").write_text('text\nwell, yes\n""\nb\n')
    assert read(tmp_path / "posts.txt") == ["a", "", "b\u2028c"]
    assert read(tmp_path / "posts.csv") == ["well, yes", "", "b"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"id;body\n1;x\n", "'id', 'body'.*--text-column"),
        ("a.jsonl", b'{"body": "x"}\n', "'body'.*--text-column"),
        ("a.csv", "text\ncafé\n".encode("cp1252"), r"a\.csv.*--encoding"),
        ("a.csv", "text\ncafé\n".encode("utf-16"), r"a\.csv.*--encoding"),
        ("a.csv", b"id,text\n1,well, yes\n", "line 2: 3 cells"),
        ("a.csv", b'id,text\n1,"open\n2,next\n', "quotation mark"),
        ("a.csv", b"text,Text\na,b\n", "two columns"),
        ("a.jsonl", b'{"text": "a"}\n{"text": \n', "line 2"),
        ("a.csv.gz", gzip.compress(b"text\n" + b"abc\n" * 50)[:-9], "Cannot read"),
        ("a.parquet", b"nothing", "not a whole Parquet"),
        ("a.xlsx", b"nothing", "Cannot read"),
    ],
    ids=range(11),
)
def test_faults_name_their_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read(tmp_path / name)


def test_named_encoding_and_column(tmp_path):
    (tmp_path / "a.csv").write_bytes("body\ncafé\n".encode("utf-16"))
    assert read(tmp_path / "a.csv", encoding="utf-16", text_column="Body") == ["café"]
