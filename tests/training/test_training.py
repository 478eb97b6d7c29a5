import json
import random
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

import hf_emoji
from hf_emoji.data.build import build_dataset
from hf_emoji.files.atomic import only_writer
from hf_emoji.models.relabelling import relabelled
from hf_emoji.training.run import train
from hf_emoji.training.settings import TrainingSettings
from tests import samples

SMALL = ["--word-size", "16", "--hidden-size", "8", "--learning-rate", "0.02"]


@pytest.fixture
def two_processes(python):
    def launch(*arguments):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        options = ("--multi_gpu", "--num_processes", 2, "--main_process_ip", "127.0.0.1", "--main_process_port", port)
        loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "CUDA_VISIBLE_DEVICES": ""}
        return python("-m", "accelerate.commands.launch", *options, "-m", "hf_emoji", *arguments, env=loopback)

    return launch


def test_two_processes_train_one_model(two_processes, data, tmp_path, cli):
    two_processes(
        "train", "--data", data.folder, "--out", tmp_path / "model", *SMALL, "--epochs", 6, "--batch-size", 11
    )
    record = json.loads((tmp_path / "model" / "training.json").read_text())
    assert record["processes"] == 2 and data.report["splits"]["validation"] % 22
    assert {entry["eval_posts"] for entry in record["history"] if "eval_posts" in entry} == {
        data.report["splits"]["validation"]
    }
    alone = json.loads(cli("evaluate", tmp_path / "model", "--data", data.folder, "--split", "validation", "--json"))
    assert alone == record["results"]["validation"] and alone["emoji"]["acc@1"] > 90


def test_two_processes_score_the_same_rows(two_processes, trained, tmp_path, cli):
    arguments = (
        "predict",
        "--input",
        samples.write_jsonl(tmp_path / "posts.jsonl", samples.posts(9000)),
        "--model",
        trained("bilstm"),
        "--output",
    )
    two_processes(*arguments, tmp_path / "two.csv")
    cli(*arguments, tmp_path / "one.csv")
    one, two = (
        [line.rsplit(",", 1)[0] for line in (tmp_path / name).read_text("utf-8").splitlines()]
        for name in ("one.csv", "two.csv")
    )
    assert one == two and len(one) == 9001


def test_a_killed_run_resumes_to_the_same_weights(data, tmp_path, cli, caplog):
    arguments = [
        "train",
        "--data",
        str(data.folder),
        *SMALL,
        "--epochs",
        "8",
        "--patience",
        "8",
        "--batch-size",
        "8",
        "--out",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "hf_emoji", *arguments, tmp_path / "broken"], stderr=subprocess.DEVNULL
    ) as process:
        while not list(tmp_path.glob(".broken.training/*/*/*/complete")):
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    assert not (tmp_path / "broken").exists()
    cli(*arguments, tmp_path / "broken")
    cli(*arguments, tmp_path / "unbroken")
    resumed, whole = (load_file(tmp_path / name / "model.safetensors") for name in ("broken", "unbroken"))
    assert "Resuming" in caplog.text and all(torch.equal(resumed[name], whole[name]) for name in whole)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "unbroken"]


def test_early_stopping(data, tmp_path):
    record = train(
        data.folder, tmp_path / "model", TrainingSettings(arch="fasttext", learning_rate=0.0, epochs=20, patience=2)
    )
    assert record["history"][-1]["epoch"] == 3


def test_all_posts_teach_what_the_balanced_split_lacks(tmp_path):
    rows = [
        *samples.posts(400),
        *({"text": f"picnic {row['text'].split()[0]} {number} 🍕☀️"} for number, row in enumerate(samples.posts(90))),
    ]
    data = build_dataset([samples.write_jsonl(tmp_path / "posts.jsonl", rows)], tmp_path / "data")
    train(data.folder, tmp_path / "model", TrainingSettings(arch="fasttext", all_posts=True))
    assert {each["emoji"] for each in hf_emoji.load(tmp_path / "model")("picnic", top_k=2)} == {"🍕", "☀️"}


def test_new_labels_keep_what_is_known(in_torch, data):
    suggest, ids = in_torch, in_torch.tokenizer("my sweet puppy", return_tensors="pt")
    model = relabelled(suggest.model, data.label_table()).eval()
    shared = [suggest.labels.emojis.index(emoji) for emoji in data.emojis]
    before = suggest.model(**ids).logits[0, shared] - torch.from_numpy(suggest.labels.prior[shared]).log()
    assert torch.allclose(model(**ids).logits[0] - torch.tensor(model.config.prior).log(), before, atol=1e-4)


def test_a_second_run_to_the_same_folder_is_refused(data, tmp_path):
    with only_writer(tmp_path / "model", "training-lock"), pytest.raises(hf_emoji.UserError, match="Another process"):
        train(data.folder, tmp_path / "model")


def test_fine_tuning_fusion_leaves_the_sides_frozen(trained, photo_data, tmp_path):
    train(photo_data.folder, tmp_path / "model", TrainingSettings(start=str(trained("fusion")), epochs=1))
    before, after = (load_file(folder / "model.safetensors") for folder in (trained("fusion"), tmp_path / "model"))
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert "heads.emoji.weight" in changed and all("heads" in name for name in changed)


@pytest.mark.parametrize(
    ("fillers", "topics"),
    [
        ("今晚 我们 真的 朋友 一起 周末 这个", "披萨 小狗 足球"),
        ("今夜 は とても 友達 と また です", "ピザ 子犬 サッカー"),
        ("วันนี้ เรา มาก เพื่อน กับ อีก นะ", "พิซซ่า หมา ฟุตบอล"),
    ],
    ids=["Chinese", "Japanese", "Thai"],
)
def test_a_language_without_spaces(fillers, topics, tmp_path):
    chance, topics = random.Random(0), dict(zip("🍕🐶⚽", topics.split(), strict=True))

    def post(topic):
        return "".join(chance.sample([*chance.choices(fillers.split(), k=5), topic], 6))

    rows = [{"text": post(topic) + emoji} for emoji, topic in [*topics.items()] * 100]
    data = build_dataset([samples.write_jsonl(tmp_path / "posts.jsonl", rows)], tmp_path / "data")
    assert sum(data.report["splits"].values()) > 280
    train(data.folder, tmp_path / "model", TrainingSettings(arch="fasttext", word_size=8))
    model = hf_emoji.load(tmp_path / "model")
    assert [model(post(topic))[0]["emoji"] for topic in topics.values()] == list(topics)
    assert model("we are having pizza tonight") == []
