import argparse
import re
from pathlib import Path

from ..errors import require
from ..explain import explain, pages, terminal
from ..files.atomic import new_file, starts_with
from ..files.writer import to_json
from .arguments import add_overwrite, typed_text
from .posts import add_posts, posts_and_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_posts(parser)
    parser.add_argument("--json", action="store_true", help="one line of JSON for each post")
    parser.add_argument("--emoji", type=typed_text, help="whose activation map to draw (default: the first suggestion)")
    parser.add_argument("--html", type=Path, help="also write a page")
    parser.add_argument("--png", type=Path, help="also write a picture: the activation map, or else the attention")
    add_overwrite(parser)


def run(options: argparse.Namespace) -> None:
    batches, model = posts_and_model(options)
    explanations = [explain(model, *post, options.emoji) for posts in batches for post in posts]
    for explanation in explanations:
        print(to_json(explanation.as_dict()) if options.json else terminal.describe(explanation, terminal.has_colour()))
    inputs = [options.image] if options.image else []
    if options.html:
        with new_file(options.html, inputs, options.overwrite, starts_with(re.escape(pages.HEAD.encode()))) as path:
            path.write_text(pages.page(explanations), "utf-8")
    if options.png:
        require("photos")
        from ..explain.pictures import save_png

        with new_file(options.png, inputs, options.overwrite, starts_with(b".*Software\0hf-emoji")) as path:
            save_png(explanations, path)
