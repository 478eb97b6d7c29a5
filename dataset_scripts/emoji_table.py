"""Generate hf_emoji/emojis/emojis.tsv from the npm package emojibase-data (MIT).

npm pack emojibase-data@18.0.0
python -m dataset_scripts.emoji_table emojibase-data-18.0.0.tgz --check emoji-test.txt
"""

import argparse
import json
import tarfile
from collections.abc import Iterator
from pathlib import Path

from hf_emoji.emojis import find, table
from hf_emoji.emojis.catalogue import SKIN_TONES, TABLE_FILE, VARIATION_SELECTOR, Emoji

SHORTCODE_SETS = ("github", "iamcal", "emojibase")  # iamcal's are Slack's
UNICODE_SPELLING = {"sky-weather": "sky & weather", "arts-crafts": "arts & crafts", "light-video": "light & video"}


def rows(archive: Path) -> Iterator[list[str]]:
    with tarfile.open(archive) as package:
        names = ("data", "messages", *(f"shortcodes/{each}" for each in SHORTCODE_SETS))
        entries, messages, *shortcodes = (
            json.load(file) for name in names if (file := package.extractfile(f"package/en/{name}.json"))
        )
    groups = {group["order"]: group["message"].title() for group in messages["groups"]}
    subgroups = {subgroup["order"]: subgroup["key"] for subgroup in messages["subgroups"]}
    for entry in sorted((entry for entry in entries if "group" in entry), key=lambda entry: entry["order"]):
        if groups[entry["group"]] == "Components":
            continue
        # Emojibase adds a selector to characters that are emojis without one; Unicode does not.
        emoji = entry["emoji"].removesuffix(VARIATION_SELECTOR) if entry["type"] and entry["text"] else entry["emoji"]
        light = next((skin for skin in entry.get("skins", []) if skin["tone"] == 1), None)
        codes = [each.get(entry["hexcode"], []) for each in shortcodes]
        yield [
            emoji,
            entry["label"],
            "|".join(entry.get("tags", [])),
            groups[entry["group"]],
            UNICODE_SPELLING.get(subgroup := subgroups[entry["subgroup"]], subgroup),
            str(entry["version"]),
            light["emoji"].replace(SKIN_TONES[0], "*") if light else "",
            str(light["version"]) if light else "",
            " ".join(dict.fromkeys(code for each in codes for code in ([each] if isinstance(each, str) else each))),
        ]


def differences(test_file: Path) -> Iterator[str]:
    """Every way in which the table disagrees with Unicode's emoji-test.txt."""
    group = subgroup = ""
    for line in test_file.read_text("utf-8").splitlines():
        if line.startswith("# group: "):
            group = line.removeprefix("# group: ")
        elif line.startswith("# subgroup: "):
            subgroup = line.removeprefix("# subgroup: ")
        elif line and not line.startswith("#") and group != "Component":
            sequence = "".join(chr(int(point, 16)) for point in line.split(";")[0].split())
            found = find(sequence)
            if sequence not in "©®™" and (len(found) != 1 or found[0] is None):
                yield f"{sequence} is found as {found}"
            if "; fully-qualified" in line and not set(sequence) & set(SKIN_TONES):
                known = table().get(sequence)
                if known is None or (known.category, known.subcategory) != (group, subgroup):
                    yield f"{sequence} belongs to {group}, {subgroup}; the table has {known}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--check", type=Path, required=True, help="Unicode's emoji-test.txt")
    options = parser.parse_args()
    lines = ["\t".join(row) + "\n" for row in [list(Emoji._fields), *rows(options.archive)]]
    TABLE_FILE.write_text("".join(lines), "utf-8")
    if problems := list(differences(options.check)):
        raise SystemExit("\n".join(problems))
    print(f"{len(table())} emojis, in agreement with {options.check.name}")


if __name__ == "__main__":
    main()
