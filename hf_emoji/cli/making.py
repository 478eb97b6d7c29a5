"""Commands that make and measure models: build, train, evaluate, experiments."""

import argparse
import json
from pathlib import Path
from typing import Any

from ..data.rules import BuildRules
from ..errors import require
from ..experiments.settings import ExperimentSettings
from ..files.atomic import check_folder
from ..files.reading import PostReader
from ..loading import load
from ..parallel import is_main, own_device
from ..training.arguments import TrainingSettings
from .options import add_command, add_device, add_overwrite, settings_from


def add_commands(commands: Any) -> None:
    building = add_command(commands, build, BuildRules, PostReader)
    training = add_command(commands, train, TrainingSettings)
    evaluating = add_command(commands, evaluate)
    experimenting = add_command(commands, experiments, ExperimentSettings, PostReader)
    for parser in (building, experimenting):
        parser.add_argument("sources", nargs="+", metavar="FILE_OR_FOLDER")
    for parser in (training, evaluating):
        parser.add_argument("--data", required=True, help="a data set's folder or Hub id")
    for parser in (building, training, experimenting):
        parser.add_argument("--out", type=Path, required=True, help="the folder to write")
    for parser in (building, training, evaluating):
        add_overwrite(parser)
    evaluating.add_argument("models", nargs="+", metavar="MODEL", help="a shipped name, a folder or a Hub id")
    evaluating.add_argument("--split", default="test", choices=("train", "validation", "test"))
    evaluating.add_argument(
        "--balance",
        type=float,
        default=0.0,
        help="how much of the model's log prior to take out; about 0.5 suits macro-F1",
    )
    evaluating.add_argument("--report", type=Path, metavar="DIR", help="write report.html and report.json")
    evaluating.add_argument("--json", action="store_true", help="one line of JSON for each model")
    add_device(evaluating)


def build(options: argparse.Namespace) -> None:
    """Make a balanced, labelled data set from posts."""
    rules, reader = settings_from(options, BuildRules), settings_from(options, PostReader)
    require("train")
    from ..data.build import build_dataset
    from ..data.card import summary

    data = build_dataset(options.sources, options.out, rules, reader, options.overwrite)
    print("\n".join([*summary(data.report), f"Wrote {options.out}"]))


def _table(metrics: dict[str, dict[str, float]]) -> str:
    names = list(next(iter(metrics.values())))
    rows = [
        f"{task:<12}" + "".join(f"{scores[name]:>{len(name) + 2}.1f}" for name in names)
        for task, scores in metrics.items()
    ]
    return "\n".join([" " * 12 + "".join(f"  {name}" for name in names), *rows])


def train(options: argparse.Namespace) -> None:
    """Train a model, or fine-tune one. After a crash, the same command resumes."""
    settings = settings_from(options, TrainingSettings)
    require("train")
    from ..training.run import train as run

    record = run(options.data, options.out, settings, options.overwrite)
    if is_main():
        print(f"Validation:\n{_table(record['results']['validation'])}\nWrote {options.out}")


def evaluate(options: argparse.Namespace) -> None:
    """Measure one or more models on a data set."""
    from ..data.stored import StoredData
    from ..evaluation.evaluator import evaluate as run

    data, results = StoredData(options.data), {}
    if options.report:
        check_folder(options.report, "report", overwrite=options.overwrite)
    for name in options.models:
        model = load(name, own_device(options.device))
        results[name] = model, (evaluation := run(model, data, options.split, options.balance))
        if is_main():
            print(
                json.dumps(evaluation.metrics())
                if options.json
                else f"{name}, {options.split}:\n{_table(evaluation.metrics())}"
            )
    if options.report and is_main():
        from ..evaluation.report import write_report

        write_report(options.report, data, options.split, results, options.overwrite)


def experiments(options: argparse.Namespace) -> None:
    """Run both papers' experiments on your posts. Finished runs are kept, so the same command resumes."""
    settings, reader = settings_from(options, ExperimentSettings), settings_from(options, PostReader)
    require("train")
    from ..experiments.running import run_experiments

    print(f"Wrote {run_experiments(options.sources, options.out, settings, reader)}")
