import argparse

from ..checkpoints import PHOTO_MODEL, TEXT_MODEL
from ..errors import require


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default=TEXT_MODEL, metavar="M", help=f"(default: {TEXT_MODEL} and {PHOTO_MODEL})")
    parser.add_argument("--host", default="127.0.0.1", help="(default: 127.0.0.1, this machine only)")
    parser.add_argument("--port", type=int, help="(default: the first free one from 7860)")


def run(options: argparse.Namespace) -> None:
    require("demo")
    from ..demo.app import launch

    launch(options.model, options.host, options.port)
