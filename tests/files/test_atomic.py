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


def test_a_repository_an_edited_card_and_permissions_survive(tmp_path):
    def build(version):
        with new_folder(out, "data set") as folder:
            (folder / "README.md").write_text(f"---\nconfigs: {version}\n---\nBuild {version}\n")

    out = tmp_path / "out"
    build(1), build(2)
    assert "Build 2" in (out / "README.md").read_text() and not (out / "README.new.md").exists()
    (out / ".git/refs/heads").mkdir(parents=True)
    (out / "README.md").write_text("---\nconfigs: 2\nlicense: mit\n---\nMy notes\n")
    out.chmod(0o700)
    for version in (3, 4):
        build(version)
        assert (out / "README.md").read_text().split() == f"--- configs: {version} license: mit --- My notes".split()
    assert "Build 4" in (out / "README.new.md").read_text()
    assert (out / ".git/refs/heads").is_dir() and out.stat().st_mode & 0o777 == 0o700
