"""What all architectures promise."""

import json
import pickle
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForSequenceClassification, AutoProcessor, AutoTokenizer, pipeline

import hf_emoji
from hf_emoji.models.labels import logits_name
from tests.samples import square

TEXTS = ["ok", "pizza with unknownish wordsss " * 50, "so hilarious today"]
PHOTOS = [square("red", 10, 10), square("blue", 60, 20), square("green", 30, 70)]


@pytest.fixture(params=["bilstm", "fasttext", "encoder", "image", "fusion"])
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
        names = model.labels.names(task)
        assert output[logits_name(task)].shape == (3, len(names))
        truth = torch.tensor([names.index(model.labels.of_each_emoji[task][label]) for label in labels])
        expected += torch.nn.functional.cross_entropy(output[logits_name(task)], truth)
    assert torch.allclose(output.loss, expected, atol=1e-5)
    output.loss.backward()
    assert all(weights.grad.isfinite().all() for weights in model.parameters())
    assert model(**inputs(folder), labels=torch.full((3,), -100)).loss == 0


def test_outputs_follow_the_conventions(folder):
    model = AutoModel.from_pretrained(folder)
    output = model(**inputs(folder), output_hidden_states=True)
    assert output[0] is output.logits and all(len(states) == 3 for states in output.hidden_states)
    loss, logits, *_ = model(**inputs(folder), labels=torch.tensor([0, 1, 2]), return_dict=False)
    assert loss.dim() == 0 and torch.allclose(logits, output.logits)


@pytest.mark.parametrize(
    "labels", [torch.tensor([0, 3, 1]), torch.ones(3, 4), torch.rand(3)], ids=["one", "many", "number"]
)
def test_a_fresh_head(folder, labels, tmp_path):
    size = 1 if labels.dim() == 1 and labels.is_floating_point() else 4
    model = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=size, ignore_mismatched_sizes=True)
    output = model(**inputs(folder), labels=labels)
    assert output.logits.shape == (3, size) and 0 < output.loss < 50 and "cluster_logits" not in output
    assert torch.allclose(output.embedding, AutoModel.from_pretrained(folder)(**inputs(folder)).embedding, atol=1e-6)
    model.save_pretrained(tmp_path)
    assert torch.allclose(AutoModel.from_pretrained(tmp_path)(**inputs(folder)).logits, output.logits, atol=1e-6)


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
            beside = together[name][row, : alone.shape[1]] if alone.dim() > 1 else together[name][row]
            assert torch.allclose(alone[0], beside, atol=1e-5, rtol=1e-4), name


def test_pipeline_gives_what_was_learned(folder, tmp_path):
    pipeline("emoji-prediction", model=str(folder)).save_pretrained(tmp_path)
    suggest = pipeline("emoji-prediction", model=str(tmp_path))
    post, emoji = ({"image": PHOTOS[1]}, "🌊") if suggest.reads_photos else ("pizza with my friends", "🍕")
    results = suggest([post, "", post], top_k=2)
    assert [[each["emoji"] for each in result][:1] for result in results] == [[emoji], [], [emoji]]
    assert list(results[0][0]) == ["emoji", "name", "score", "category", "subcategory", "cluster"]
    assert pickle.loads(pickle.dumps(suggest))(post) == [pytest.approx(each, abs=1e-5) for each in suggest(post)]
    assert hf_emoji.load(tmp_path)(post)[0]["emoji"] == emoji


def test_missing_weights_and_newer_formats_are_errors(folder, tmp_path):
    shutil.copytree(folder, copy := tmp_path / "copy")
    weights = load_file(folder / "model.safetensors")
    del weights["heads.emoji.bias"]
    save_file(weights, copy / "model.safetensors")
    with pytest.raises(ValueError, match=r"lacks.*heads\.emoji\.bias"):
        AutoModel.from_pretrained(copy)
    (copy / "config.json").write_text(
        json.dumps(json.loads((folder / "config.json").read_text()) | {"format_version": 99})
    )
    with pytest.raises(ValueError, match="newer hf_emoji"):
        AutoModel.from_pretrained(copy)
