import argparse
from pathlib import Path

from ..hub import push


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", help="a model, a data set folder, 'space', or 'all' for our models and the Space")
    parser.add_argument("to", help="account/name; for 'all', the account")
    parser.add_argument("--public", action="store_true", help="data sets hold users' text, so the default is private")
    parser.add_argument("--model", metavar="ID", help="for 'space': the Hub id of a model to show in place of ours")
    parser.add_argument("--dry-run", type=Path, metavar="DIR", help="write what would be uploaded into DIR instead")


def run(options: argparse.Namespace) -> None:
    for place in push(options.what, options.to, options.public, options.model, options.dry_run):
        print(place)
