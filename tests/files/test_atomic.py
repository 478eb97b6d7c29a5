import pytest

from hf_emoji import UserError
from hf_emoji.files.atomic import beside, new_folder


def write(out, text, kind="model", **options):
    with new_folder(out, kind, **options) as folder:
        (folder / f"{text}.txt").write_text(text)


def names(folder):
    return sorted(path.name for path in folder.glob("*.txt"))


def test_an_earlier_result_is_replaced_but_the_users_files_stay(tmp_path):
    write(out := tmp_path / "out", "old")
    (out / "notes.txt").write_text("mine")
    write(out, "new")
    assert names(out) == ["new.txt", "notes.txt"]


def test_other_folders_are_refused(tmp_path):
    (foreign := tmp_path / "foreign").mkdir()
    (foreign / "thesis.txt").write_text("mine")
    write(data := tmp_path / "data", "rows", kind="data set")
    for out, options in ((foreign, {}), (data, {}), (data, {"kind": "data set", "inputs": [data]})):
        with pytest.raises(UserError, match="--overwrite"):
            write(out, "new", **options)
    write(foreign, "new", overwrite=True)
    assert names(foreign) == ["new.txt", "thesis.txt"]


def test_a_kill_between_the_renames_and_a_failure_lose_nothing(tmp_path):
    write(out := tmp_path / "out", "old")
    out.rename(beside(out, "earlier"))
    with pytest.raises(OSError, match="full"), new_folder(out, "model") as folder:
        (folder / "half.txt").touch()
        raise OSError("disk full")
    assert names(out) == ["old.txt"] and list(tmp_path.iterdir()) == [out]


def test_a_write_that_runs_out_of_room_leaves_the_earlier_output(tmp_path, python, trained):
    resource = pytest.importorskip("resource")
    (tmp_path / "posts.txt").write_text("pizza night\n" * 3000)
    (out := tmp_path / "scored.jsonl").write_text("earlier")
    command = (
        "-m",
        "hf_emoji",
        "predict",
        "--model",
        trained("fasttext"),
        "--input",
        tmp_path / "posts.txt",
        "--output",
        out,
    )
    done = python(
        *command, check=False, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
    )
    assert done.returncode == 1 and "too large" in done.stderr and "Traceback" not in done.stderr
    assert out.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2
