import argparse
import sys
from dataclasses import asdict

from ..explain.terminal import printable, suggestion_line
from ..files.writer import to_json
from ..runtime.settings import RankingSettings
from .arguments import add_settings, settings_from
from .posts import add_file, add_posts, file_and_model, posts_and_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_posts(parser)
    add_settings(parser, RankingSettings)
    add_file(parser)
    parser.add_argument("--json", action="store_true", help="one line of JSON for each post")


def run(options: argparse.Namespace) -> None:
    ranking = settings_from(options, RankingSettings)
    if options.input:
        file, suggest = file_and_model(options)
        return file.predict(suggest, options.output, ranking, overwrite=options.overwrite)
    batches, suggest = posts_and_model(options)
    for posts in batches:
        for post, suggestions in zip(posts, suggest(posts, **asdict(ranking)), strict=True):
            echo = f"    {printable(post.text)}" if len(options.text) > 1 else ""
            print(to_json(suggestions) if options.json else suggestion_line(suggestions) + echo)
        sys.stdout.flush()
