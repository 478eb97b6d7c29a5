import argparse
import json
from pathlib import Path

from ..data.stored import SPLITS, StoredData
from ..evaluation.evaluator import evaluate
from ..evaluation.report import write_report
from ..evaluation.scores import as_table
from ..files.atomic import check_folder
from ..loading import load
from ..parallel import is_main, own_device
from .arguments import add_data, add_device, add_overwrite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("models", nargs="+", metavar="MODEL", help="a shipped name, a folder or a Hub id")
    add_data(parser)
    parser.add_argument("--split", default="test", choices=SPLITS)
    parser.add_argument("--balance", type=float, default=0.0, help="share of the log prior to take out, such as 0.5")
    parser.add_argument("--report", type=Path, metavar="DIR", help="write report.html and report.json")
    parser.add_argument("--json", action="store_true", help="one line of JSON for each model")
    add_device(parser)
    add_overwrite(parser)


def run(options: argparse.Namespace) -> None:
    data, results = StoredData(options.data), {}
    if options.report:
        check_folder(options.report, "report", overwrite=options.overwrite)
    for name in options.models:
        model = load(name, own_device(options.device), options.exact)
        results[name] = model, (evaluation := evaluate(model, data, options.split, options.balance))
        if is_main():
            metrics = evaluation.metrics()
            print(json.dumps(metrics) if options.json else f"{name}, {options.split}:\n{as_table(metrics)}")
            if not options.json and "emoji" in metrics:
                among_all = ", ".join(f"{name} {value:.1f}" for name, value in evaluation.among_all_emojis().items())
                print(f"Among all {len(model.labels.emojis):,} emojis of the model: {among_all}")
    if options.report and is_main():
        write_report(options.report, data, options.split, results, options.overwrite)
