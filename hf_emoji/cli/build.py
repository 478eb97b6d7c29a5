import argparse

from ..data.rules import BuildRules
from ..errors import require, require_gensim
from ..files.reader import PostReader
from .arguments import add_out, add_overwrite, add_settings, settings_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="FILE_OR_FOLDER")
    add_out(parser)
    add_settings(parser, BuildRules, PostReader)
    add_overwrite(parser)


def run(options: argparse.Namespace) -> None:
    rules, reader = settings_from(options, BuildRules), settings_from(options, PostReader)
    require("train")
    require_gensim()
    from ..data.build import build_dataset
    from ..data.card import summary

    data = build_dataset(options.sources, options.out, rules, reader, options.overwrite)
    print("\n".join([*summary(data.report), f"Wrote {options.out}"]))
