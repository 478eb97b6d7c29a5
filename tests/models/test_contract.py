"""What all four architectures promise."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForSequenceClassification, AutoProcessor, AutoTokenizer, pipeline

from hf_emoji.models.base import logits_name
from tests.samples import square

TEXTS = ["ok", "pizza with unknownish wordsss " * 50, "so hilarious today"]
PHOTOS = [square("red", 10, 10), square("blue", 60, 20), square("green", 30, 70)]


@pytest.fixture(params=["bilstm", "fasttext", "image", "fusion"])
def folder(request, trained):
    return trained(request.param)


def inputs(folder, rows=slice(None)):
    if folder.name in ("image", "fusion"):
        return AutoProcessor.from_pretrained(folder)(text=TEXTS[rows], images=PHOTOS[rows])
    return AutoTokenizer.from_pretrained(folder)(TEXTS[rows], padding=True, return_tensors="pt")


def test_forward_and_backward(folder):
    model = AutoModel.from_pretrained(folder).train()
    labels = torch.tensor([0, 1, 2])
    output = model(**inputs(folder), labels=labels)
    expected = 0
    for task in model.config.tasks:
        names = model.config.labels_of(task)
        assert output[logits_name(task)].shape == (3, len(names))
        truth = torch.tensor([names.index(model.config.of_each_emoji(task)[label]) for label in labels])
        expected += torch.nn.functional.cross_entropy(output[logits_name(task)], truth)
    assert torch.allclose(output.loss, expected, atol=1e-5)
    output.loss.backward()
    assert all(weights.grad.isfinite().all() for weights in model.parameters())
    assert model(**inputs(folder), labels=torch.full((3,), -100)).loss == 0


def test_save_and_reload(folder, tmp_path):
    model = AutoModel.from_pretrained(folder)
    model.save_pretrained(tmp_path)
    again = AutoModelForSequenceClassification.from_pretrained(tmp_path)
    assert torch.allclose(model(**inputs(folder)).logits, again(**inputs(folder)).logits, atol=1e-6)


def test_alone_as_in_a_batch(folder):
    model = AutoModel.from_pretrained(folder)
    together = model(**inputs(folder), output_attentions=True)
    for row in range(3):
        for name, alone in model(**inputs(folder, slice(row, row + 1)), output_attentions=True).items():
            assert torch.allclose(alone[0], together[name][row, : alone.shape[1]], atol=1e-5, rtol=1e-4), name


def test_pipeline_gives_what_was_learned(folder, tmp_path):
    pipeline("emoji-prediction", model=str(folder)).save_pretrained(tmp_path)
    suggest = pipeline("emoji-prediction", model=str(tmp_path))
    post, emoji = ({"image": PHOTOS[1]}, "🌊") if suggest.reads_photos else ("pizza with my friends", "🍕")
    results = suggest([post, "", post], top_k=2)
    assert [[each["emoji"] for each in result][:1] for result in results] == [[emoji], [], [emoji]]
    assert list(results[0][0]) == ["emoji", "name", "score", "category", "subcategory", "cluster"]
    assert suggest.postprocess(suggest.forward(suggest.preprocess(post)))[0]["emoji"] == emoji


def test_missing_weights_and_newer_formats_are_errors(folder, tmp_path):
    shutil.copytree(folder, copy := tmp_path / "copy")
    weights = load_file(folder / "model.safetensors")
    del weights["heads.emoji.bias"]
    save_file(weights, copy / "model.safetensors")
    with pytest.raises(ValueError, match=r"lacks.*heads\.emoji\.bias"):
        AutoModel.from_pretrained(copy)
    (copy / "config.json").write_text(
        json.dumps(json.loads((folder / "config.json").read_text()) | {"format_version": 2})
    )
    with pytest.raises(ValueError, match="newer hf_emoji"):
        AutoModel.from_pretrained(copy)
