import json
import re
import shutil
import socket
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import ModelCard, constants

from hf_emoji.data.stored import SPLITS, StoredData
from tests.hub.stand_in import StandInHub

ROOT = Path(__file__).parents[2]
ARCHITECTURES = ("bilstm", "fasttext", "encoder", "image", "fusion")
LOGITS = """
import json, torch, transformers as tf
def logits(name, **trust):
    inputs = tf.AutoTokenizer.from_pretrained(name, **trust)(["red pizza zq", "ok"], padding=True, return_tensors="pt")
    pixels = torch.linspace(-1, 1, 2 * 3 * 64 * 64).view(2, 3, 64, 64)
    return tf.AutoModel.from_pretrained(name, **trust)(**inputs, pixel_values=pixels).logits.tolist()
"""


@pytest.fixture(scope="module")
def hub():
    server = StandInHub()
    yield server
    server.shutdown()


@pytest.fixture(scope="module")
def online(hub, python, tmp_path_factory):
    """Python with an empty cache, talking to the stand-in."""

    def run(*arguments, check=True, **more):
        home = str(tmp_path_factory.mktemp("hf-home"))
        settings = {
            "HF_ENDPOINT": hub.url,
            "HF_HUB_OFFLINE": None,
            "HF_HOME": home,
            "HF_HUB_CACHE": None,
            "HF_TOKEN": "hf_test",
            "HF_HUB_DISABLE_XET": "1",
        }
        return python(*arguments, env=settings | {"HF_HUB_ETAG_TIMEOUT": "10"} | more, check=check, cwd=home)

    return run


@pytest.fixture(scope="module")
def pushed(online, trained, data):
    """From each repository to the logits of the folder that was pushed."""
    sources = {f"me/{arch}": str(trained(arch)) for arch in ARCHITECTURES} | {
        "me/shipped": "emoji-bilstm-en",
        "me/posts": str(data.folder),
    }
    (trained("bilstm") / "private notes.txt").write_text("not for upload")
    online("-c", f"from hf_emoji.cli import main\nfor to, what in {sources}.items(): main(['push', what, to])")
    exec(LOGITS, scope := {})
    return {f"me/{arch}": scope["logits"](trained(arch)) for arch in ARCHITECTURES} | {
        "me/shipped": scope["logits"](ROOT / "hf_emoji/checkpoints/emoji-bilstm-en")
    }


@pytest.mark.parametrize("package", [True, False])
def test_download_gives_the_same_logits(online, pushed, package):
    start, trust = (
        ("import hf_emoji", "") if package else ("import sys; sys.modules['hf_emoji'] = None", "trust_remote_code=True")
    )
    task = "emoji-prediction" if package else "text-classification"
    code = f"""{start}\n{LOGITS}
assert "🍕" in str(tf.pipeline("{task}", "me/shipped", {trust})("pizza night"))
assert type(tf.AutoProcessor.from_pretrained("me/fusion", {trust})).__name__ == "EmojiProcessor"
print(json.dumps([logits(name, {trust}) for name in {list(pushed)}]))"""
    for downloaded, local in zip(json.loads(online("-c", code).stdout), pushed.values(), strict=True):
        np.testing.assert_allclose(downloaded, local, atol=1e-5)


def test_commands_take_hub_ids(online, pushed):
    assert (
        json.loads(online("-m", "hf_emoji", "evaluate", "me/bilstm", "--data", "me/posts", "--json").stdout)["emoji"][
            "acc@1"
        ]
        > 90
    )


def test_tweeteval_is_built_from_the_hub(hub, online, tmp_path):
    rows = pd.DataFrame({"text": ["love it \ufe0f", "so funny"], "label": [0, 2]}).to_parquet()
    files = {f"{split}.parquet": rows for split in SPLITS}
    splits = [{"split": split, "path": f"{split}.parquet"} for split in SPLITS]
    card = f"---\nconfigs: {json.dumps([{'config_name': 'emoji', 'data_files': splits}])}\n---\n"
    hub.repositories["cardiffnlp/tweet_eval"] = {"private": False, "files": files | {"README.md": card.encode()}}
    online("-m", "dataset_scripts.tweeteval", "--out", tmp_path / "data", PYTHONPATH=str(ROOT))
    built = StoredData(tmp_path / "data").all_posts("test").to_pylist()
    assert {row["text"]: row["emojis"] for row in built} == {"love it": ["❤️"], "so funny": ["😂"]}


def test_uploads_stay_private(hub, online, pushed, trained):
    assert (
        all(hub.repositories[name]["private"] for name in pushed) and hub.repositories["me/posts"]["kind"] == "dataset"
    )
    files = hub.repositories["me/bilstm"]["files"]
    assert "private notes.txt" not in files and b'model="me/bilstm"' in files["README.md"]
    online("-m", "hf_emoji", "push", trained("bilstm"), "me/open", "--public")
    assert "is public" in online("-m", "hf_emoji", "push", trained("fasttext"), "me/open", check=False).stderr
    assert "fasttext.py" not in hub.repositories["me/open"]["files"]


def test_the_stock_methods_push(hub, online):
    code = """import hf_emoji, transformers as tf
suggest = tf.pipeline("emoji-prediction", hf_emoji.checkpoint())
suggest.push_to_hub("me/pipeline"), suggest.model.push_to_hub("me/bare")
print(hf_emoji.load("me/pipeline")("pizza"))"""
    assert "🍕" in online("-c", code).stdout
    assert (
        "AutoModelForSequenceClassification"
        in json.loads(hub.repositories["me/bare"]["files"]["config.json"])["auto_map"]
    )


def test_a_model_and_its_export_do_not_mix(online, pushed, trained, cli, tmp_path):
    cli("export", trained("bilstm"), "--out", tmp_path / "exported")
    online("-m", "hf_emoji", "push", tmp_path / "exported", "me/exported")
    for source, repository in ((tmp_path / "exported", "me/bilstm"), (trained("bilstm"), "me/exported")):
        assert "of their own" in online("-m", "hf_emoji", "push", source, repository, check=False).stderr


def test_a_replaced_model_loses_its_graph(hub, online, trained):
    for source in (trained("bilstm"), ROOT / "tests/stored/format-1/fasttext"):
        online("-m", "hf_emoji", "push", source, "me/replaced")
        assert ("graph.onnx" in hub.repositories["me/replaced"]["files"]) == (source.name == "bilstm")


def test_a_free_account_is_told_its_choices_and_can_update_a_space(hub, online):
    error = online("-m", "hf_emoji", "push", "space", "free/demo", check=False).stderr
    assert all(advice in error for advice in ("paid plan", "ZeroGPU", "static Space is free"))
    hub.repositories["free/demo"] = {"kind": "space", "private": True, "files": {}}
    online("-m", "hf_emoji", "push", "space", "free/demo")
    assert "app.py" in hub.repositories["free/demo"]["files"]


def test_a_free_account_can_have_a_static_space_or_zero_gpu(hub, online, web_export):
    cached = {"HF_ASSETS_CACHE": constants.HF_ASSETS_CACHE}
    online("-m", "hf_emoji", "push", "space", "free/page", "--static", **cached)
    online("-m", "hf_emoji", "push", "space", "free/zero", "--zero-gpu")
    static, zero = hub.repositories["free/page"], hub.repositories["free/zero"]
    assert (static["asked"]["sdk"], zero["asked"]["hardware"]) == ("static", "zero-a10g")
    assert b"sdk: static" in static["files"].pop("README.md")
    assert static["files"] == {
        path.relative_to(web_export).as_posix(): path.read_bytes()
        for path in web_export.rglob("[!.]*")
        if path.is_file()
    }


def test_a_card_names_its_base(online, pushed, data, tmp_path):
    online(
        "-m", "hf_emoji", "train", "--data", data.folder, "--from", "me/bilstm", "--epochs", 1, "--out", tmp_path / "a"
    )
    assert ModelCard.load(tmp_path / "a" / "README.md").data.base_model == ["me/bilstm"]


def test_failures_are_one_line(online, trained):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        unreachable = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        for arguments, settings, advice in [
            (["predict", "hi", "--model", "me/absent"], {}, "Check the name"),
            (["push", trained("bilstm"), "me/x"], {"HF_TOKEN": None}, "hf auth login"),
            (["predict", "hi", "--model", "me/bilstm"], unreachable, "Check the network"),
            (["push", trained("bilstm"), "me/x"], unreachable, "Check the network"),
        ]:
            done = online("-m", "hf_emoji", *arguments, check=False, **settings)
            assert done.returncode == 1 and advice in done.stderr and done.stderr.count("\n") == 1, done.stderr


@pytest.mark.parametrize("arch", ["bilstm", "fusion"])
def test_a_cards_example_runs(trained, arch, tmp_path, monkeypatch, capsys):
    card = ModelCard.load(trained(arch) / "README.md")
    shutil.copytree(trained(arch), tmp_path / arch)
    shutil.copy(ROOT / "hf_emoji/demo/examples/cat.jpg", tmp_path / "photo.jpg")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", card.text, re.DOTALL)[1], {})
    assert "'score'" in capsys.readouterr().out and len(card.data.eval_results) == 32
    assert card.text.startswith(f"# {arch}\n") and card.data.pipeline_tag == "text-classification"


def test_the_space_carries_the_package_and_its_requirements(cli, tmp_path, python):
    cli("push", "space", "me/space", "--dry-run", space := tmp_path / "space")
    started = python(
        "-c", "import app, hf_emoji; app.launch(prevent_thread_lock=True).close(); print(hf_emoji.__file__)", cwd=space
    )
    assert str(space) in started.stdout and "127.0.0.1" in started.stdout
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    extras = project["project"]["optional-dependencies"]
    needed = {
        *project["project"]["dependencies"],
        *extras["parquet"],
        *extras["torch"],
        *extras["photos"],
        *extras["demo"],
    }
    needed -= {"hf_emoji[parquet]", "hf_emoji[torch]", "hf_emoji[photos]"}
    assert set((space / "requirements.txt").read_text().split()) == needed
    assert {f"hf_emoji.{path.parent.name}" for path in (ROOT / "hf_emoji").glob("*/__init__.py")} <= set(
        project["tool"]["setuptools"]["packages"]
    )
