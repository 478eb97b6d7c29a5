import pytest

from hf_emoji import UserError
from hf_emoji.files.atomic import beside, new_file, new_folder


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


def test_one_writer_at_a_time(tmp_path):
    with new_file(out := tmp_path / "out.txt") as scratch:
        scratch.write_text("first")
        with pytest.raises(UserError, match="Another process"), new_file(out):
            pass
    assert out.read_text() == "first"
