from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import timm
import torch
from huggingface_hub import constants, try_to_load_from_cache

import hf_emoji
from hf_emoji.explain import explain
from hf_emoji.explain.pictures import EXAMPLES
from hf_emoji.photo_model import assembly, siglip
from hf_emoji.training.new_models import Ingredients, new_image
from hf_emoji.training.settings import TrainingSettings
from tests.samples import square


@pytest.mark.parametrize("arch", ["image", "fusion"])
def test_activation_peaks_on_the_object(trained, arch):
    model = hf_emoji.load(trained(arch))
    for x, y in ((0, 0), (87, 0), (0, 87), (87, 87), (44, 44)):
        activation = explain(model, "look at this", square("red", x, y), "🍎").activation
        cell = 128 / len(activation)
        row, column = cell * np.array(np.unravel_index(activation.argmax(), activation.shape))
        assert x - cell < column <= x + 40 and y - cell < row <= y + 40


def test_the_map_averages_to_the_logit(trained):
    model, photo = hf_emoji.load(trained("image")), square("red", 5, 5)
    label = model.labels.emojis.index("🍎")
    logit = (
        model.model(**model.image_processor(photo, return_tensors="pt")).logits[0, label]
        - model.model.heads["emoji"].bias[label]
    )
    assert explain(model, image=photo, emoji="🍎").activation.mean() == pytest.approx(logit.item(), abs=1e-4)


def test_fusion_answers_from_either_side(trained):
    results = hf_emoji.load(trained("fusion"))(
        ["so green today", {"image": square("red", 9, 9)}, {"text": "blue", "image": square("blue", 9, 9)}]
    )
    assert [result[0]["emoji"] for result in results] == ["🌳", "🍎", "🌊"]


def test_pretrained_weights_survive_construction(monkeypatch, photo_data):
    create, source = timm.create_model, timm.create_model("test_resnet", num_classes=0)
    source(torch.randn(2, 3, 32, 32))  # moves the batch statistics off their defaults
    monkeypatch.setattr(
        timm, "create_model", lambda name, pretrained, **options: source if pretrained else create(name, **options)
    )
    weights = new_image(
        Ingredients(TrainingSettings(backbone="test_resnet"), photo_data, [], [], photo_data.label_table())
    ).model.backbone.state_dict()
    assert all(torch.equal(weights[name], tensor) for name, tensor in source.state_dict().items())


def test_assembly_survives_an_interruption_and_happens_once(monkeypatch, tmp_path, in_torch):
    def interrupted():
        raise KeyboardInterrupt

    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setattr(siglip, "tower_weights", interrupted)
    with pytest.raises(KeyboardInterrupt):
        assembly.assembled()
    assert not list(tmp_path.rglob("config.json"))
    towers = [timm.create_model(siglip.BACKBONE, num_classes=0).state_dict()]
    monkeypatch.setattr(siglip, "tower_weights", towers.pop)  # a second call would find it empty
    with ThreadPoolExecutor() as threads:
        (folder,) = set(threads.map(hf_emoji.checkpoint, ["emoji-fusion-en"] * 3))
    without_photo, by_text = (
        {each["emoji"]: each["score"] for each in model("pizza night")} for model in (hf_emoji.load(folder), in_torch)
    )
    assert without_photo == pytest.approx(by_text, abs=1e-5)


@pytest.mark.skipif(
    not try_to_load_from_cache(siglip.REPOSITORY, "model.safetensors"), reason="SigLIP has not been downloaded"
)
def test_the_shipped_photo_model():
    posts = [
        {"image": EXAMPLES / "coffee.jpg"},
        {"image": EXAMPLES / "cat.jpg", "text": "we lost her today, I am heartbroken"},
    ]
    coffee, cat = ({each["emoji"] for each in result} for result in hf_emoji.load("emoji-fusion-en")(posts))
    assert "☕" in coffee and cat & set("🐱🐈") and cat & set("💔😢😭😔😞")


def test_no_photo_is_evidence_for_how_someone_looks(in_torch):
    config = in_torch.model.config
    weight = dict(
        zip(config.labels.emojis, assembly.image_head(assembly.PIECES, config, 150, 0.6)["weight"], strict=True)
    )
    assert all(torch.equal(weight[emoji], weight["👴"]) for emoji in "👩🧕👳🤰👫")
    assert not any(torch.equal(weight[emoji], weight["👴"]) for emoji in "👶🏄🐶")
