"""Generate hf_emoji/emojis/words.npz, the search index for other languages, from Unicode's CLDR.

npm pack cldr-annotations-full@49.0.0 cldr-annotations-derived-full@49.0.0
python -m dataset_scripts.emoji_words cldr-annotations-*.tgz
"""

import argparse
import json
import tarfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from hf_emoji.emojis import table
from hf_emoji.emojis.catalogue import VARIATION_SELECTOR
from hf_emoji.runtime.search_index import LANGUAGES, WORDS_FILE, Index, terms_of

type Annotations = dict[str, tuple[str, list[str]]]  # each emoji's name and keywords
VARIANTS = {"zh": ["zh-Hant"], "es": ["es-419"], "pt": ["pt-PT"]}  # whose words count as the language's too


def annotations(archives: Iterable[Path]) -> dict[str, Annotations]:
    """By locale. The derived package holds flags and sequences."""
    emojis, found = (
        {emoji.replace(VARIATION_SELECTOR, ""): emoji for emoji in table()},
        defaultdict[str, Annotations](dict),
    )
    for archive in archives:
        with tarfile.open(archive) as package:
            for member in package:
                if member.name.endswith("/annotations.json") and (file := package.extractfile(member)):
                    (locale,) = json.load(file).values()
                    found[member.name.split("/")[-2]] |= {
                        emojis[emoji]: (words["tts"][0], words.get("default", []))
                        for emoji, words in locale.get("annotations", {}).items()
                        if emoji in emojis and "tts" in words
                    }
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archives", nargs="+", type=Path)
    locales, rows = annotations(parser.parse_args().archives), {emoji: row for row, emoji in enumerate(table())}
    index = Index.of(
        (term, rows[emoji], kind, number)
        for number, language in enumerate(LANGUAGES[1:], 1)
        for locale in (language, *VARIANTS.get(language, ()))
        for emoji, (name, keywords) in locales[locale].items()
        for term, kind in terms_of(name, keywords)
    )
    index.save(WORDS_FILE)
    print(f"{len(index.terms):,} terms in {len(LANGUAGES) - 1} languages")


if __name__ == "__main__":
    main()
