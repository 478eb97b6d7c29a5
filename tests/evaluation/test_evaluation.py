import json

import numpy as np
import pytest
from sklearn import metrics as sk

from benchmarks.calibration import calibration_error
from hf_emoji.data.build import build_dataset
from hf_emoji.data.stored import label_table
from hf_emoji.evaluation.evaluator import evaluate
from hf_emoji.evaluation.metric import EmojiMetrics
from hf_emoji.evaluation.scores import outcomes, summarise
from hf_emoji.loading import load_pipeline
from hf_emoji.models.relabelling import relabelled
from hf_emoji.pipeline import EmojiPipeline
from tests.samples import posts, write_jsonl

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(11, size=400)
LOGITS = RANDOM.normal(size=(400, 12)) + np.eye(12)[TRUTH]


def test_metrics_agree_with_scikit_learn():
    prior = RANDOM.dirichlet(np.ones(12))
    ours = summarise(outcomes(TRUTH, LOGITS, prior))
    precision, recall, f1, _ = sk.precision_recall_fscore_support(
        TRUTH, LOGITS.argmax(1), average="macro", zero_division=0
    )
    balanced = [
        sk.top_k_accuracy_score(TRUTH[row], LOGITS[row] - np.log(prior), k=5, labels=range(12))
        for row in np.arange(11)[:, None] == TRUTH
    ]
    shares = [
        precision,
        recall,
        f1,
        *(sk.top_k_accuracy_score(TRUTH, LOGITS, k=k, labels=range(12)) for k in (1, 3, 5)),
        np.mean(balanced),
    ]
    assert list(ours.values()) == pytest.approx(
        [*(100 * share for share in shares), sk.coverage_error(np.eye(12)[TRUTH], LOGITS)]
    )


def test_ties_earn_nothing_and_overconfidence_shows():
    assert summarise(outcomes(TRUTH, np.zeros((400, 12)), np.ones(12)))["acc@5"] == 0
    assert calibration_error(np.array([0.9, 0.9, 0.5, 0.5]), np.array([1, 0, 1, 0])) == pytest.approx(0.2)


def test_the_evaluate_module(tmp_path):
    expected, ranked = summarise(outcomes(TRUTH, LOGITS, np.ones(12))), np.argsort(-LOGITS)
    assert EmojiMetrics(cache_dir=tmp_path).compute(predictions=ranked, references=TRUTH) == pytest.approx(expected)
    assert "acc@5" not in EmojiMetrics(cache_dir=tmp_path).compute(predictions=ranked[:, :3], references=TRUTH)


def test_labels_are_matched_by_emoji(trained, data):
    model = load_pipeline(trained("bilstm"))

    def with_labels(rows):
        labels = label_table(data.emojis[rows], data.clusters[rows], data.training_counts[rows])
        return evaluate(EmojiPipeline(relabelled(model.model, labels), model.tokenizer), data)

    assert with_labels(slice(None, None, -1)).metrics()["emoji"] == evaluate(model, data).metrics()["emoji"]
    lacking = with_labels(slice(1, None))
    assert lacking.unknown_emojis == data.emojis[:1]
    assert set(lacking.tasks["emoji"].rank[lacking.tasks["emoji"].truth == 0]) == {len(data.emojis)}


def test_report(cli, trained, tmp_path):
    # One emoji is wrong for its posts, so that the scores have something to vary by.
    rows = ({"text": f"<script>**{row['text'].replace('⚽', '🌵')}"} for row in posts(300))
    data = build_dataset([write_jsonl(tmp_path / "posts.jsonl", rows)], tmp_path / "data")
    cli("evaluate", trained("fasttext"), "emoji-bilstm-en", "--data", data.folder, "--report", tmp_path / "report")
    report, page = (
        json.loads((tmp_path / "report/report.json").read_bytes()),
        (tmp_path / "report/report.html").read_text("utf-8"),
    )
    shipped = report["models"]["emoji-bilstm-en"]["tasks"]["emoji"]
    low, high = shipped["intervals"]["acc@1"]
    assert (
        len(report["models"]) == 2
        and report["baselines"]["emoji"]["majority"]["acc@1"] < low < shipped["scores"]["acc@1"] <= high
    )
    assert page.count("<svg") == 4 and "&lt;" in page and "<script" not in page and "src=" not in page
