import json
import shutil
import unicodedata

import pytest
import torch
from safetensors.torch import load_file, save_file

import hf_emoji
from hf_emoji.loading import load_pipeline

SAME_POSTS = [
    *((text, "a b") for text in ("a\nb", "a b\n", "a\u00a0b", "A B", "@bob a https://t.co/x b")),
    ("don’t", "don't"),
    ("great day ❤️", "great day"),
    (unicodedata.normalize("NFD", "my fiancé"), "my fiancé"),
    ("yes " * 25_000, "yes " * 512),
    ("so good " + "x" * 10_000, "so good " + "x" * 30),
]


def test_empty_posts_keep_their_place(interface):
    assert list(map(len, interface.suggest("hi", "", "   ", None, "😂", "ok"))) == [5, 0, 0, 0, 0, 5]


def test_another_language_gets_nothing(interface):
    assert list(map(len, interface.suggest("meine Oma ist gestern gestorben", "ok"))) == [0, 5]


def test_the_same_post_typed_another_way(interface):
    for one, other in SAME_POSTS:
        first, second = interface.suggest(one, other)
        assert first and first == pytest.approx(second, abs=1e-5), one[:20]


def test_alone_as_beside_a_long_post(interface):
    beside = interface.suggest("pizza with unknownish friends " * 50, "ok", "so sleepy")[1]
    assert beside == pytest.approx(interface.suggest("ok")[0], abs=1e-5)


def test_markup_is_shown_as_typed(interface):
    page = interface.page("<script>**hi there my friend**</script>")
    assert "<script" not in page and "<strong" not in page and page.count("&lt;") >= 2


def test_a_damaged_or_newer_checkpoint_is_refused(interface, trained, tmp_path):
    folder = shutil.copytree(trained("bilstm"), tmp_path / "model")
    weights = load_file(trained("bilstm") / "model.safetensors")
    del weights["heads.emoji.bias"]
    save_file(weights, folder / "model.safetensors")
    with pytest.raises(ValueError, match=r"lacks.*heads\.emoji\.bias"):
        interface.start(folder)
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | {"format_version": 99}))
    with pytest.raises(ValueError, match="newer hf_emoji"):
        interface.start(folder)


def test_the_cpu_is_honoured_beside_a_gpu(monkeypatch, cli):
    monkeypatch.setattr("transformers.pipelines.base.is_torch_cuda_available", lambda: True)
    devices = []
    monkeypatch.setattr(torch.nn.Module, "to", lambda model, device: devices.append(device.type))
    assert load_pipeline("emoji-bilstm-en", "cpu")("pizza") and cli("predict", "pizza", "--device", "cpu")
    assert "cuda" not in devices
    hf_emoji.load(device="cuda")
    assert devices[-1] == "cuda"
