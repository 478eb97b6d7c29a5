import pytest

from hf_emoji.experiments.claims import judge, judge_flattening


def test_a_tiny_version_runs_and_resumes(cli, data, photos, tmp_path):
    sizes = "--seeds 1 --epochs 1 --table-emojis 3 --table-posts 30 --emoji-counts 2 4 --post-counts 10 20 60 --top 3"
    arguments = [
        "experiments",
        data.folder.parent / "posts.jsonl",
        "--out",
        tmp_path,
        "--tweeteval",
        data.folder,
        "--photos",
        photos,
        *sizes.split(),
    ]
    arguments += ["--backbone", "test_resnet", "--random-backbone"]
    cli(*arguments)
    results = {path: path.stat().st_mtime_ns for path in (tmp_path / "results").iterdir()}
    cli(*arguments)
    assert len(results) == 18 and all(path.stat().st_mtime_ns == written for path, written in results.items())
    page = (tmp_path / "page" / "README.md").read_text("utf-8")
    assert "not run" not in page and "Fusion beats either side, 3 emojis" in page
    assert {path.name for path in (tmp_path / "page").glob("*.*g")} == {
        "emojis.svg",
        "posts.svg",
        "confusion.svg",
        "activation.jpg",
    }
    with pytest.raises(SystemExit, match="Choose a new folder"):
        cli(*arguments, "--epochs", 2)
    edited = tmp_path / "posts.jsonl"  # of the same name and size
    edited.write_text(arguments[1].read_text().replace("pizza", "pasta"))
    with pytest.raises(SystemExit, match="Choose a new folder"):
        cli("experiments", edited, *arguments[2:])


def test_verdicts():
    low, high, wide = [1.0, 1.1, 0.9], [2.0, 2.1, 1.9], [0.0, 2.0, 4.0]
    assert [judge("", "", *pair).verdict for pair in ((high, low), (low, high), (wide, low))] == [
        "held",
        "did not hold",
        "within noise",
    ]
    assert [judge_flattening([100, 1000, 3000], scores, 0.2).verdict for scores in ([20, 30, 31], [20, 21, 40])] == [
        "held",
        "did not hold",
    ]
