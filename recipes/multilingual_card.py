"""What the card of emoji-multilingual says: its figures by language, beside its teacher's."""

import json
from pathlib import Path
from typing import Any

import hf_emoji
from benchmarks.languages import Figures, measure
from hf_emoji.cards import describe_data
from hf_emoji.checkpoints import MULTILINGUAL_MODEL, TEXT_MODEL
from hf_emoji.data.stored import StoredData
from hf_emoji.runtime.search_index import LANGUAGES

from .multilingual import BACKBONE, TERMS

ABOUT = (
    f"It reads {len(LANGUAGES)} languages, English included, and works out by itself which one a post is in. Its "
    f"sub-word pieces and their vectors come from a teacher built on {BACKBONE} (Apache-2.0), which also answered "
    f"people's posts for it. {TEXT_MODEL} answered English texts, which it also met translated word for word, with "
    "each language's common words from wordfreq (CC BY-SA 4.0). Unicode's names and keywords (CLDR) teach it things, "
    "GoEmotions (Demszky et al. 2020; Apache-2.0) teaches it tact, and it saw some model-written messages."
)
COLUMNS = {
    "acc@5": "acc@5",
    "sad for sadness": "Sad for sadness",
    "sad for joy": "Sad for joy",
    "merry for sadness": "Merry for sadness",
    "named": "Named",
    "unseen keywords": "Unseen keywords",
}
METHOD = """Percentages, with the teacher's in brackets. The teacher is far slower, and does not ship.

- **acc@5** is for {posts} held-out posts from random samples. Only Russian and Turkish have more than a few dozen.
- **Sad for sadness** and **sad for joy** are the shares of BRIGHTER's development texts (Muhammad et al. 2025), which
  people labelled, that get a sad emoji in the top five.
- **Merry for sadness** is the share of its sad texts that get a laughing or party emoji in the top three.
- **Named** is how often a thing's emoji is in the top five, for its CLDR name in a model-written sentence of a form
  that training did not use.
- **Unseen keywords** is the same for CLDR keywords that were kept out of training."""


def _rows(student: Figures, teacher: Figures) -> list[list[str]]:
    def cell(name: str, code: str) -> str:
        return f"{student[name][code]:.0f} ({teacher[name][code]:.0f})" if code in student[name] else "not measured"

    rows = [[code, *(cell(name, code) for name in COLUMNS)] for code in ("all", *sorted(LANGUAGES))]
    return [["Language", *COLUMNS.values()], *rows]


def teachers_figures(work: Path, corpora: Path, packages: Path) -> Figures:
    """Kept in the work folder, since the teacher is slow."""
    if not (path := work / "teacher-figures.json").exists():
        path.write_text(
            json.dumps(measure(hf_emoji.load(work / "multilingual-teacher"), work, corpora, packages, "test"))
        )
    return json.loads(path.read_text())


def multilingual_facts(work: Path, corpora: Path, packages: Path) -> dict[str, Any]:
    ours = measure(hf_emoji.load(MULTILINGUAL_MODEL), work, corpora, packages, "test")
    teacher = teachers_figures(work, corpora, packages)
    overall = {name: each["all"] for name, each in ours.items()}
    limits = [
        "It is better at naming things and at plain moods than at the way that people post in each language. Eleven of "
        "its languages had no posts to learn from, and several of the others only abuse or political data sets.",
        "A common word can call up an unrelated thing, and so push a named one out.",
        f"It misses implied bad news. Of 81 model-written messages about a death, {overall['unfit for death']:.0f}% "
        "get a laughing or party emoji in the top three.",
        f"Of 108 neutral model-written messages about religion, ethnicity, orientation or disability, "
        f"{overall['unfit for identity']:.0f}% get an insulting emoji in the top five. The same model wrote similar "
        "training messages, so this figure and the last flatter it.",
        f"On the Universal Declaration of Human Rights it is silent for {overall['silent if untaught']:.0f}% of the "
        f"paragraphs in other languages, and {overall['silent if taught']:.0f}% of those in its own. It mostly "
        "answers in a close relative of one of them, such as Galician or Afrikaans.",
        f"It has no spelling look-up. For English alone, {TEXT_MODEL} is more accurate.",
        "The vocabulary is not filtered for offensive words.",
    ]
    method = METHOD.format(posts=round(overall["posts"]))
    return {
        "data": describe_data(StoredData(work / "student-posts")) | {"terms": TERMS},
        "results": {},
        "other_results": {
            "Random samples of posts": {name: overall[name] for name in ("acc@5", "per-emoji acc@5")},
            "BRIGHTER dev": {name: overall[name] for name in COLUMNS if " for " in name},
        },
        "tables": [{"title": "Results by language", "method": method, "rows": _rows(ours, teacher)}],
        "about": ABOUT,
        "limits": limits,
    }
