"""A kill or a full disk leaves the earlier result as it was."""

import subprocess
import sys
import time

import pytest

from hf_emoji.files.atomic import beside, digest_of
from tests.samples import posts, write_jsonl


@pytest.fixture
def command(request, tmp_path, data, trained):
    """The arguments of a command, the last of which is its output."""
    source = write_jsonl(tmp_path / "posts.jsonl", posts(20_000 if request.param == "predict" else 1500))
    return {
        "build": ["build", source, "--out", tmp_path / "out"],
        "train": ["train", "--data", data.folder, "--arch", "fasttext", "--epochs", 1, "--out", tmp_path / "out"],
        "export": ["export", trained("bilstm"), "--out", tmp_path / "out"],
        "predict": ["predict", "--model", trained("bilstm"), "--input", source, "--output", tmp_path / "out.csv"],
    }[request.param]


def state(out):
    files = sorted(path for path in [out, *out.rglob("*")] if path.is_file())
    return digest_of(files, [(path, path.stat().st_mtime_ns) for path in files])


@pytest.mark.parametrize("command", ["build", "export", "predict"], indirect=True)
def test_a_kill_loses_nothing_and_the_next_run_clears_up(command, cli, tmp_path):
    cli(*command)
    earlier, scratch = state(out := command[-1]), beside(out, "partial")
    with subprocess.Popen([sys.executable, "-m", "hf_emoji", *map(str, command)], stderr=subprocess.DEVNULL) as process:
        while not scratch.exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert scratch.exists() and state(out) == earlier
    cli(*command)
    assert state(out) != earlier and {path.name for path in tmp_path.iterdir()} == {"posts.jsonl", out.name}


@pytest.mark.parametrize("command", ["build", "train", "export", "predict"], indirect=True)
def test_a_full_disk_loses_nothing_and_gives_one_line(command, cli, python):
    resource = pytest.importorskip("resource")
    cli(*command)
    earlier = state(out := command[-1])
    done = python(
        *("-B", "-m", "hf_emoji", *command),
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    last = done.stderr.splitlines()[-1]
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert last.startswith("hf-emoji: ") and "too large" in last
    assert state(out) == earlier and not beside(out, "partial").exists()
