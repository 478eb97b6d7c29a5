"""Generate the table of Slack's names for emojis from the npm package emoji-datasource (MIT), which Slack uses.

npm pack emoji-datasource@16.0.0
python -m dataset_scripts.slack_names emoji-datasource-16.0.0.tgz
"""

import argparse
import json
import tarfile

from hf_emoji.files.chats.slack import NAMES_FILE

SLACKS_OWN = {"simple_smile": "🙂"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    with tarfile.open(parser.parse_args().archive) as package:
        entries = json.load(package.extractfile("package/emoji.json"))  # type: ignore[arg-type]
    emojis = SLACKS_OWN | {
        name: "".join(chr(int(point, 16)) for point in entry["unified"].split("-"))
        for entry in entries
        for name in entry["short_names"]
    }
    NAMES_FILE.write_text("".join(f"{name}\t{emojis[name]}\n" for name in sorted(emojis)), "utf-8")


if __name__ == "__main__":
    main()
