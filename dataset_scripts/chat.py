"""What the chat recipes share: messages in, `hf-emoji build` run on them."""

import argparse
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from hf_emoji.cli import main

Messages = Iterator[tuple[str, str | None]]  # text and author


def build_from(messages: Callable[[Path], Messages], description: str | None) -> None:
    parser = argparse.ArgumentParser(
        description=description, epilog="Other options, such as --out, go to hf-emoji build."
    )
    parser.add_argument("export", type=Path)
    options, others = parser.parse_known_args()
    with TemporaryDirectory() as folder:
        with (posts := Path(folder) / "messages.jsonl").open("w") as file:
            try:
                file.writelines(
                    json.dumps({"text": text, "user": user}) + "\n" for text, user in messages(options.export)
                )
            except (OSError, ValueError) as error:
                raise SystemExit(f"Cannot read {options.export} as this kind of export: {error}") from error
        main(["build", str(posts), *others])
