import json

import pytest

import hf_emoji
from hf_emoji.emojis import table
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
    [("piz", "🍕"), (":tada", "🎉"), (":+1:", "👍"), ("girafe", "🦒"), ("PINATA", "🪅"), ("omw", "🏃")],
)
def test_search(suggest, query, emoji):
    assert emoji in emojis(suggest.search(query))[:2]


def test_search_takes_options_and_history(suggest, cli):
    assert list(suggest.search("doctor")[0]) == list(suggest("doctor")[0]) and suggest.search(" : ") == []
    assert emojis(suggest.search("heart", history={"🤎": 40}))[0] == "🤎"
    assert emojis(suggest.search("thumbs", exclude="👎", skin_tone="dark", top_k=1)) == ["👍🏿"]
    assert "🖕" not in emojis(suggest.search("finger", top_k=None)) and "🫠" not in emojis(
        suggest.search("melt", max_version=13)
    )
    assert cli("search", "piz").startswith("🍕  pizza")
