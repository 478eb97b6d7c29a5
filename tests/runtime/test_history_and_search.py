import json

import numpy as np
import pytest

import hf_emoji
from hf_emoji.emojis import table
from hf_emoji.runtime.history import with_history
from tests.samples import write_jsonl

LAUGHTER = ["😂", "🤣"] * 50


def emojis(result):
    return [each["emoji"] for each in result]


def test_favourites_rise_in_the_usual_skin_tone(suggest):
    sent = ["🙃", "👍🏽", "🙃", "👍🏽", "🙃"]
    result = suggest("see you soon", history=sent, top_k=None, offensive=True)
    assert {"🙃", "👍🏽"} <= set(emojis(result[:3])) and "👋🏽" in emojis(result)
    assert sum(each["score"] for each in result) == pytest.approx(1, abs=1e-4)
    for same in ({"🙃": 3, "👍🏽": 2}, "".join(sent), iter(sent)):
        assert suggest("see you soon", history=same) == result[:5]
    assert "👍🏿" in emojis(suggest("ok", history=sent, skin_tone="dark"))
    assert suggest("ok", history=[]) == suggest("ok") and suggest("ok", ["🎉"] * 500 + LAUGHTER) == suggest(
        "ok", LAUGHTER
    )


def test_history_overrides_neither_tact_nor_silence_nor_a_name(suggest):
    assert emojis(suggest("well that was something", history=LAUGHTER))[0] in LAUGHTER
    assert not set(LAUGHTER) & set(emojis(suggest("my grandma died last night", history=LAUGHTER)))
    assert suggest("meine Oma ist gestern gestorben", history=LAUGHTER) == []
    assert emojis(suggest("we saw a giraffe", history=list("😂🔥👀🙌😎😊") * 20))[0] == "🦒"


def test_each_post_can_have_its_own_history(suggest):
    expected = [emojis(suggest("ok then", history=each)) for each in (["🙃"] * 9, None, {"🔥": 9})]
    assert list(map(emojis, suggest(["ok then"] * 3, history=[["🙃"] * 9, None, {"🔥": 9}]))) == expected
    assert emojis(suggest([{"text": "ok then", "history": ["🙃"] * 9}], history={"🔥": 9})[0]) == expected[0]
    for wrong in ([["🙃"]], [["🙃"]] * 3, {"🙃": -1}, 5):
        with pytest.raises(hf_emoji.UserError, match="istor"):
            suggest(["ok", "ok"], history=wrong)


def test_a_file_teaches_history_from_earlier_rows_only(cli, suggest, tmp_path):
    rows = [
        {"user": user, "text": text} for user, text in (("a", "ok 🙃🙃"), ("b", "ok 🔥"), ("a", "ok 🔥"), (None, "ok"))
    ]
    printed = cli("predict", "--input", write_jsonl(tmp_path / "a.jsonl", rows), "--user-column", "user")
    expected = [emojis(suggest("ok", history=each)) for each in (None, None, "🙃🙃", None)]
    assert [emojis(json.loads(line)["predictions"]) for line in printed.splitlines()] == expected


def test_every_emoji_is_found_by_its_name_and_its_shortcodes(suggest):
    for emoji, known in table().items():
        assert emojis(suggest.search(known.name, top_k=1)) == [emoji]
        assert all(emoji in emojis(suggest.search(f":{code}:")) for code in known.shortcodes)


@pytest.mark.parametrize(
    ("query", "emoji"),
    [("piz", "🍕"), (":tada", "🎉"), (":+1:", "👍"), ("girafe", "🦒"), ("PINATA", "🪅")],
)
def test_search(suggest, query, emoji):
    assert emoji in emojis(suggest.search(query))[:2]


def test_search_takes_options_and_history(suggest, cli):
    assert list(suggest.search("doctor")[0]) == list(suggest("doctor")[0]) and suggest.search(" : ") == []
    assert "🤎" in emojis(suggest.search("heart", history={"🤎": 40}))[:2]
    assert "🤎" not in emojis(suggest.search("heart"))
    assert emojis(suggest.search("thumbs", exclude="👎", skin_tone="dark", top_k=1)) == ["👍🏿"]
    assert "🖕" not in emojis(suggest.search("finger", top_k=None)) and "🫠" not in emojis(
        suggest.search("melt", max_version=13)
    )
    assert cli("search", "piz").startswith("🍕  pizza")


@pytest.mark.parametrize(
    ("language", "query", "emoji"),
    [
        ("de", "Schildkrö", "🐢"),
        ("pt-BR", "melancia", "🍉"),
        ("ru", "арбу", "🍉"),
        ("zh", "披萨", "🍕"),
        ("ko", "피자", "🍕"),
    ],
)
def test_search_takes_a_languages_own_words(suggest, language, query, emoji):
    assert emojis(suggest.search(query, languages=language))[0] == emoji
    assert emoji not in emojis(suggest.search(query, languages=["sv"]))
    assert emojis(suggest.search(":tada", languages=language))[0] == "🎉"


def test_search_names_its_languages(suggest, cli):
    assert cli("search", "Wassermel", "--languages", "de").startswith("🍉")
    with pytest.raises(hf_emoji.UserError, match="no words for 'xx', only for ar, "):
        suggest.search("a", languages="xx")


def test_no_counts_change_nothing():
    """The page always runs this step. Here an everyday emoji stands between two named things."""
    scores, traits = np.array([[0.5, 0.3, 0.2]]), np.array([[1e-3, 0.998, 1e-3], [0, 0, 0], [0, 0, 0]])
    assert with_history(np, scores, np.zeros((1, 3)), traits) == pytest.approx(scores)
