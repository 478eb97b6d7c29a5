"""Where predict, embed and explain get their posts, and the model for them."""

import argparse
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..checkpoints import PHOTO_MODEL, TEXT_MODEL
from ..errors import UserError, require
from ..files.decoding import decoded, lines_so_far
from ..files.reader import PostReader
from ..files.writer import check_format
from ..loading import load
from ..parallel import own_device
from ..runtime.post_file import PostFile
from ..runtime.suggester import Post, Suggester
from .arguments import add_device, add_overwrite, add_settings, settings_from, typed_text


def add_posts(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", type=typed_text, metavar="TEXT", help="posts (default: standard input)")
    parser.add_argument("--image", type=Path, metavar="PHOTO", help="a photo that goes with each TEXT, or stands alone")
    default = f"(default: {TEXT_MODEL}; with photos, {PHOTO_MODEL})"
    parser.add_argument("--model", metavar="M", help=f"a shipped name, a folder or a Hub id {default}")
    add_device(parser)


def add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--input", type=Path, help="a file of posts")
    parser.add_argument("--output", type=Path, help="its rows and answers: .jsonl, .json, .csv, .tsv, .xlsx, .parquet")
    add_settings(parser, PostReader)
    add_overwrite(parser)


def _model(options: argparse.Namespace, has_photos: bool) -> Suggester:
    return load(options.model or (PHOTO_MODEL if has_photos else TEXT_MODEL), own_device(options.device), options.exact)


def _standard_input(encoding: str) -> Iterator[list[str]]:
    """Standard input as it arrives: a pipe gets large batches, and a person or a program an answer to each line."""
    chunks = iter(partial(sys.stdin.buffer.read1, 2**20), b"")  # type: ignore[union-attr]
    try:
        for lines in lines_so_far(decoded(chunks, encoding), "Standard input"):
            yield [line.rstrip("\r\n") for line in lines]
    except UnicodeError as error:
        raise UserError(f"Standard input is not {encoding.upper()}. Name its encoding with --encoding") from error


def posts_and_model(options: argparse.Namespace) -> tuple[Iterator[list[Post]], Suggester]:
    if getattr(options, "output", None):
        raise UserError("--output goes with --input. To keep answers for typed text, redirect standard output")
    photo = None
    if options.image:
        require("photos")
        from ..files.photos import open_photo

        photo = open_photo(options.image)
    typed = options.text or photo
    batches = [options.text or [""]] if typed else _standard_input(getattr(options, "encoding", "utf-8"))
    return ([Post(text, photo) for text in texts] for texts in batches), _model(options, bool(photo))


def file_and_model(options: argparse.Namespace) -> tuple[PostFile, Suggester]:
    if options.text or options.image:
        raise UserError("Give either --input, or TEXT and --image")
    if options.output:
        check_format(options.output)
    file = PostFile(options.input, settings_from(options, PostReader))
    return file, _model(options, file.has_photos)
