import argparse
from dataclasses import asdict

from ..checkpoints import TEXT_MODEL
from ..files.writer import to_json
from ..loading import load
from ..runtime.settings import RankingSettings
from .arguments import add_history, add_languages, add_settings, settings_from, typed_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", type=typed_text, metavar="WORDS", help="a name, a keyword or a :shortcode")
    parser.add_argument("--model", default=TEXT_MODEL, metavar="M", help="whose frequencies and sense of words to use")
    add_settings(parser, RankingSettings)
    add_history(parser)
    add_languages(parser)
    parser.add_argument("--json", action="store_true", help="one line of JSON")


def run(options: argparse.Namespace) -> None:
    ranking = asdict(settings_from(options, RankingSettings))
    found = load(options.model).search(" ".join(options.words), options.history, options.languages, **ranking)
    print(to_json(found) if options.json else "\n".join(f"{each['emoji']}  {each['name']}" for each in found))
