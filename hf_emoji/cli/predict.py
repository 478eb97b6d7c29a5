import argparse
import sys
from dataclasses import asdict

from ..errors import UserError
from ..explain.terminal import printable, suggestion_line
from ..files.writer import to_json
from ..runtime.settings import RankingSettings
from .arguments import add_history, add_settings, settings_from
from .posts import add_file, add_posts, file_and_model, posts_and_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_posts(parser)
    add_settings(parser, RankingSettings)
    add_history(parser)
    add_file(parser)
    parser.add_argument("--user-column", help="with --input: learn each user's history from their earlier rows")
    parser.add_argument("--json", action="store_true", help="one line of JSON for each post")


def run(options: argparse.Namespace) -> None:
    ranking = settings_from(options, RankingSettings)
    if options.input:
        file, suggest = file_and_model(options)
        return file.predict(
            suggest, options.output, ranking, options.history, options.user_column, overwrite=options.overwrite
        )
    if options.user_column:
        raise UserError("--user-column goes with --input")
    batches, suggest = posts_and_model(options)
    for posts in batches:
        for post, suggestions in zip(posts, suggest(posts, options.history, **asdict(ranking)), strict=True):
            echo = f"    {printable(post.text)}" if len(options.text) > 1 else ""
            print(to_json(suggestions) if options.json else suggestion_line(suggestions) + echo)
        sys.stdout.flush()
