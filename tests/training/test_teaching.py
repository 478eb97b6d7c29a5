"""Teachers, lessons, fine-tuning, spelling and silence, on tiny models."""

import json
from random import Random

import numpy as np
import pytest
from safetensors.numpy import load_file

import hf_emoji
from hf_emoji.data.build import build_dataset
from hf_emoji.errors import UserError
from hf_emoji.explain import explain
from hf_emoji.loading import load_pipeline
from hf_emoji.models.labels import Labels
from hf_emoji.runtime.tokens import Ragged
from hf_emoji.training.examples import Examples
from hf_emoji.training.lessons import Lesson
from hf_emoji.training.run import TrainingSettings, train
from hf_emoji.training.teaching import Taught, sampling_shifts
from tests import samples
from tests.conftest import TINY

CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопярстувшжыз")


def first(model, *posts):
    return [result[0]["emoji"] if result else None for result in model(posts)]


@pytest.mark.parametrize(
    ("teacher", "student"), [("encoder", "bilstm"), ("bilstm", "fasttext"), ("fusion", "fasttext")]
)
def test_a_student_learns_from_its_teacher_alone(trained, data, photo_data, tmp_path, teacher, student):
    source = photo_data if teacher == "fusion" else data
    settings = TrainingSettings(arch=student, teacher=str(trained(teacher)), label_weight=0, **TINY[student])
    assert train(source.folder, tmp_path / "model", settings)["results"]["validation"]["emoji"]["acc@1"] > (
        55 if teacher == "fusion" else 80
    )


def test_lessons_suggest_and_avoid_and_a_prior_is_kept(trained, data, tmp_path):
    rows = [{"text": f"{filler} tall giraffe", "suggest": "🦒"} for filler in samples.FILLERS * 20]
    rows += [{"text": f"{filler} hilarious football", "avoid": "😂"} for filler in samples.FILLERS * 20]
    (prior := tmp_path / "prior.csv").write_text(
        "emoji,count\n🍕,5000\n🦒,200\n" + "".join(f"{each},1000\n" for each in "🐶❤😂⚽☀"), "utf-8"
    )
    lessons = (str(samples.write_jsonl(tmp_path / "lessons.jsonl", rows)),)
    settings = TrainingSettings(
        start=str(trained("bilstm")), unlabelled=lessons, prior=str(prior), learning_rate=0.01, epochs=3
    )
    train(data.folder, tmp_path / "model", settings)
    model = hf_emoji.load(tmp_path / "model")
    assert "🦒" in [each["emoji"] for each in model("a tall giraffe", top_k=3)]
    assert first(model, "so hilarious football") != first(hf_emoji.load(trained("bilstm")), "so hilarious") == ["😂"]
    assert first(model, "so football", "my puppy") == ["⚽", "🐶"]
    assert model.labels.prior[model.labels.emojis.index("🍕")] == pytest.approx(5 / 10.2, abs=1e-3)


def test_fine_tuning_keeps_what_the_model_knows_and_learns_habits(suggest, cli, tmp_path):
    rows = [{"text": row["text"].replace("love", "zorblax").replace("❤️", "🫩")} for row in samples.posts(400)]
    data = build_dataset([samples.write_jsonl(tmp_path / "posts.jsonl", rows)], tmp_path / "data")
    printed = cli(
        "train", "--data", data.folder, "--from", "emoji-bilstm-en", "--epochs", 2, "--out", tmp_path / "model"
    )
    tuned, comparison = (
        hf_emoji.load(tmp_path / "model"),
        json.loads((tmp_path / "model/training.json").read_bytes())["comparison"],
    )
    assert set(suggest.labels.emojis) <= set(tuned.labels.emojis) and tuned.splitter.encode("zorblax").tokens == [
        "zorblax"
    ]
    assert first(tuned, "so zorblax today", "meine Oma ist gestern gestorben") == ["🫩", None]
    assert "🦒" in [each["emoji"] for each in tuned("we saw a giraffe")]
    assert "😂" not in [each["emoji"] for each in tuned("my grandma died last night", top_k=3)]
    assert (
        comparison["after"]["acc@1"] > comparison["before"]["acc@1"]
        and "\nbefore " in printed
        and "\nafter " in printed
    )


def test_only_the_data_sets_emojis(data, tmp_path):
    train(data.folder, tmp_path / "model", TrainingSettings(start="emoji-bilstm-en", only_data_emojis=True, epochs=1))
    assert hf_emoji.load(tmp_path / "model").labels.emojis == data.emojis


@pytest.mark.parametrize("arch", ["bilstm", "fasttext"])
def test_a_users_own_model_reads_slips(trained, arch):
    typed = ("so hilraious today", "my pupppyyy", "footba", "pizaz tonight")
    assert first(hf_emoji.load(trained(arch)), *typed) == ["😂", "🐶", "⚽", "🍕"]


@pytest.mark.parametrize("arch", ["bilstm", "fasttext", "encoder", "fusion"])
def test_a_users_own_model_is_silent_on_other_languages(trained, arch):
    unreadable = ("моя бабушка умерла вчера вечером", "kurz nach zwölf fuhr unser Zug los")
    assert first(hf_emoji.load(trained(arch)), *unreadable) == [None, None]


def test_the_guard_follows_the_training_language(tmp_path):
    rows = [{"text": row["text"].translate(CYRILLIC)} for row in samples.posts(400)]
    data = build_dataset([samples.write_jsonl(tmp_path / "posts.jsonl", rows)], tmp_path / "data")
    train(data.folder, tmp_path / "model", TrainingSettings(arch="fasttext"))
    post = " ".join([*Random(0).sample(samples.FILLERS, 4), "pizza"])
    assert first(hf_emoji.load(tmp_path / "model"), post.translate(CYRILLIC), post) == ["🍕", None]


def test_a_translation_is_answered_in_place_of_its_text(trained, data, tmp_path):
    rows = [{"text": f"{filler} hundewelpe", "translation": f"{filler} puppy"} for filler in samples.FILLERS * 10]
    lessons = (str(samples.write_jsonl(tmp_path / "lessons.jsonl", [row | {"suggest": "☀️"} for row in rows])),)
    teachers = {"teacher": str(trained("fasttext")), "translation_teacher": str(trained("bilstm"))}
    train(data.folder, tmp_path / "model", TrainingSettings(unlabelled=lessons, **teachers, **TINY["bilstm"]))
    assert first(hf_emoji.load(tmp_path / "model"), "so hundewelpe today") == ["🐶"]


def test_a_teacher_teaches_nothing_on_posts_that_it_cannot_read(trained, tmp_path):
    rows = [{"text": row["text"].translate(CYRILLIC)} for row in samples.posts(400)]
    data = build_dataset([samples.write_jsonl(tmp_path / "posts.jsonl", rows)], tmp_path / "data")
    settings = TrainingSettings(teacher=str(trained("bilstm")), label_weight=0, **TINY["bilstm"])
    assert train(data.folder, tmp_path / "model", settings)["results"]["validation"]["emoji"]["acc@1"] > 80


def test_a_file_that_was_searched_for_one_emoji_is_expected_to_hold_it(data):
    labels, natural = Labels(data.label_table(np.full(6, 1000))), [[1 + at % 6] for at in range(1800)]
    posts = Examples(Ragged.of([[1]] * 1800 + natural), 6)
    shifts, kinds = sampling_shifts(posts, labels, np.repeat([0, 1], 1800))
    assert shifts[kinds[0]].softmax(0)[0].item() == pytest.approx((1800 + 200 / 6) / 2000, abs=1e-3)
    assert shifts[kinds[-1]].abs().max() < 1e-3


def test_a_bilstm_on_an_encoders_pieces(unigram_encoder, trained, data, tmp_path):
    encoder, student, tuned = (str(tmp_path / name) for name in ("encoder", "student", "tuned"))
    frozen = {"backbone": str(unigram_encoder), "frozen_layers": 1, "epochs": 1}
    train(data.folder, encoder, TrainingSettings(arch="encoder", **frozen))
    key = "embeddings.word_embeddings.weight"
    before, after = load_file(unigram_encoder / "model.safetensors"), load_file(f"{encoder}/model.safetensors")
    assert (before[key] == after[f"encoder.{key}"]).all()

    train(data.folder, student, TrainingSettings(pieces_of=encoder, languages=("en", "de"), **TINY["bilstm"]))
    train(data.folder, tuned, TrainingSettings(start=student, epochs=1))
    for model in (hf_emoji.load(student), load_pipeline(student), hf_emoji.load(tuned)):
        assert first(model, "my PUPPY today", "моя бабушка умерла вчера вечером") == ["🐶", None]
        assert model.search("Fußb")[0]["emoji"] == "⚽"
    assert [word.text for word in explain(model, "my sunshiney puppy").words] == ["my", "sunshiney", "puppy"]
    with pytest.raises(UserError, match="unigram"):
        train(data.folder, tmp_path / "other", TrainingSettings(pieces_of=str(trained("encoder"))))


@pytest.mark.parametrize("name", ["by_source", "tactful", "translation_teacher", "unlabelled"])
def test_options_of_teaching_need_a_teacher(name):
    value = {"translation_teacher": "model", "unlabelled": ("texts.csv",)}.get(name, True)
    with pytest.raises(UserError, match=f"--{name.replace('_', '-')} needs a --teacher"):
        TrainingSettings(**{name: value})


def test_softening_replaces_a_share_of_each_label_that_the_teacher_can_read(suggest):
    labels, number = suggest.labels, suggest.labels.emojis.index
    evidence = np.zeros((3, len(labels.emojis)), np.float16)
    evidence[0, number("😂")], evidence[1] = 30, np.nan
    posts = Examples(Ragged.of([[number("🙏") + 1]] * 2), len(labels.emojis))
    settings = TrainingSettings(teacher="model", soften=0.75)
    taught = Taught(posts, [Lesson("unlabelled")], evidence.__getitem__, labels, settings, None, False)
    taught.inputs = lambda _: {}
    real = taught.__getitems__([0, 1, 2])["real"][:, [number("🙏"), number("😂")]]
    np.testing.assert_allclose(real, [[0.25, 0.75], [1, 0], [0, 0]], atol=1e-3)


def test_a_locale_stands_for_its_language():
    assert TrainingSettings(languages=("pt-BR", "ZH_cn", "fi")).languages == ("pt", "zh", "fi")


def test_a_tactful_student_holds_laughter_down_unless_the_author_laughed(suggest):
    labels, number = suggest.labels, suggest.labels.emojis.index
    evidence = np.zeros((5, len(labels.emojis)), np.float16)
    evidence[[0, 1, 3, 4], number("😢")] = 4
    posts = Examples(Ragged.of([[number(emoji) + 1] for emoji in "🙏😂🙏"]), len(labels.emojis))
    lessons = [Lesson("unlabelled"), Lesson("traurig", translation="sad")]
    for tactful in (False, True):
        settings = TrainingSettings(teacher="model", tactful=tactful)
        taught = Taught(posts, lessons, evidence.__getitem__, labels, settings, None, False)
        taught.inputs = lambda _: {}
        held = taught.__getitems__(range(5))["avoided"][:, number("🤣")]
        assert held.tolist() == [tactful, False, False, tactful, False]
