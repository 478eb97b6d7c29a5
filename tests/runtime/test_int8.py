"""The 8-bit arithmetic that `load` uses by default."""

import json
import pickle
from copy import deepcopy

import numpy as np
import pytest
import torch

import hf_emoji
from hf_emoji.checkpoints import MULTILINGUAL_MODEL, TEXT_MODEL
from hf_emoji.int8_tower import Int8Linear, gains_here, speed_up
from hf_emoji.models.configuration import EmojiImageConfig
from hf_emoji.models.image import EmojiImage
from hf_emoji.runtime.ranking import softmax
from hf_emoji.runtime.tokens import tokenize
from hf_emoji.training.run import TrainingSettings, train
from tests import samples
from tests.conftest import TINY

POSTS = ["ok", "qzxv", "congrtas zzzyx!!", "giraffe " * 90, "😂", *(row["text"] for row in samples.posts(60))]


def logits(model, posts):
    return model.backend(tokenize(model.splitter, posts).padded(np.arange(len(posts))), [], ["logits"])[0]


def check(name):
    fast, exact = hf_emoji.load(name), hf_emoji.load(name, exact=True)
    together, alone = logits(fast, POSTS), np.concatenate([logits(fast, [post]) for post in POSTS])
    np.testing.assert_allclose(together, alone, atol=1e-5)
    gaps = np.abs(softmax(together) - softmax(logits(exact, POSTS))).max(1)
    assert 1e-6 < np.median(gaps) < 0.01 and gaps.max() < 0.1


@pytest.mark.parametrize("name", [TEXT_MODEL, MULTILINGUAL_MODEL])
def test_close_to_exact_and_the_same_in_any_batch(name):
    check(name)


@pytest.mark.parametrize("parts", [{"inputs": "characters"}, {"combine": "concatenate", "no_word_attention": True}])
def test_other_shapes_of_bilstm(data, tmp_path, parts):
    train(data.folder, tmp_path / "model", TrainingSettings(**TINY["bilstm"] | parts | {"epochs": 2}, lookup_words=0))
    check(tmp_path / "model")


def test_exact_on_the_command_line(cli, in_torch):
    printed = cli("predict", "pizza night", "--json", "--exact")
    assert json.loads(printed) == [pytest.approx(each, abs=1e-4) for each in in_torch("pizza night")]


on_x86 = pytest.mark.skipif(not gains_here(), reason="Other processors keep full precision")


@on_x86
def test_a_vision_transformer_stays_close_and_keeps_its_weights():
    model = EmojiImage(EmojiImageConfig(backbone="test_vit", num_labels=3)).eval()
    photos, weights = torch.randn(3, 3, 160, 160), deepcopy(model.state_dict())
    with torch.no_grad():
        exact = model(pixel_values=photos).embedding
        speed_up(model)
        together, alone = (model(pixel_values=each).embedding for each in (photos, photos[1:2]))
        assert pickle.loads(pickle.dumps(model))(pixel_values=photos).embedding.equal(together)
    assert 1e-6 < (together - exact).norm() / exact.norm() < 0.05
    torch.testing.assert_close(together[1:2], alone)
    torch.testing.assert_close(model.state_dict(), weights, atol=0, rtol=0)


@on_x86
@torch.no_grad()
def test_a_patch_of_huge_numbers_leaves_the_others_precise():
    layer, patches = torch.nn.Linear(64, 32), torch.randn(1, 20, 64)
    patches[0, 0] *= 1000
    torch.testing.assert_close(Int8Linear(layer)(patches)[0, 1:], layer(patches)[0, 1:], atol=0.05, rtol=0)
