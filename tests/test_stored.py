"""What earlier releases wrote must keep opening. Never regenerate stored/; add a folder for each new format."""

import json
from pathlib import Path

import numpy as np
import pytest
from datasets import load_dataset

import hf_emoji
from hf_emoji.data.stored import StoredData
from hf_emoji.training.run import train
from hf_emoji.training.settings import TrainingSettings
from tests.samples import square

FORMATS = sorted(Path(__file__).with_name("stored").iterdir())
MODELS = [config.parent for release in FORMATS for config in sorted(release.glob("*/config.json"))]
TEXTS = ["red pizza today", "my puppyyy is só hilarious"]


def scores(folder):
    model = hf_emoji.load(folder, "cpu")
    posts = [{"text": text, "image": square("blue", 9, 30) if model.reads_photos else None} for text in TEXTS]
    return [{each["emoji"]: each["score"] for each in result} for result in model(posts, top_k=None)]


@pytest.mark.parametrize("folder", MODELS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_checkpoints(folder):
    expected = json.loads((folder.parent / "expected.json").read_text())[folder.name]
    for found, wanted in zip(scores(folder), expected, strict=True):
        assert found == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("release", FORMATS, ids=lambda path: path.name)
def test_data_set(release, tmp_path):
    expected, data = json.loads((release / "expected.json").read_text())["data"], StoredData(release / "data")
    assert (
        load_dataset(str(data.folder), cache_dir=tmp_path)["test"].to_list()
        == data.split("test").to_pylist()
        == expected
    )
    assert np.isfinite(data.vectors()["pizza"]).all()
    settings = TrainingSettings(start=str(release / "bilstm"), all_posts=True, epochs=1)
    assert train(data.folder, tmp_path / "tuned", settings)["results"]["validation"]["emoji"]["acc@1"] > 80
