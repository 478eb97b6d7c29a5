import argparse

from ..errors import require
from ..evaluation.scores import as_table
from ..parallel import is_main
from ..training.settings import TrainingSettings
from .arguments import add_data, add_out, add_overwrite, add_settings, settings_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    add_out(parser)
    add_settings(parser, TrainingSettings)
    add_overwrite(parser)


def run(options: argparse.Namespace) -> None:
    settings = settings_from(options, TrainingSettings)
    require("train")
    from ..training.run import train

    record = train(options.data, options.out, settings, options.overwrite)
    if is_main():
        print(f"Validation:\n{as_table(record['results']['validation'])}")
        if comparison := record.get("comparison"):
            print(f"Your test posts, ranked among all emojis:\n{as_table(comparison)}")
        print(f"Wrote {options.out}")
