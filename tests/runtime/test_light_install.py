"""What works without the extras, and what a host program may count on."""

import pytest

WITHOUT = "import sys; sys.modules.update(dict.fromkeys({}))\n"
EXTRAS = ["torch", "transformers", "onnx", "datasets", "PIL", "sklearn", "threadpoolctl", "pyarrow"]


def test_commands_need_no_torch(python, trained):
    commands = [
        ["predict", "pizza night"],
        ["predict", "pizza", "--model", str(trained("fasttext"))],
        ["embed", "hi"],
        ["explain", "pizza"],
        ["vectors", "--near", "🍕"],
    ]
    code = f"from hf_emoji.cli import main\nfor command in {commands}: main(command)"
    printed = python("-c", WITHOUT.format(EXTRAS) + code).stdout
    assert printed.startswith("🍕") and all(each in printed for each in ("attention", "🍕:"))


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("predict hi --device cuda", "torch"),
        ("predict --input a.csv --output b.parquet", "parquet"),
        ("evaluate a --data b", "parquet"),
        ("train --data a --out b", "train"),
    ],
)
def test_a_missing_extra_is_named_in_one_line(python, command, extra):
    code = f"from hf_emoji.cli import main; main({command.split()})"
    error = python("-c", WITHOUT.format(EXTRAS) + code, check=False).stderr
    assert error.count("\n") == 1 and f"'.[{extra}]'" in error


@pytest.mark.parametrize("command", ["build", "experiments"])
def test_building_without_gensim_says_how_to_get_it(python, command):
    code = f"from hf_emoji.cli import main; main([{command!r}, 'posts.csv', '--out', 'data'])"
    error = python("-c", WITHOUT.format(["gensim"]) + code, check=False).stderr
    assert error.count("\n") == 1 and "python install_gensim.py" in error


@pytest.mark.parametrize("imports", ["hf_emoji, transformers", "transformers, hf_emoji"])
def test_transformers_without_torch(python, imports):
    code = f"import {imports}; print(hf_emoji.load()('pizza'))"
    assert "🍕" in python("-c", WITHOUT.format(["torch"]) + code).stdout


def test_a_forked_child_answers_a_batch(python):
    code = """
import multiprocessing, hf_emoji
suggest, posts = hf_emoji.load(), ["pizza night"] * 3000
def first(_): return suggest(posts)[-1][0]["emoji"]
first(0)
with multiprocessing.get_context("fork").Pool(2) as pool: print(*pool.map_async(first, range(2)).get(60))
"""
    assert python("-c", code).stdout == "🍕 🍕\n"


def test_the_host_program_is_left_as_it_was(python, tmp_path):
    (tmp_path / "long.csv").write_text("text\n" + "a" * 200_000)
    code = """
import csv, logging, os, pathlib
from PIL import Image
logging.disable(logging.DEBUG)
def state():
    shared = Image.MAX_IMAGE_PIXELS, csv.field_size_limit(), logging.root.manager.disable, [*logging.root.handlers]
    return shared, "HEIF" in Image.OPEN, os.environ.get("ORT_DISABLE_TELEMETRY")
before = state()
import hf_emoji.files.photos
from hf_emoji.export.onnx import export_onnx
from hf_emoji.files.reader import PostReader
assert len(list(PostReader().rows(pathlib.Path("long.csv")))) == 1
export_onnx("emoji-bilstm-en", "small", int8=True)
assert state() == before, (state(), before)
"""
    python("-c", code, cwd=tmp_path)


def test_onnxruntime_keeps_no_telemetry_files(python, tmp_path):
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": None, "CI": None, "ORT_DISABLE_TELEMETRY": None}
    python("-c", "import hf_emoji; hf_emoji.load()('pizza')", env=home)
    assert list(tmp_path.rglob("*")) == []
