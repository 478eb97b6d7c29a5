import os
from collections import Counter

import pytest
from datasets import ClassLabel, load_dataset

from dataset_scripts import tweeteval
from hf_emoji import UserError
from hf_emoji.data.build import build_dataset
from hf_emoji.data.builder import EmojiPosts
from hf_emoji.data.card import summary
from hf_emoji.data.rules import BuildRules
from hf_emoji.data.stored import SPLITS
from hf_emoji.emojis import table
from tests.samples import posts, write_jsonl


@pytest.fixture
def build(tmp_path):
    return lambda rows, **rules: build_dataset(
        [write_jsonl(tmp_path / "posts.jsonl", rows)], tmp_path / "data", BuildRules(**rules)
    )


def sides(data):
    return {text: split for split in SPLITS for text in data.split(split)["text"].to_pylist()}


def test_load_dataset_opens_it(data, photo_data, tmp_path):
    splits = load_dataset(str(data.folder), cache_dir=tmp_path)
    features, row = splits["test"].features, splits["test"][0]
    assert list(splits) == list(SPLITS)
    assert all(
        isinstance(features[name], ClassLabel) and features == splits["train"].features for name in list(features)[1:]
    )
    assert (
        features["subcategory"].int2str(row["subcategory"])
        == table()[features["emoji"].int2str(row["emoji"])].subcategory
    )
    assert features["cluster"].num_classes == 3
    assert 0.72 < len(splits["train"]) / sum(map(len, splits.values())) < 0.88
    assert load_dataset(str(photo_data.folder), cache_dir=tmp_path)["train"][0]["image"].size == (128, 128)


def test_a_rebuild_is_not_served_from_the_cache(build, tmp_path):
    for count in (200, 300):
        folder = build(posts(count), keep_duplicates=True).folder
        assert sum(map(len, load_dataset(str(folder), cache_dir=tmp_path / "cache").values())) == count


def test_every_row_is_accounted_for(build):
    odd = [
        "😂😂",
        "too short 😂",
        "no emoji in here",
        "two of them 😂🍕",
        "a rare one here 🦒",
        "a new one \U0001fc00 here 😂",
    ]
    twins = ["What a GREAT #SunnyDay 😂", "RT @bob: what a greeeat #sunnyday!!! http://t.co/x 😂"]
    twins += ["we are off to the coast for the whole weekend 😂", "RT @ann: we are off to the coast for the wh…"]
    report = build([*posts(300), *({"text": text} for text in odd + twins)]).report
    dropped = {reason: count for reason, count in report["dropped"].items() if count}
    assert dropped == {"too few words": 2, "duplicate": 2, "no emoji": 1, "several emojis": 1, "rare emoji": 1}
    assert sum(dropped.values()) + sum(report["splits"].values()) == report["rows"] == 310
    assert report["unknown_emojis"] == 1
    assert "300 emojis were asked for; the posts support 6." in summary(report)


def test_sides_do_not_depend_on_order_or_options(build):
    rows = list(posts(500))
    first, second = (
        sides(build(rows)),
        sides(build([*reversed(rows), *posts(200, seed=1)], emojis=4, per_emoji=60, seed=3)),
    )
    shared = first.keys() & second.keys()
    assert len(shared) > 100 and all(first[text] == second[text] for text in shared)


@pytest.mark.parametrize("rules", [{"per_emoji": 40}, {"equal": True}])
def test_balancing(build, rules):
    data = build(posts(500), **rules)
    counts = Counter(label for split in SPLITS for label in data.split(split)["emoji"].to_pylist())
    assert set(counts.values()) == {
        rules.get("per_emoji") or min(label["available"] for label in data.report["labels"])
    }


def test_users_stay_on_one_side(build):
    rows = list(posts(900, users=120))
    user_of = {row["text"].rsplit(" ", 1)[0]: row["user"] for row in rows}
    kept = sides(build(rows, per_user=5))
    assert len({(user_of[text], side) for text, side in kept.items()}) == len({user_of[text] for text in kept})
    assert max(Counter(map(user_of.get, kept)).values()) == 5


def test_too_few_users_is_said(build):
    assert "Too few users (3)" in summary(build(posts(300, users=3)).report)[-1]


def test_held_out_and_excluded_posts_give_no_vectors(build, tmp_path):
    rows = [row | {"split": SPLITS[number % 3]} for number, row in enumerate(posts(300))]
    rows += [
        {"text": f"{word} {word} {number} 😂", "split": split}
        for word, split in (("seen", "train"), ("secret", "test"), ("banned", "train"))
        for number in range(5)
    ]
    (tmp_path / "keep-out.txt").write_text("".join(f"Banned, banned, {number}!\n" for number in range(5)))
    vectors = build(rows, split_column="split", exclude=(str(tmp_path / "keep-out.txt"),)).vectors()
    assert {"seen", "secret", "banned"} & vectors.keys() == {"seen"}


def test_too_few_posts(build, tmp_path):
    with pytest.raises(UserError, match="Fewer than two emojis"):
        build([{"text": "no emoji here"}])
    assert [path.name for path in tmp_path.iterdir()] == ["posts.jsonl"]


def test_bad_photo_is_reported_by_row(photos, tmp_path, caplog):
    rows = [row | {"image": str(photos / f"{number}.png")} for number, row in enumerate(posts(150))]
    rows[6]["image"] = "missing.jpg"
    assert (
        build_dataset([write_jsonl(tmp_path / "p.jsonl", rows)], tmp_path / "out").report["dropped"]["unreadable photo"]
        == 1
    )
    assert "row 7" in caplog.text


def test_builder_notices_an_edit(tmp_path):
    sizes = []
    for count in (200, 300):
        builder = EmojiPosts(
            [write_jsonl(tmp_path / "posts.jsonl", posts(count))],
            BuildRules(keep_duplicates=True),
            cache_dir=str(tmp_path / "cache"),
        )
        builder.download_and_prepare()
        sizes.append(sum(map(len, builder.as_dataset().values())))
    assert sizes == [200, 300]
    assert "🍕" in builder.as_dataset("train").features["emoji"].names


def test_builder_notices_a_changed_photo(tmp_path):
    source = write_jsonl(tmp_path / "posts.jsonl", [{"text": "our new dog 🐶", "image": "dog.jpg"}])
    (tmp_path / "dog.jpg").touch()

    def cache():
        return EmojiPosts([source], cache_dir=str(tmp_path / "cache")).cache_dir

    first, again = cache(), cache()
    os.utime(tmp_path / "dog.jpg", (1, 1))
    assert first == again != cache()


def test_tweeteval_keeps_its_splits_and_loses_the_leak(tmp_path):
    for name in tweeteval.FILES.values():
        (tmp_path / f"{name}_text.txt").write_bytes("hi \ufe0f\nhi \ufe0f\none\u2028two\n".encode())
        (tmp_path / f"{name}_labels.txt").write_text("0\n0\n2\n")
    assert sorted(tweeteval.build(tmp_path / "out", tmp_path).split("test")["text"].to_pylist()) == [
        "hi",
        "hi",
        "one two",
    ]
    (tmp_path / "val_labels.txt").write_text("0\n")
    with pytest.raises(UserError, match=r"has 3 lines.*has 1"):
        tweeteval.build(tmp_path / "out", tmp_path)
