"""One contract for both backends, with the shipped model."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import torch
from gensim.models import KeyedVectors
from transformers import pipeline

import hf_emoji
from hf_emoji.emojis import fold, table
from hf_emoji.explain import explain
from hf_emoji.export.vectors import EmojiVectors
from tests import samples


@pytest.fixture(params=["onnxruntime", "torch"])
def suggest(request, suggest, in_torch):
    return in_torch if request.param == "torch" else suggest


def emojis(result):
    return [each["emoji"] for each in result]


@pytest.mark.parametrize(
    ("text", "emoji"),
    [
        ("pizza night", "🍕"),
        ("tennis at six", "🎾"),
        ("we saw a giraffe", "🦒"),
        ("fresh croissants this morning", "🥐"),
    ],
)
def test_named_things(suggest, text, emoji):
    assert emoji in emojis(suggest(text))


@pytest.mark.parametrize("text", ["I can't bear this", "not happy today", "my grandma died last night"])
def test_tact(suggest, text):
    assert not set(emojis(suggest(text))) & set("🐻😂🤣🎉🥳😊🙂")


@pytest.mark.parametrize(
    ("typed", "meant"), [("congrtas", "congrats"), ("tireddd", "tired"), ("happy birthd", "happy birthday")]
)
def test_real_typing(suggest, typed, meant):
    assert emojis(suggest(typed)) == emojis(suggest(meant))


def test_emoticons_are_words_and_work_gets_no_kisses(suggest):
    assert "🙁" in emojis(suggest(":(")) and "🙂" in emojis(suggest(":)"))
    for text in ("LGTM", "k", "the", "can you send the minutes before noon"):
        assert not set(emojis(suggest(text))) & set("😍😘🥰🐐🚀"), text


def test_silence(suggest):
    unreadable = ["meine Oma ist gestern gestorben", "mi abuela murió ayer", "今晚吃披萨", "qzxv wkjh"]
    assert list(map(len, suggest([*unreadable, "ok", "hola", "happy birthday Xochitlquetzal"]))) == [
        0,
        0,
        0,
        0,
        5,
        5,
        5,
    ]


def test_labels_and_vocabulary(suggest):
    assert set(suggest.labels.emojis) == set(map(fold, table()))
    assert not [word for word in suggest.splitter.get_vocab() if word[0] == "@" and word[1:]]


def test_the_backends_agree(in_torch):
    posts = [row["text"] + " qzx" * (number % 3) for number, row in enumerate(samples.posts(300))]
    for ours, theirs in zip(hf_emoji.load(exact=True)(posts), in_torch(posts), strict=True):
        assert ours == [pytest.approx(each, abs=1e-4) for each in theirs]


def test_pickling(suggest):
    assert pickle.loads(pickle.dumps(suggest))(["pizza night", "ok"]) == suggest(["pizza night", "ok"])


def test_any_kind_of_sequence(suggest):
    posts = ["hi", "", "   ", None, "😂", "ok"]
    for given in (pd.Series(posts), pd.Series(posts, dtype="string"), iter(posts)):
        assert list(map(len, suggest(given))) == [5, 0, 0, 0, 0, 5]
    assert suggest([]) == [] and not suggest.embed(posts)[1:5].any()


def test_order_and_scores_survive_sorting(suggest):
    posts = [
        " ".join(["ok", "pizza", "sooo goooood"][: 1 + number % 3] * (1 + number * 7 % 90)) for number in range(300)
    ]
    for post, result in list(zip(posts, suggest(posts), strict=True))[::13]:
        assert [each["score"] for each in result] == pytest.approx([each["score"] for each in suggest(post)], abs=1e-5)


def test_one_post_leaves_the_thread_count_alone(suggest):
    def after_a_post(_):
        suggest("pizza night")
        return torch.get_num_threads()

    before = torch.get_num_threads()
    with ThreadPoolExecutor(4) as threads:
        assert {after_a_post(0), *threads.map(after_a_post, range(40))} == {before}


def test_options(suggest):
    plain = suggest("thanks, good job", top_k=None, offensive=True)
    assert sum(each["score"] for each in plain) == pytest.approx(1, abs=1e-4)
    assert suggest("thanks, good job", min_score=plain[1]["score"]) == plain[:2]
    assert suggest("thanks, good job", exclude=[plain[0]["emoji"]]) == plain[1:6]
    assert len({each["cluster"] for each in suggest("i love you", one_per_cluster=True)}) == 5
    assert set(emojis(suggest("ok", allow="👍🏽❤", skin_tone="dark"))) == {"👍🏿", "❤️"}
    assert emojis(suggest("deal", allow="🤝🫠", skin_tone="dark", max_version=13)) == ["🤝"]
    assert suggest("pizza night", level="category")[0]["name"] == "Food & Drink"
    assert "🖕" not in emojis(suggest("screw you", top_k=None)) and emojis(suggest("screw you", allow="🖕")) == ["🖕"]
    assert suggest("ok", truncation=True, batch_size=4) == suggest("ok")
    for wrong in ({"top_k": 0}, {"skin_tone": "green"}, {"allow": "pizza"}, {"topk": 3}):
        with pytest.raises(hf_emoji.UserError):
            suggest("ok", **wrong)


def test_stock_pipelines():
    suggest = hf_emoji.load(exact=True)
    path, posts = hf_emoji.checkpoint(), ["pizza night", "sooo sleepyyy tonight, good night"]
    stock = pipeline("text-classification", model=path)(posts, batch_size=2)
    assert [each["label"] for each in stock] == [result[0]["emoji"] for result in suggest(posts)]
    np.testing.assert_allclose(
        pipeline("feature-extraction", model=path)(posts[0])[0], suggest.embed(posts[0]), atol=1e-5
    )
    assert pipeline("emoji-prediction", model=path, top_k=1, device="cpu")(posts[0]) == [
        pytest.approx(suggest(posts[0])[0], abs=1e-5)
    ]


def test_explanation_points_into_the_text_as_typed(suggest):
    words = explain(suggest, "😂 @bob PIZZA  nihgtt").words
    assert [(word.text, word.start, word.known) for word in words] == [("PIZZA", 7, True), ("nihgtt", 14, False)]
    assert [word.read_as for word in words] == [None, "night"]
    assert sum(word.attention for word in words) == pytest.approx(1)


def test_emoji_vectors(suggest, tmp_path):
    vectors = EmojiVectors(suggest)
    vectors.save(tmp_path / "emojis.txt")
    assert (
        KeyedVectors.load_word2vec_format(tmp_path / "emojis.txt").most_similar("😂")[0][0]
        == vectors.nearest("😂")[0][0]
        == "🤣"
    )
