"""Nothing private reaches a model, a card or the vectors."""

import json
import shutil
from pathlib import Path
from random import Random

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_emoji import UserError
from hf_emoji.data.build import build_dataset
from hf_emoji.data.privacy import shared_words_in
from hf_emoji.data.staging import clean
from hf_emoji.files.reader import PostReader
from hf_emoji.training.run import TrainingSettings, train
from tests.samples import posts, write_jsonl

FORMAT_1 = Path(__file__).with_name("stored") / "format-1"
TRAININGS = [
    {"word_size": 8, "hidden_size": 4},
    {"arch": "fasttext", "word_size": 8},
    {"start": str(FORMAT_1 / "bilstm")},
]


@pytest.mark.parametrize("training", TRAININGS, ids=["bilstm", "fasttext", "fine-tuned"])
@settings(derandomize=True, max_examples=3, deadline=None, database=None)
@given(
    st.lists(st.text("bdfgjkqvxz", min_size=9, max_size=12), min_size=5, max_size=5, unique=True), st.integers(2, 40)
)
def test_planted_secrets_are_in_no_saved_byte(tmp_path_factory, training, secrets, users):
    folder, chance = tmp_path_factory.mktemp("chat"), Random(users)
    dropped, one_author, rare, in_name, in_lesson = secrets
    number, rows = str(chance.randrange(10**9, 10**10)), [(row["user"], row["text"]) for row in posts(200, users=users)]
    rows += [(f"u{at % 2}", f"the password is {dropped} {'ok ' * at}") for at in range(4)]
    rows += [("u0", f"{one_author} {row['text']}") for row in posts(30, seed=1)]
    rows += [(f"u{at % 2}", f"{rare} {row['text']}") for at, row in enumerate(posts(4, seed=2))]
    rows += [(row["user"], f"call {number} {row['text']}") for row in posts(30, seed=3, users=users)]
    chat = folder / f"WhatsApp Chat with {in_name}.txt"
    chat.write_text("".join(f"3/1/24, 7:00 PM - {user}: {text}\n" for user, text in rows), "utf-8")
    data = build_dataset([chat], folder / "data", reader=PostReader(format="whatsapp"))
    lessons = write_jsonl(folder / f"{in_name}.jsonl", [{"text": in_lesson, "suggest": "🍕", "user": "u0"}] * 9)
    taught = {"unlabelled": (str(lessons),)} if "start" in training else {}
    train(data.folder, folder / "model", TrainingSettings(**training | taught, epochs=1))

    saved = [*(folder / "model").iterdir(), *(path for path in data.folder.iterdir() if path.is_file())]
    everything = b"".join(path.read_bytes() for path in saved)
    assert b"pizza" in everything and [each for each in (*secrets, number) if each.encode() in everything] == []
    assert in_name not in str(data.all_posts("train")["source"])


def test_the_rule():
    texts = ["five both anon 2024 12345 ab12cd34"] * 5 + ["four"] * 4 + ["mine"] * 9 + ["mixed"] * 8 + ["nameless"] * 5
    authors = [*"aaaab", *"abab", *"a" * 9, *"aaaa", *[None] * 9]
    assert shared_words_in(texts, authors) == ["2024", "anon", "both", "five", "nameless"]


def test_a_format_1_data_set_gives_no_rare_word(tmp_path):
    data = shutil.copytree(FORMAT_1 / "data", tmp_path / "data")
    table = pq.read_table(path := data / "all/train-00000-of-00001.parquet")
    rare = table.set_column(0, "text", [["zqxjkv", *table["text"].to_pylist()[1:]]])
    pq.write_table(rare, path)
    train(data, tmp_path / "model", TrainingSettings(arch="fasttext", all_posts=True, epochs=1))
    vocabulary = json.loads((tmp_path / "model/tokenizer.json").read_bytes())["model"]["vocab"]
    assert "pizza" in vocabulary and "zqxjkv" not in vocabulary


@pytest.mark.parametrize(
    ("post", "text"),
    [
        ("see docs.example.com/d/1SecretId99 or example.org now", "see or now"),
        ("fish &amp; chips &lt;3 &amp;amp; R&D", "fish & chips <3 & r&d"),
        ("<@123456789012345678> nice <:pog:987654321098765432> <#42>", "nice"),
        ('<p><span class="h-card"><a href="https://m.example/@al">@<span>al</span></a></span> hi<br>you</p>', "hi you"),
        ("ask @alice@social.example about it", "ask about it"),
        ("1 < 2 and 3 > 2, i.e. fine", "1 < 2 and 3 > 2, i.e. fine"),
    ],
)
def test_markup_is_decoded_or_removed(post, text):
    assert clean(post).text == text


def test_only_a_models_own_files_are_pushed(cli, trained, tmp_path):
    (folder := tmp_path / "mixed").mkdir()
    own = {path.name for path in trained("bilstm").glob("[!.]*") if path.name != "private notes.txt"}
    for name in ("secrets.py", "image.py", "other.safetensors", "db_config.json", "other.onnx"):
        (folder / name).write_text("private")
    for name in own:
        shutil.copy(trained("bilstm") / name, folder)
    cli("push", folder, "me/model", "--dry-run", tmp_path / "upload")
    assert {path.name for path in (tmp_path / "upload").glob("[!.]*")} == own


def test_a_user_that_is_an_object_counts_by_its_id(tmp_path):
    rows = [row | {"user": {"id": row["user"], "followers": at}} for at, row in enumerate(posts(200, users=30))]
    assert build_dataset([write_jsonl(tmp_path / "a.jsonl", rows)], tmp_path / "data").report["users"] == 30
    with pytest.raises(UserError, match="--user-column"):
        build_dataset([write_jsonl(tmp_path / "a.jsonl", [{"text": "hi", "user": {"age": 3}}])], tmp_path / "data")
