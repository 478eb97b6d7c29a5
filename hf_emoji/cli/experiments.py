import argparse

from ..errors import require, require_gensim
from ..experiments.settings import ExperimentSettings
from ..files.reader import PostReader
from .arguments import add_out, add_settings, settings_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="FILE_OR_FOLDER")
    add_out(parser)
    add_settings(parser, ExperimentSettings, PostReader)


def run(options: argparse.Namespace) -> None:
    settings, reader = settings_from(options, ExperimentSettings), settings_from(options, PostReader)
    require("train")
    require_gensim()
    from ..experiments.runs import run_experiments

    print(f"Wrote {run_experiments(options.sources, options.out, settings, reader)}")
