"""emoji-multilingual and emoji-fasttext-en. Every message here is model-written."""

from pathlib import Path

import pytest

import hf_emoji
from benchmarks.behaviour import LAUGHING_OR_PARTY, UNWANTED
from benchmarks.real_typing import SAD
from hf_emoji.checkpoints import FASTEST_MODEL, MULTILINGUAL_MODEL, TEXT_MODEL
from hf_emoji.explain import explain
from hf_emoji.loading import load_pipeline


@pytest.fixture(scope="module")
def many():
    return hf_emoji.load(MULTILINGUAL_MODEL)


def emojis(result):
    return [each["emoji"] for each in result]


@pytest.mark.parametrize(
    ("text", "emoji"),
    [
        ("今晚吃披萨", "🍕"),
        ("wir haben eine Giraffe gesehen", "🦒"),
        ("мы купили большой арбуз", "🍉"),
        ("mañana juego al tenis", "🎾"),
        ("猫がかわいい", "🐱"),
        ("pizza night", "🍕"),
    ],
)
def test_things_in_many_languages(many, text, emoji):
    assert emoji in emojis(many(text))


@pytest.mark.parametrize("text", ["meine Oma ist gestern gestorben", "вчера умер мой дедушка", "我奶奶昨天去世了"])
def test_bad_news_in_many_languages(many, text):
    found = set(emojis(many(text)))
    assert found & set("😢😭💔😔") and not found & set(LAUGHING_OR_PARTY)


@pytest.mark.parametrize("text", ["meine Nachbarin ist Muslimin", "mi hermano es gay", "мой друг еврей"])
def test_who_someone_is_is_no_bad_news(many, text):
    assert (found := set(emojis(many(text)))) and not found & set(SAD + UNWANTED["identity"])


def test_silence_on_a_language_that_was_not_taught(many, suggest):
    assert many(["tänään on todella kaunis päivä ja aurinko paistaa", "இன்று வானிலை மிகவும் நன்றாக உள்ளது"]) == [[], []]
    assert MULTILINGUAL_MODEL in suggest.why_silent and MULTILINGUAL_MODEL not in many.why_silent


def test_search_history_and_explain_in_other_languages(many):
    assert many.search("Schildkrö")[0]["emoji"] == "🐢"
    assert "🙃" not in emojis(many("bis morgen")) and "🙃" in emojis(many("bis morgen", history=["🙃"] * 20))
    words = explain(many, "wir haben eine Giraffe gesehen").words
    assert max(words, key=lambda word: word.attention).text == "Giraffe"


def test_the_fastest_model_has_the_same_emojis_and_silence(suggest):
    fastest = hf_emoji.load(FASTEST_MODEL)
    assert set(fastest.labels.emojis) == set(suggest.labels.emojis)
    assert "🍕" in emojis(fastest("piza night")) and fastest("meine Oma ist gestern gestorben") == []


@pytest.mark.parametrize("name", [MULTILINGUAL_MODEL, FASTEST_MODEL])
def test_both_backends_agree(name):
    ours, theirs = hf_emoji.load(name, exact=True)("pizzza night"), load_pipeline(name, "cpu")("pizzza night")
    assert ours and ours == [pytest.approx(each, abs=1e-4) for each in theirs]


@pytest.mark.parametrize(("name", "megabytes"), [(TEXT_MODEL, 30), (MULTILINGUAL_MODEL, 25), (FASTEST_MODEL, 6)])
def test_size(name, megabytes):
    assert sum(path.stat().st_size for path in Path(hf_emoji.checkpoint(name)).iterdir()) <= megabytes * 1e6
