import numpy as np
import pytest

from hf_emoji.evaluation.scores import Outcomes
from hf_emoji.experiments.claims import judge, judge_flattening


def test_a_tiny_version_runs_and_resumes(cli, data, photos, tiny_encoder, tmp_path):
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
    arguments += ["--backbone", "test_resnet", "--random-backbone", "--encoder", tiny_encoder]
    cli(*arguments)
    results = {path: path.stat().st_mtime_ns for path in (tmp_path / "results").iterdir()}
    cli(*arguments)
    assert len(results) == 20 and all(path.stat().st_mtime_ns == written for path, written in results.items())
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


def right_on(hits, posts=1000):
    """A system that ranks these posts' labels first, and the others' last."""
    ranks = np.where(np.isin(np.arange(posts), hits), 1, 9)
    return Outcomes(np.zeros(posts, int), np.zeros(posts, int), ranks, ranks)


def test_a_verdict_allows_for_the_test_sample():
    def verdict(better, worse):
        return judge("", "", "acc@5", [list(map(right_on, better)), list(map(right_on, worse))]).verdict

    # The gain is two points each time. It is clear only where the systems agree on the other posts, and the seeds too.
    assert verdict([range(520)], [range(500)]) == "held"
    assert verdict([range(500)], [range(520)]) == "did not hold"
    assert verdict([range(520)] * 3, [range(500, 1000)] * 3) == "within noise"
    assert verdict([range(440), range(600)], [range(500)] * 2) == "within noise"


@pytest.mark.parametrize(
    ("hits", "gain", "verdict"), [((200, 290, 310), 9, "held"), ((200, 209, 409), -9, "did not hold")]
)
def test_flattening_compares_gains_per_thousand_posts(hits, gain, verdict):
    claim = judge_flattening([100, 1000, 3000], [[right_on(range(each))] for each in hits])
    assert (claim.difference, claim.verdict) == (pytest.approx(gain), verdict)
