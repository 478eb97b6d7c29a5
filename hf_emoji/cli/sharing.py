"""Commands that take a model elsewhere: export, vectors, push, demo."""

import argparse
from pathlib import Path
from typing import Any

from ..checkpoints import PHOTO_MODEL, TEXT_MODEL
from ..errors import UserError, require
from ..loading import load_pipeline
from .options import add_command, add_overwrite, typed_text


def add_commands(commands: Any) -> None:
    exporting = add_command(commands, export)
    exporting.add_argument("--out", type=Path, required=True, help="the folder to write")
    exporting.add_argument("--int8", action="store_true", help="a quarter of the size, and faster")
    add_overwrite(exporting)

    listing = add_command(commands, vectors)
    listing.add_argument("--out", type=Path, help="write them in word2vec's text format")
    listing.add_argument("--near", type=typed_text, metavar="EMOJIS", help="print each one's nearest neighbours")
    for parser in (exporting, listing):
        parser.add_argument("model", nargs="?", default=TEXT_MODEL, metavar="MODEL", help=f"(default: {TEXT_MODEL})")

    pushing = add_command(commands, push)
    pushing.add_argument(
        "what", help="a model, a data set folder, 'space', or 'all' for both shipped models and the Space"
    )
    pushing.add_argument("to", help="account/name; for 'all', the account")
    pushing.add_argument(
        "--public", action="store_true", help="vocabularies and data sets hold users' text, so the default is private"
    )
    pushing.add_argument(
        "--model", metavar="ID", help="for 'space': the Hub id of the model to show (default: the shipped ones)"
    )
    pushing.add_argument("--dry-run", type=Path, metavar="DIR", help="write what would be uploaded into DIR instead")

    showing = add_command(commands, demo)
    showing.add_argument(
        "--model", default=TEXT_MODEL, metavar="M", help=f"(default: {TEXT_MODEL}, with {PHOTO_MODEL} for photos)"
    )
    showing.add_argument("--host", default="127.0.0.1", help="(default: 127.0.0.1, this machine only)")
    showing.add_argument("--port", type=int, help="(default: the first free one from 7860)")


def export(options: argparse.Namespace) -> None:
    """Write a text model as ONNX, for onnxruntime and tokenizers alone."""
    require("export")
    from ..export.onnx import export_onnx

    gap = export_onnx(options.model, options.out, options.int8, options.overwrite)
    print(
        f"Wrote {options.out}. Its {'probabilities' if options.int8 else 'logits'} differ "
        f"from PyTorch's by at most {gap:.1g} on the check posts"
    )


def vectors(options: argparse.Namespace) -> None:
    """Export a model's emoji vectors, or list an emoji's nearest neighbours."""
    from ..emojis import find

    if not options.out and not any(find(options.near or "")):
        raise UserError("Give --out FILE, or --near with an emoji")
    from ..export.vectors import EmojiVectors

    emoji_vectors = EmojiVectors(load_pipeline(options.model))
    for emoji in filter(None, find(options.near or "")):
        print(f"{emoji}:", "  ".join(f"{other} {similarity:.2f}" for other, similarity in emoji_vectors.nearest(emoji)))
    if options.out:
        emoji_vectors.save(options.out)
        print(f"Wrote {options.out}")


def push(options: argparse.Namespace) -> None:
    """Upload a model, a data set or the Space to the Hugging Face Hub."""
    from ..hub.pushing import push as upload

    for place in upload(options.what, options.to, options.public, options.model, options.dry_run):
        print(place)


def demo(options: argparse.Namespace) -> None:
    """Start the Gradio app."""
    require("demo")
    from ..demo.app import launch

    launch(options.model, options.host, options.port)
