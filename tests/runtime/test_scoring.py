"""The command line, on typed posts and files."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.samples import read_jsonl, square, write_jsonl

TEXTS = ["pizza night", "", "NA", "two\nlines", "=1+1", "@bob hi", "-ish", "+1", "😂", "bell\x07"]


@pytest.fixture
def posts(tmp_path):
    return write_jsonl(
        tmp_path / "posts.jsonl",
        ({"id": f"00{number}", "text": text, "change": -5} for number, text in enumerate(TEXTS)),
    )


def test_typed_posts(cli):
    assert cli("predict", "pizza night").startswith("🍕")
    lines = cli("predict", "hi", "", "😂", "--json", "--top-k", 2).splitlines()
    assert [len(json.loads(line)) for line in lines] == [2, 0, 0]


def test_silence_is_explained_once(cli, caplog):
    assert cli("predict", "--json", "моя бабушка умерла", "qzxv wkjh") == "[]\n[]\n"
    assert caplog.text.count("cannot read") == 1


def test_standard_input_in_an_ascii_locale(python):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    lines = python(
        "-m", "hf_emoji", "predict", input="\ufeffpizza night\r\n\ncoffee\u2028time", env=ascii_only
    ).stdout.split("\n")
    assert lines[0].startswith("🍕") and list(map(bool, lines)) == [True, False, True, False]


@pytest.mark.parametrize(
    ("kind", "read"),
    [
        ("jsonl", read_jsonl),
        ("json", lambda path: json.loads(path.read_bytes())),
        ("parquet", lambda path: pd.read_parquet(path).to_dict("records")),
    ],
)
def test_rows_line_up(cli, posts, suggest, kind, read):
    cli("predict", "--input", posts, "--output", scored := posts.with_name(f"scored.{kind}"))
    cli("embed", "--input", scored, "--output", both := posts.with_name(f"both.{kind}"))
    rows = read(both)
    assert [{name: row[name] for name in ("id", "text", "change")} for row in rows] == read_jsonl(posts)
    assert [list(row["predictions"]) for row in rows] == suggest(TEXTS)
    np.testing.assert_allclose([row["embedding"] for row in rows], suggest.embed(TEXTS), atol=1e-5)


def test_a_column_of_our_name_is_kept(cli, tmp_path):
    row = json.loads(
        cli("predict", "--input", write_jsonl(tmp_path / "a.jsonl", [{"text": "hi", "predictions": "mine"}]))
    )
    assert row["input_predictions"] == "mine" and len(row["predictions"]) == 5


def test_bad_photos_are_reported_by_row(cli, trained, tmp_path, caplog):
    square("red", 5, 5).save(tmp_path / "red.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "red.jpg").read_bytes()[:700])
    (tmp_path / "posts.csv").write_text("text,image\n,red.jpg\nhi,gone.jpg\nhi,cut.jpg\nso blue,\n")
    rows = list(
        map(
            json.loads,
            cli("predict", "--input", tmp_path / "posts.csv", "--model", trained("fusion"), "--top-k", 1).splitlines(),
        )
    )
    assert [[each["emoji"] for each in row["predictions"]] for row in rows] == [["🍎"], [], [], ["🌊"]]
    assert ["error" in row for row in rows] == [False, True, True, False]
    assert "row 2" in caplog.text and "row 3" in caplog.text


def test_mistakes_give_one_line(cli, posts):
    before = posts.read_bytes()
    for arguments, cause in [
        (["predict", "--input", posts, "--output", posts], "also the input"),
        (["predict", "--input", posts, "--output", "out.doc"], "must end in"),
        (["predict", "--input", "missing.csv"], "No such file"),
        (["predict", "hi", "--model", "nowhere"], "no folder nowhere"),
        (["predict", "hi", "--top-k", 0], "at least 1"),
        (["predict", "--image", posts], "Cannot read"),
        (["train", "--data", posts.parent, "--out", "x"], "not a data set"),
    ]:
        with pytest.raises(SystemExit, match=cause) as stop:
            cli(*arguments)
        assert "\n" not in stop.value.code
    assert posts.read_bytes() == before


def test_explain_shows_text_as_typed(cli, tmp_path, trained):
    shown = cli("explain", "<script>pizza\x1b[2J", "--html", tmp_path / "a.html", "--png", tmp_path / "a.png")
    assert "pizza" in shown and "\x1b" not in shown
    assert "<script>" not in (page := (tmp_path / "a.html").read_text("utf-8")) and "&lt;" in page
    answer = json.loads(
        cli(
            "explain",
            "--image",
            tmp_path / "a.png",
            "--model",
            trained("image"),
            "--json",
            "--png",
            tmp_path / "map.png",
        )
    )
    assert np.shape(answer["activation"]) == (4, 4)
    with Image.open(tmp_path / "a.png") as photo, Image.open(tmp_path / "map.png") as overlay:
        assert photo.size == overlay.size


@pytest.mark.parametrize(
    "first",
    [
        "import hf_emoji, transformers",
        "import transformers.pipelines, hf_emoji",
        "import hf_emoji.pipeline",
        "import hf_emoji.models.words",
    ],
)
def test_any_import_order_registers_without_extras(python, first):
    blocked = (
        "import sys; sys.modules.update(dict.fromkeys(['timm', 'datasets', 'gensim', "
        "'duckdb', 'gradio', 'accelerate', 'sklearn']))"
    )
    code = (
        f"{blocked}; {first}; import hf_emoji, transformers; "
        "print(transformers.pipeline('emoji-prediction', hf_emoji.checkpoint())('pizza night'))"
    )
    assert "🍕" in python("-c", code).stdout
