import os
import shutil
import subprocess
import sys
from functools import cache

os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "GRADIO_ANALYTICS_ENABLED": "False"}

import pytest
from transformers import RobertaConfig, RobertaModel, RobertaTokenizer, XLMRobertaTokenizer

import hf_emoji
from hf_emoji.cli import main
from hf_emoji.data.build import build_dataset
from hf_emoji.data.rules import BuildRules
from hf_emoji.demo import app
from hf_emoji.export.onnx import export_onnx
from hf_emoji.loading import load_pipeline
from hf_emoji.training.run import train
from hf_emoji.training.settings import TrainingSettings
from tests import samples

TINY = {
    "bilstm": {"word_size": 16, "hidden_size": 8, "epochs": 6, "learning_rate": 0.02},
    "fasttext": {"word_size": 8, "epochs": 4},
    "encoder": {"epochs": 5, "learning_rate": 0.002},
    "image": {
        "backbone": "test_resnet",
        "random_backbone": True,
        "image_size": 128,
        "epochs": 6,
        "learning_rate": 0.003,
        "batch_size": 16,
    },
    "fusion": {"epochs": 3},
}


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    return build_dataset(
        [samples.write_jsonl(folder / "posts.jsonl", samples.posts(700))], folder / "data", BuildRules(clusters=3)
    )


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    return samples.photo_folder(tmp_path_factory.mktemp("photos"), 200)


@pytest.fixture(scope="session")
def photo_data(tmp_path_factory, photos):
    return build_dataset([photos], tmp_path_factory.mktemp("photo-data") / "data", BuildRules(clusters=2))


def _tiny_roberta(folder, tokenizer):
    texts = [row["text"] for row in samples.posts(200)]
    tokenizer = tokenizer.train_new_from_iterator(texts, 400, show_progress=False)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = RobertaConfig(
        vocab_size=len(tokenizer), pad_token_id=tokenizer.pad_token_id, max_position_embeddings=516, **sizes
    )
    RobertaModel(config).save_pretrained(folder), tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A RoBERTa, since its padding is not 0 and it adds tokens of its own."""
    return _tiny_roberta(tmp_path_factory.mktemp("encoder"), RobertaTokenizer())


@pytest.fixture(scope="session")
def unigram_encoder(tmp_path_factory):
    return _tiny_roberta(tmp_path_factory.mktemp("encoder"), XLMRobertaTokenizer())


@pytest.fixture(scope="session")
def trained(request, tmp_path_factory):
    """From an architecture to the folder of a tiny trained model."""

    @cache
    def folder(arch):
        source = request.getfixturevalue("data" if arch in ("bilstm", "fasttext", "encoder") else "photo_data")
        sides = {"image_model": str(folder("image")), "word_size": 8} if arch == "fusion" else {}
        sides |= {"backbone": str(request.getfixturevalue("tiny_encoder"))} if arch == "encoder" else {}
        train(
            source.folder,
            out := tmp_path_factory.mktemp("model") / arch,
            TrainingSettings(arch=arch, **TINY[arch], **sides),
        )
        return out

    return folder


@pytest.fixture(scope="session")
def suggest():
    return hf_emoji.load()


@pytest.fixture(scope="session")
def in_torch():
    return load_pipeline("emoji-bilstm-en", "cpu")


@pytest.fixture(scope="session")
def url(trained):
    """The running demo, with a tiny photo model."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(app, "PHOTO_MODEL", str(trained("fusion")))
        running = app.launch(prevent_thread_lock=True, quiet=True)
        yield running.local_url
        running.close()


@pytest.fixture(scope="session")
def web_export(tmp_path_factory):
    export_onnx("emoji-bilstm-en", out := tmp_path_factory.mktemp("web") / "web", web=True)
    return out


@pytest.fixture
def cli(capsys):
    """Run a command in this process and return what it printed."""

    def run(*arguments):
        capsys.readouterr()
        main(list(map(str, arguments)))
        return capsys.readouterr().out

    return run


@pytest.fixture(scope="session")
def python():
    """Run another Python, which must succeed unless `check` is false."""

    def run(*arguments, env=None, check=True, **options):
        environment = {name: value for name, value in (os.environ | (env or {})).items() if value is not None}
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            env=environment,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            **options,
        )
        assert not check or done.returncode == 0, done.stderr[-3000:]
        return done

    return run


@pytest.fixture(scope="session")
def program():
    """The path of a program that a test needs. Only CI insists on it."""

    def find(name):
        if not (path := shutil.which(name)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return find
