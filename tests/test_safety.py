"""Local work stays local, and a model's folder is data."""

import shutil

import pytest
import torch
from safetensors.torch import load_file

import hf_emoji
from tests.samples import posts, write_jsonl

# The hook stops a connection before it is made, and keeps count in case a library swallows the error.
WITHOUT_NETWORK = """
import sys
tried = []
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        tried.append(arguments)
        raise OSError("no network")
sys.addaudithook(refuse)
from hf_emoji.cli import main
for command in sys.argv[1:]:
    main(command.split())
assert not tried, tried
"""


def test_local_commands_need_no_network(python, tmp_path):
    write_jsonl(tmp_path / "posts.jsonl", posts(300))
    commands = (
        "build posts.jsonl --out data",
        "train --data data --from emoji-bilstm-en --epochs 1 --out model",
        "evaluate model --data data --report report",
        "export model --out exported",
        "predict --model exported --input posts.jsonl --output scored.xlsx",
        "explain pizza --html why.html",
        "vectors model --near 🍕",
    )
    allowed = dict.fromkeys(["HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"])
    assert "🍕:" in python("-c", WITHOUT_NETWORK, *commands, env=allowed, cwd=tmp_path).stdout


def test_loading_runs_neither_the_folders_code_nor_a_pickle(trained, tmp_path):
    folder = shutil.copytree(trained("bilstm"), tmp_path / "model")
    for name in ("bilstm.py", "configuration.py"):
        (folder / name).write_text("raise AssertionError('the code in the folder ran')")
    assert hf_emoji.load(folder)("pizza")[0]["emoji"] == "🍕"
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(hf_emoji.UserError, match=r"no model\.safetensors"):
        hf_emoji.load(folder)
