from pathlib import Path

import pytest
from transformers import pipeline

import hf_emoji
from tests.test_docs import blocks


def test_the_manuals_example_learns_saves_and_reloads(tmp_path, monkeypatch):
    rows = {"awful": 0, "terrible": 0, "tuesday": 1, "table": 1, "wonderful": 2, "great": 2}
    (tmp_path / "reviews.csv").write_text("text,label\n" + 60 * "".join(f"it is {w},{n}\n" for w, n in rows.items()))
    monkeypatch.chdir(tmp_path)
    (example,) = blocks(Path(__file__).parents[2] / "docs" / "transfer.md", "python")
    exec(example, {})
    classify = pipeline("text-classification", "sentiment")
    assert [each["label"] for each in classify(["it is horrible", "it is amazing"])] == ["negative", "positive"]
    with pytest.raises(hf_emoji.UserError, match="labels of its own"):
        hf_emoji.load("sentiment")
