import argparse

from ..files.writer import to_json
from .posts import add_file, add_posts, file_and_model, posts_and_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_posts(parser)
    add_file(parser)


def run(options: argparse.Namespace) -> None:
    if options.input:
        file, model = file_and_model(options)
        return file.embed(model, options.output, overwrite=options.overwrite)
    batches, model = posts_and_model(options)
    for posts in batches:
        print("".join(to_json(vector) + "\n" for vector in model.embed(posts)), end="", flush=True)
