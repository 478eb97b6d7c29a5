import unicodedata

import emoji as emoji_package
import pytest

from hf_emoji.data.staging import clean
from hf_emoji.data.stored import SPLITS, StoredData
from hf_emoji.emojis import find, fold, table
from tests import samples

ENGLAND = "🏴\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f"


POSTS = [
    ("love you lots ❤️", "love you lots", ["❤️"]),
    ("love you lots ❤", "love you lots", ["❤️"]),
    ("left \ufe0f behind", "left behind", []),
    ("nice one mate 👍🏽", "nice one mate", ["👍"]),
    ("no idea at all 🤷🏻\u200d♀️", "no idea at all", ["🤷"]),
    ("at work 👩🏽\u200d💻", "at work", ["🧑\u200d💻"]),
    ("whole family is here 👨🏽\u200d👩🏿\u200d👧🏻", "whole family is here", ["👨\u200d👩\u200d👧"]),
    ("match day at last 🇺🇸🇪🇸", "match day at last", ["🇺🇸", "🇪🇸"]),
    (f"come on {ENGLAND}", "come on", [ENGLAND]),
    ("we are 1️⃣ and #1 in 2020 ©™", "we are and #1 in 2020 ©™", ["1️⃣"]),
    ("this is gold 😂😂😂", "this is gold", ["😂"] * 3),
    ("so good😂wow", "so good wow", ["😂"]),
    ("\u200dhello क्\u200dष می\u200cخواهم", "hello क्\u200dष می\u200cخواهم", []),
    ("बहुत अच्छा लगा 😂", "बहुत अच्छा लगा", ["😂"]),
    (unicodedata.normalize("NFD", "qué día más bonito ☀️"), "qué día más bonito", ["☀️"]),
    ("from the future \U0001fc00", "from the future", [None]),
    ("on YouTube #PizzaNight #NBA t.co http://t.co/#aB 🍕", "on youtube #pizza night #nba t.co", ["🍕"]),
    ("@Bob see https://t.co/x😂 or me@site.com @ Home", "see or @ home", ["😂"]),
]


@pytest.mark.parametrize(("post", "text", "emojis"), POSTS)
def test_finding_and_removing(post, text, emojis):
    assert (clean(post).text, clean(post).emojis) == (text, emojis)


def test_no_emoji_feeds_a_prediction(interface):
    posts, texts, _ = zip(*POSTS, strict=True)
    answers = interface.suggest(*posts)
    assert sum(map(bool, answers)) >= len(posts) - 3  # those in other languages get none
    for post, typed, cleaned in zip(posts, answers, interface.suggest(*texts), strict=True):
        assert typed == pytest.approx(cleaned, abs=1e-5), post


def test_a_build_finds_the_labels(cli, tmp_path):
    rows = [*samples.posts(300), *({"text": post} for post, _, _ in POSTS), {"text": "😂😂"}]
    printed = cli("build", samples.write_jsonl(tmp_path / "posts.jsonl", rows), "--out", tmp_path / "data")
    data = StoredData(tmp_path / "data")
    built = {row["text"]: row["emojis"] for split in SPLITS for row in data.all_posts(split).to_pylist()}
    for _, text, emojis in POSTS:
        assert built.get(text, []) == list(dict.fromkeys(filter(None, emojis)))
    assert "" not in built and data.report["unknown_emojis"] == 1
    assert "too few words" in printed and "300 emojis were asked for; the posts support 6." in printed


def test_every_sequence_of_another_library_is_one_known_emoji():
    for sequence, facts in emoji_package.EMOJI_DATA.items():
        if facts["status"] != emoji_package.STATUS["component"] and sequence not in "©®™" and facts["E"] <= 17:
            (found,) = find(f"a{sequence}b")
            assert found in table() and fold(found) == found
            assert clean(f"a{sequence}b")[0] == "a b"


def test_table_row():
    assert table()["🍕"][1:6:2] == ("pizza", "Food & Drink", 0.6)
    assert table()["☀️"].subcategory == "sky & weather"
