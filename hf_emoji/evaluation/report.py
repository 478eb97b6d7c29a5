"""One page, and the same figures as JSON, for one or more models on a data set."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Template

from ..data.stored import StoredData
from ..explain import explain
from ..explain.explanations import has_attention
from ..explain.pages import FONTS, LEGEND, explanation_html
from ..files.atomic import new_folder
from .evaluator import Evaluation
from .plots import confusion_matrix
from .scores import baselines, confusion, intervals, per_label, summarise

TEMPLATE = Path(__file__).with_name("report.jinja")
LISTED = 10
FEWEST_POSTS = 5  # for an emoji to be called easy or hard
EXAMPLES = 8


def _figures(evaluation: Evaluation) -> dict[str, Any]:
    tasks = {task: {"scores": summarise(each), "intervals": intervals(each)} for task, each in evaluation.tasks.items()}
    figures: dict[str, Any] = {"tasks": tasks, "unknown_emojis": evaluation.unknown_emojis}
    if results := evaluation.tasks.get("emoji"):
        emojis = evaluation.labels.emojis
        scores = per_label(results, len(emojis))
        each = [
            {"emoji": emoji, **{name: values[number].item() for name, values in scores.items()}}
            for number, emoji in enumerate(emojis)
        ]
        enough = [row for row in each if row["posts"] >= FEWEST_POSTS] or [row for row in each if row["posts"]]
        ranked = sorted(enough, key=lambda row: (-row["f1"], -row["acc@5"]))
        mistakes = confusion(results, len(emojis)) * (1 - np.eye(len(emojis), dtype=int))
        worst = zip(*np.unravel_index(np.argsort(-mistakes, axis=None)[:LISTED], mistakes.shape), strict=True)
        pairs = [
            {
                "truth": emojis[row],
                "predicted": emojis[column],
                "posts": posts,
                "share": 100 * posts / each[row]["posts"],
            }
            for row, column in worst
            if (posts := int(mistakes[row, column]))
        ]
        figures |= {"per_emoji": each, "easiest": ranked[:LISTED], "hardest": ranked[::-1][:LISTED], "confused": pairs}
    return figures


def _drawings(model: Any, evaluation: Evaluation, posts: list[dict[str, Any]]) -> dict[str, Any]:
    matrices = {
        task: confusion_matrix(confusion(results, len(names := evaluation.labels.names(task))), names, length)
        for task, length in (("cluster", 3), ("emoji", 1))
        if (results := evaluation.tasks.get(task))
    }
    shown = posts if has_attention(model) else []
    emojis = evaluation.labels.emojis
    examples = [(emojis[post["emoji"]], explanation_html(explain(model, post["text"]))) for post in shown]
    return {"matrices": matrices, "examples": examples}


def write_report(
    out: Path, data: StoredData, split: str, results: dict[str, tuple[Any, Evaluation]], overwrite: bool = False
) -> None:
    """`results` maps each model's name to the model and its evaluation."""
    table, labels = data.split(split, ["text", "emoji"]), next(iter(results.values()))[1].labels
    floors = {
        task: baselines(labels.numbers(task)[table["emoji"].to_numpy()], data.training_counts @ labels.membership(task))
        for task in labels.tasks
    }
    models = {name: _figures(evaluation) for name, (_, evaluation) in results.items()}
    report = {"data": data.name, "split": split, "posts": len(table), "baselines": floors, "models": models}
    drawings = {name: _drawings(*result, table[:EXAMPLES].to_pylist()) for name, result in results.items()}
    page = Template(TEMPLATE.read_text("utf-8"), autoescape=True).render(
        **report, drawings=drawings, legend=LEGEND, fonts=FONTS
    )
    with new_folder(out, "report", [data.folder], overwrite) as folder:
        (folder / "report.json").write_text(json.dumps(report, ensure_ascii=False, indent=1), "utf-8")
        (folder / "report.html").write_text(page, "utf-8")
