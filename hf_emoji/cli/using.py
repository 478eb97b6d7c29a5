"""Commands that use a model: predict, embed, explain."""

import argparse
import codecs
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..checkpoints import PHOTO_MODEL, TEXT_MODEL
from ..errors import UserError, require
from ..files.atomic import new_file
from ..files.reading import PostReader
from ..inference.options import RankingOptions
from ..loading import load, load_pipeline
from ..parallel import own_device
from .options import add_command, add_device, add_overwrite, settings_from, typed_text


def add_commands(commands: Any) -> None:
    predicting = add_command(commands, predict, RankingOptions, PostReader)
    embedding = add_command(commands, embed, PostReader)
    explaining = add_command(commands, explain)
    for parser in (predicting, embedding, explaining):
        parser.add_argument(
            "text", nargs="*", type=typed_text, metavar="TEXT", help="posts (default: the lines of standard input)"
        )
        parser.add_argument(
            "--image", type=Path, metavar="PHOTO", help="a photo that goes with each TEXT, or stands alone"
        )
        parser.add_argument(
            "--model",
            metavar="M",
            help=f"a shipped name, a folder or a Hub id (default: {TEXT_MODEL}; with photos, {PHOTO_MODEL})",
        )
        add_device(parser)
    for parser in (predicting, embedding):
        parser.add_argument("--input", type=Path, help="a file of posts")
        parser.add_argument(
            "--output", type=Path, help="its rows plus the answers: .jsonl, .json, .csv, .tsv, .xlsx or .parquet"
        )
        add_overwrite(parser)
    for parser in (predicting, explaining):
        parser.add_argument("--json", action="store_true", help="one line of JSON for each post")
    explaining.add_argument(
        "--emoji", type=typed_text, help="whose activation map to draw (default: the first suggestion)"
    )
    explaining.add_argument("--html", type=Path, help="also write a page")
    explaining.add_argument("--png", type=Path, help="also write a picture: the activation map, or else the attention")


def _model_name(options: argparse.Namespace, has_photos: bool) -> str:
    return options.model or (PHOTO_MODEL if has_photos else TEXT_MODEL)


def _lines_so_far(encoding: str) -> Iterator[list[str]]:
    """Standard input as it arrives: a pipe gets large batches, and a person or a program an answer to each line."""
    decoder, rest = codecs.getincrementaldecoder(encoding)(), ""
    try:
        while data := sys.stdin.buffer.read1(2**20):  # type: ignore[union-attr]
            *lines, rest = (rest + decoder.decode(data)).split("\n")
            yield lines
        rest += decoder.decode(b"", final=True)
    except UnicodeError as error:
        raise UserError("Standard input is not UTF-8. Name its encoding with --encoding") from error
    yield [rest] if rest else []


def _typed_posts(options: argparse.Namespace) -> Iterator[list[dict[str, Any]]]:
    if getattr(options, "output", None):
        raise UserError("--output goes with --input. To keep answers for typed text, redirect standard output")
    photo = None
    if options.image:
        require("photos")
        from ..files.photos import open_photo

        photo = open_photo(options.image)
    batches = (
        [options.text or [""]] if options.text or photo else _lines_so_far(getattr(options, "encoding", "utf-8-sig"))
    )
    return ([{"text": text, "image": photo} for text in texts] for texts in batches)


def _file_and_model(options: argparse.Namespace) -> tuple[Any, Any]:
    from ..files.writing import check_format
    from ..inference.scoring import PostFile

    if options.text or options.image:
        raise UserError("Give either --input, or TEXT and --image")
    if options.output:
        check_format(options.output)
    file = PostFile(options.input, settings_from(options, PostReader))
    return file, load(_model_name(options, file.has_photos), own_device(options.device))


def predict(options: argparse.Namespace) -> None:
    """Suggest emojis for typed posts, standard input or a file."""
    from ..explain.terminal import printable, suggestion_line
    from ..files.writing import to_json

    ranking = settings_from(options, RankingOptions)
    if options.input:
        file, suggest = _file_and_model(options)
        return file.predict(suggest, options.output, ranking, overwrite=options.overwrite)
    batches = _typed_posts(options)
    suggest = load(_model_name(options, bool(options.image)), options.device)
    for posts in batches:
        for post, suggestions in zip(posts, suggest(posts, **asdict(ranking)), strict=True):
            echo = f"    {printable(post['text'])}" if len(options.text) > 1 else ""
            print(to_json(suggestions) if options.json else suggestion_line(suggestions) + echo)
        sys.stdout.flush()


def embed(options: argparse.Namespace) -> None:
    """Turn posts into vectors."""
    from ..files.writing import to_json

    if options.input:
        file, model = _file_and_model(options)
        return file.embed(model, options.output, overwrite=options.overwrite)
    batches = _typed_posts(options)
    model = load(_model_name(options, bool(options.image)), options.device)
    for posts in batches:
        print("".join(to_json(vector) + "\n" for vector in model.embed(posts)), end="", flush=True)


def explain(options: argparse.Namespace) -> None:
    """Show which words, or which part of a photo, led to the suggestions."""
    posts = [post for batch in _typed_posts(options) for post in batch]
    pipeline = load_pipeline(_model_name(options, bool(options.image)), options.device)
    from ..explain import explain as explained
    from ..explain import pages, terminal
    from ..files.writing import to_json

    explanations = [explained(pipeline, post["text"], post["image"], options.emoji) for post in posts]
    for explanation in explanations:
        print(to_json(explanation.as_dict()) if options.json else terminal.describe(explanation, terminal.has_colour()))
    inputs = [options.image] if options.image else []
    if options.html:
        with new_file(options.html, inputs) as path:
            path.write_text(pages.page(explanations), "utf-8")
    if options.png:
        require("photos")
        from ..explain.pictures import picture

        with new_file(options.png, inputs) as path:
            picture(explanations).save(path, "PNG")
