import argparse
from pathlib import Path

from ..hub import push


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", help="a model, a data set folder, 'space', or 'all' for our models and the Space")
    parser.add_argument("to", help="account/name; for 'all', the account")
    parser.add_argument("--public", action="store_true", help="data sets hold users' text, so the default is private")
    parser.add_argument("--model", metavar="ID", help="for 'space': the Hub id of a model to show in place of ours")
    hosting = parser.add_mutually_exclusive_group()
    for name, purpose in (("static", "publish the web export's page, which is free"), ("zero-gpu", "ask for ZeroGPU")):
        hosting.add_argument(
            f"--{name}", action="store_const", const=name, dest="hosting", help=f"for the Space: {purpose}"
        )
    parser.add_argument("--dry-run", type=Path, metavar="DIR", help="write what would be uploaded into DIR instead")


def run(options: argparse.Namespace) -> None:
    for place in push(options.what, options.to, options.public, options.model, options.dry_run, options.hosting):
        print(place)
