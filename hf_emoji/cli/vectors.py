import argparse
from pathlib import Path

from ..emojis import find
from ..errors import UserError
from ..export.vectors import EmojiVectors
from ..loading import load
from .arguments import add_model, add_overwrite, typed_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--out", type=Path, help="write them in word2vec's text format")
    parser.add_argument("--near", type=typed_text, metavar="EMOJIS", help="print each one's nearest neighbours")
    add_overwrite(parser)


def run(options: argparse.Namespace) -> None:
    if not options.out and not any(find(options.near or "")):
        raise UserError("Give --out FILE, or --near with an emoji")
    vectors = EmojiVectors(load(options.model))
    for emoji in filter(None, find(options.near or "")):
        print(f"{emoji}:", "  ".join(f"{other} {similarity:.2f}" for other, similarity in vectors.nearest(emoji)))
    if options.out:
        vectors.save(options.out, options.overwrite)
        print(f"Wrote {options.out}")
