import gzip
import json
import tarfile
from pathlib import Path
from random import Random

import hf_emoji
from benchmarks.behaviour import UNWANTED, check_rows
from hf_emoji.cli import main
from hf_emoji.data.staging import key_of
from hf_emoji.emojis import fold, remove, table
from hf_emoji.runtime.search_index import LANGUAGES
from recipes import fasttext_model, multilingual, naming, text_model, written
from tests import samples


def test_no_check_message_is_trained_on():
    trained = set(map(key_of, {lesson["text"] for lesson in written.lessons(["a post"], Random(0), 1.0)}))
    assert [text for check in UNWANTED for _, text in check_rows(check) if key_of(text) in trained] == []


def test_each_language_translates_every_message_and_no_check_is_among_them():
    english = written.lists_in("languages/en.txt")
    for code in LANGUAGES:
        lists = written.lists_in(f"languages/{code}.txt")
        assert {kind: len(each) for kind, each in lists.items()} == {kind: len(each) for kind, each in english.items()}
        checks = {text for language, _, text in check_rows("languages") if language == code}
        assert len(checks) == 9 and checks.isdisjoint(text for each in lists.values() for text in each)


def test_every_emoji_is_named():
    named = {lesson["suggest"] for lesson in naming.lessons(["a post"], ["a sad post"], Random(0), 1.0)}
    assert {emoji for emoji in table() if fold(emoji) == emoji} - named == {"🖕"}


def test_a_tiny_run_and_its_resumption(tmp_path, tiny_encoder, unigram_encoder, monkeypatch):
    corpora, emotions = tmp_path / "corpora", tmp_path / "corpora/emotions/goemotions"
    for folder in ("posts", "everyday", "languages", "tweeteval/emoji", "emotions/goemotions"):
        (corpora / folder).mkdir(parents=True)
    for seed, folder in enumerate(("posts", "everyday")):
        samples.write_jsonl(corpora / folder / f"{folder}.jsonl", samples.posts(200, seed))
    cipher = str.maketrans("aeiou", "eioua")
    foreign = [{"text": row["text"].translate(cipher)} for row in samples.posts(200)]
    samples.write_jsonl(corpora / "languages/de_stream_sample.jsonl", foreign)
    (corpora / "emojitracker.tsv").write_text("emoji\tcount\n😂\t100\n", "utf-8")
    (emotions / "labels.txt").write_text("sadness\njoy\nneutral\n")
    for seed, (split, tweets) in enumerate((("train", "train"), ("dev", "val"), ("test", "test")), 2):
        (corpora / f"tweeteval/emoji/{tweets}_text.txt").write_text("a tweet\n")
        rows = [f"{remove(row['text'])}\t{at % 3}\n" for at, row in enumerate(samples.posts(60, seed))]
        (emotions / f"{split}.tsv.gz").write_bytes(gzip.compress("".join(rows).encode()))

    commands = []  # run in this process, which spares each its imports
    monkeypatch.setattr(text_model, "run", lambda command, **_: (commands.append(command), main(command[3:])))
    base = Path(__file__).with_name("stored") / "format-1/bilstm"
    arguments = [corpora, "--work", tmp_path / "work", "--base", base, "--mood-backbone", tiny_encoder, "--scale", 0.02]
    monkeypatch.setattr("sys.argv", ["recipe", *map(str, arguments)])
    text_model.main()
    text_model.main()
    model = tmp_path / "work/emoji-bilstm-en"
    assert [command[3] for command in commands] == [*["build"] * 4, "train", "predict", "export", "train"]
    assert len(hf_emoji.load(model).labels.emojis) > 300 and json.loads((model / "config.json").read_bytes())["guarded"]

    monkeypatch.setattr("sys.argv", ["recipe", *map(str, arguments[:3])])
    fasttext_model.main()
    assert commands.pop()[3] == "train" and hf_emoji.load(tmp_path / "work/emoji-fasttext-en")("pizza")

    with tarfile.open(cldr := tmp_path / "cldr.tgz", "w:gz") as package:
        words = {"😀": {"tts": ["grin"], "default": ["grinning", "glad"]}, "🍕": {"tts": ["pizza"]}}
        (file := tmp_path / "words.json").write_text(json.dumps({"annotations": {"annotations": words}}))
        for code in (*LANGUAGES, "fi"):
            package.add(file, f"package/annotations/{code}/annotations.json")
    for step in ("teacher", "student", "student"):
        arguments = [step, corpora, "--work", tmp_path / "work", "--cldr", cldr]
        monkeypatch.setattr(
            "sys.argv", ["recipe", *map(str, [*arguments, "--backbone", unigram_encoder, "--scale", 0.01])]
        )
        multilingual.main()
    assert [command[3] for command in commands[8:]] == ["build", "build", "train", "build", "train"]
    assert hf_emoji.load(tmp_path / "work/emoji-multilingual").languages == set(LANGUAGES)
