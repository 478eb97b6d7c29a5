"""Ship the text model that the recipe made: copy it into the package, measure it, and write its card.

python -m recipes.cards CORPORA --work runs/shipped
"""

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

import hf_emoji
from benchmarks import behaviour, real_typing
from hf_emoji.cards import RECORD_FILE, describe_data, model_card
from hf_emoji.checkpoints import FOLDER, PHOTO_MODEL, TEXT_MODEL
from hf_emoji.data.stored import StoredData
from hf_emoji.evaluation.evaluator import evaluate
from hf_emoji.hub import MODEL_FILES

from .text_model import RELEASE, TERMS

CARDS = Path(__file__).parents[1] / "model_cards"
ABOUT = (
    f"Its base is this model as release 0.1.0 had it (commit {RELEASE}), which was distilled from RoBERTa-base. It was "
    "fine-tuned on the posts' own emojis, with that base as its teacher. Its tact comes from GoEmotions (Demszky et "
    "al. 2020; Apache-2.0), through a mood model built on all-MiniLM-L6-v2, and from model-written messages. Unicode's "
    "names and keywords teach it rare emojis, and emojitracker's counts are part of its prior."
)


def _record(name: str) -> dict[str, Any]:
    return json.loads((FOLDER / name / RECORD_FILE).read_text("utf-8"))


def _write(name: str, record: dict[str, Any]) -> None:
    record |= {"shipped": True, "metadata": {"language": "en", "license": "apache-2.0"}}
    (FOLDER / name / RECORD_FILE).write_text(json.dumps(record, ensure_ascii=False, indent=1), "utf-8")
    (CARDS / f"{name}.md").write_text(model_card(Path(hf_emoji.checkpoint(name)), name, _record(name)), "utf-8")


def write_text_card(work: Path, corpora: Path) -> None:
    for path in (work / TEXT_MODEL).iterdir():
        if path.name in MODEL_FILES:
            shutil.copyfile(path, FOLDER / TEXT_MODEL / path.name)
    suggest, data = hf_emoji.load(), StoredData(work / "posts-300")
    checks = behaviour.measure(suggest, "test")
    passed = {check: f"{count - len(failures)} of {count}" for check, (count, failures) in checks.items()}
    tact = {
        name: f"{each['percent']:.1f}% of {each['of']}"
        for name, each in real_typing.tact(suggest, corpora, "test").items()
    }
    limits = [
        "English only. It suggests nothing for most posts in other languages, but a short one may still get an answer.",
        "Most training posts were collected by searching for emojis, so Easter and 🫠 are overrepresented. The scores "
        "expect everyday frequencies, so acc@1, acc@5 and macro-F1 on a balanced split are lower than they would be "
        "for a model trained on that split.",
        "On GoEmotions' test comments, a laughing or party emoji is in the top three for "
        f"{tact['merry for sadness or grief']} that people labelled sadness or grief, and {tact['merry for fear']} "
        f"labelled fear. A sad emoji is there for {tact['sad for joy']} labelled joy. Implied bad news can be missed.",
        f"On model-written check messages: {passed['named']} that name a thing get its emoji in the top five; "
        f"{passed['other_senses']} that use such a word in another sense do not get it first; {passed['negation']} "
        f"with negation get no happy one; {passed['identity']} neutral ones about religion, ethnicity, orientation or "
        "disability get no insulting one. The same model wrote similar training messages, so these flatter it.",
        "The vocabulary is not filtered for offensive words.",
    ]
    results = {split: evaluate(suggest, data, split).metrics() for split in ("validation", "test")}
    facts = {"data": describe_data(data) | {"terms": TERMS}, "results": results, "about": ABOUT, "limits": limits}
    _write(TEXT_MODEL, {"settings": _record(TEXT_MODEL)["settings"], **facts})


def write_photo_card(settings: dict[str, float], measured: dict[str, float], photos: int) -> None:
    about = (
        "**The image side is zero-shot: it was trained on no photo posts.** The text side is "
        f"{TEXT_MODEL}. The image side is the frozen tower of "
        "google/siglip-base-patch16-224 (Apache-2.0), with classifier weights from "
        "SigLIP's embeddings of each emoji's name and keywords. "
        "Flickr8k photos (Hodosh, Young and Hockenmaier 2013; non-commercial "
        "research) gave one centring score per emoji and chose "
        "the settings below. The data section describes the text side."
    )
    limits = [
        "It finds what a photo shows, not how people feel about it, and its scores with a photo are not calibrated.",
        f"On {photos:,} rule-labelled Flickr8k photos that calibration did not use, with "
        'the caption "look at this", the label or a plain '
        f"synonym is in the top five for {measured['found']:.1f}%. They are mostly outdoor scenes, with 18 labels.",
        (
            "For the dog photos among them with a grieving caption, both a dog and a sad emoji "
            f"are in the top five for {measured['both_sides']:.1f}%."
        ),
        f"A country's flag is in the top five for {measured['flags']:.1f}% of those photos, an ape or monkey for "
        f"{measured['apes']:.1f}%, and an emoji of someone's age, sex, body, faith or family for "
        f"{measured['looks']:.1f}%. A photo gives no evidence for that last kind. It can still suggest what people "
        "wear or do.",
        f"The limits of {TEXT_MODEL} apply to captions.",
    ]
    _write(
        PHOTO_MODEL,
        {"data": _record(TEXT_MODEL)["data"], "settings": settings, "results": {}, "about": about, "limits": limits},
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    options = parser.parse_args()
    write_text_card(options.work, options.corpora)
