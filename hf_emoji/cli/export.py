import argparse

from ..errors import require
from .arguments import add_languages, add_model, add_out, add_overwrite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_out(parser)
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument("--int8", action="store_true", help="a quarter of the size, and faster")
    kinds.add_argument("--web", action="store_true", help="for browsers and Node: with an ES module and a page")
    add_languages(parser)
    add_overwrite(parser)


def run(options: argparse.Namespace) -> None:
    require("export")
    from ..export.onnx import export_onnx

    gap = export_onnx(options.model, options.out, options.int8, options.overwrite, options.web, options.languages)
    compared = "probabilities" if options.int8 or options.web else "logits"
    print(f"Wrote {options.out}. Its {compared} differ from PyTorch's by at most {gap:.1g} on the check posts")
