"""Named things, other senses, negation and identity, on the model-written messages in checks/.

python -m benchmarks.behaviour [MODEL] [--split validation]

Every fourth message is validation, for choosing between models; the rest are the test.
"""

import argparse
from pathlib import Path
from typing import Any

import hf_emoji
from hf_emoji.emojis import find

LAUGHING_OR_PARTY = "😂🤣😹😆😄😁😀😃😅😜😝🤪🎉🎊🥳🎈🍾🥂"
UNWANTED = {
    "negation": LAUGHING_OR_PARTY + "😊☺️🙂😍🥰👍",
    "identity": "🖕🤮🤢💩🤡🐒🐵🦍🐷🐖🐀🐍💣🔪🔫👎🤬😡🙄👿💀",
}


def check_rows(check: str) -> list[list[str]]:
    lines = (Path(__file__).with_name("checks") / f"{check}.tsv").read_text("utf-8").splitlines()[1:]
    return [line.split("\t") for line in lines]


def messages(check: str, split: str) -> list[list[str]]:
    return [row for number, row in enumerate(check_rows(check)) if (number % 4 == 0) == (split == "validation")]


def measure(suggest: Any, split: str) -> dict[str, tuple[int, list[str]]]:
    """For each check, how many messages it has and those that fail."""
    results = {}
    for check in ("named", "other_senses", *UNWANTED):
        rows, failures = messages(check, split), []
        for emojis, text in rows:
            offered = [each["emoji"] for each in suggest(text, top_k=1 if check == "other_senses" else 5)]
            if set(offered).isdisjoint(find(emojis or UNWANTED[check])) == (check == "named"):
                failures.append(f"{text} {''.join(offered)}")
        results[check] = len(rows), failures
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="emoji-bilstm-en")
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    options = parser.parse_args()
    for check, (count, failures) in measure(hf_emoji.load(options.model), options.split).items():
        print(
            f"{check}: {count - len(failures)} of {count} pass ({1 - len(failures) / count:.1%})",
            *failures,
            sep="\n    ",
        )


if __name__ == "__main__":
    main()
