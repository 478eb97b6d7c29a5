import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import hf_emoji
from hf_emoji.export.onnx import export_onnx
from hf_emoji.loading import load_pipeline
from hf_emoji.runtime.tokens import tokenize

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
POSTS = ["hi", "my pizzaaa with zxqv friends today", "", "puppy " * 120, "só good 😂 日本語 #tbt"]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    export_onnx("emoji-bilstm-en", out := tmp_path_factory.mktemp("onnx") / "shipped")
    return out


def test_matches_pytorch_on_padded_batches(exported, in_torch, trained, tmp_path):
    export_onnx(trained("fasttext"), tmp_path / "fasttext")
    for original, folder in ((in_torch, exported), (load_pipeline(trained("fasttext")), tmp_path / "fasttext")):
        ids, outputs = (
            tokenize(original.splitter, POSTS).padded(np.arange(len(POSTS))),
            ["logits", "cluster_logits", "embedding"],
        )
        for ours, theirs in zip(
            original.backend(ids, [], outputs), hf_emoji.load(folder).backend(ids, [], outputs), strict=True
        ):
            np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_int8(tmp_path):
    export_onnx("emoji-bilstm-en", tmp_path / "small", int8=True)
    assert sum(path.stat().st_size for path in (tmp_path / "small").iterdir()) < 16e6
    small = hf_emoji.load(tmp_path / "small")
    assert small([*POSTS, "pizza night"])[-1] == [pytest.approx(each, abs=1e-5) for each in small("pizza night")]
    assert small("pizza night")[0]["emoji"] == "🍕"


def test_the_python_example(exported, suggest, python):
    assert python(EXAMPLES / "suggest.py", exported, POSTS[1]).stdout.split() == [
        each["emoji"] for each in suggest(POSTS[1])
    ]


def test_the_export_is_silent_too(exported, python):
    assert python(EXAMPLES / "suggest.py", exported, "моя бабушка умерла").stdout == "\n"


def test_the_node_example(exported, suggest, program, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    subprocess.run([program("npm"), "install", "--ignore-scripts", "--no-audit"], cwd=tmp_path, check=True)
    printed = subprocess.check_output(
        [program("node"), "suggest.mjs", exported, POSTS[1]], cwd=tmp_path, encoding="utf-8"
    )
    assert printed.split() == [each["emoji"] for each in suggest(POSTS[1])]
