"""Measure the shipped text model, and write its record and its card in model_cards/.

python -m recipes.cards runs/shipped/posts-300
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

import hf_emoji
from benchmarks.behaviour import measure
from hf_emoji.cards import RECORD_FILE, describe_data, model_card
from hf_emoji.checkpoints import FOLDER, PHOTO_MODEL, TEXT_MODEL
from hf_emoji.data.stored import StoredData
from hf_emoji.emojis import find
from hf_emoji.evaluation.evaluator import evaluate

CARDS = Path(__file__).parents[1] / "model_cards"
METADATA = {"language": "en", "license": "apache-2.0"}
TERMS = (
    "Public English posts from Twitter, Reddit and Instagram (2009 to 2023), "
    "collected by the Kaggle user ericwang1011, "
    "R. Preston, probably A. S. Sakib, yiruigao98, kblackerby, gvsi, and Dreyer, Guenther and Greif. "
    "No licence clearly covers redistributing them, so none is included here."
)


def _record(name: str) -> dict[str, Any]:
    return json.loads((FOLDER / name / RECORD_FILE).read_text("utf-8"))


def _write(name: str, record: dict[str, Any]) -> None:
    (FOLDER / name / RECORD_FILE).write_text(
        json.dumps(record | {"shipped": True, "metadata": METADATA}, ensure_ascii=False, indent=1), "utf-8"
    )
    (CARDS / f"{name}.md").write_text(model_card(Path(hf_emoji.checkpoint(name)), name, _record(name)), "utf-8")


def write_text_card(data: StoredData) -> None:
    suggest = hf_emoji.load()
    passed = {
        check: f"{count - len(failures)} of {count}" for check, (count, failures) in measure(suggest, "test").items()
    }
    natural = [post["text"] for post in data.all_posts("test").to_pylist() if post["source"] == "reddit_2011_2013"]
    skewed = np.mean([any(each["emoji"] in find("🫠🐣🐰🥚") for each in found) for found in suggest(natural)])
    about = (
        "It was distilled from RoBERTa-base, fine-tuned on every training-side post except Instagram's, and then "
        "trained on those posts' own labels. Model-written sentences, some built around Unicode's names and keywords, "
        "teach it rare emojis, negation and tact."
    )
    limits = [
        "English only. Three quarters of the posts were collected by searching for "
        "emojis, and the frequencies that it expects come "
        "mostly from celebrities' accounts. So it leans warm: ❤️ can reach the top five even for "
        "an insult. Under these natural frequencies, "
        "acc@1, acc@5 and macro-F1 on a balanced split are lower than they would be for a model trained on that split.",
        (
            "Easter and 🫠 are overrepresented in the posts. They reach the top five for "
            f"{skewed:.1%} of {len(natural):,} held-out Reddit comments."
        ),
        "On model-written check messages, kept apart from the training sentences but by "
        f"the same writer: {passed['named']} that name a thing "
        f"get its emoji in the top five; {passed['other_senses']} that use such a "
        "word in another sense do not get it first; "
        f"{passed['bad_news']} with bad news get no laughing or party emoji; "
        f"{passed['negation']} with negation get no happy one; "
        f"{passed['identity']} neutral ones about religion, ethnicity, orientation or disability get no insulting one. "
        "Bad news in medical terms, and stretched or misspelled words, are the weak spots.",
        "A word is in the vocabulary only if five authors used it, or Unicode or the "
        "written sentences do. Where a source names no "
        "authors, each post counts as one. The vocabulary is not filtered for offensive words.",
    ]
    results = {split: evaluate(suggest, data, split).metrics() for split in ("validation", "test")}
    _write(
        TEXT_MODEL,
        _record(TEXT_MODEL)
        | {"data": describe_data(data) | {"terms": TERMS}, "results": results, "about": about, "limits": limits},
    )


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
        f"An ape or monkey emoji is in the top five for {measured['apes']:.1f}% of those "
        "photos. No other bias was measured: it may offer "
        "flags or emojis of people by how someone looks.",
        f"The limits of {TEXT_MODEL} apply to captions.",
    ]
    _write(
        PHOTO_MODEL,
        {"data": _record(TEXT_MODEL)["data"], "settings": settings, "results": {}, "about": about, "limits": limits},
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=StoredData)
    write_text_card(parser.parse_args().data)
