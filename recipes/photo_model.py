"""Make the image pieces of emoji-fusion-en, and choose its three settings.

python -m recipes.photo_model PHOTOS --work runs/shipped

Even-numbered photos give the means and choose the settings; odd-numbered ones are only measured. The pieces do not
depend on the text model, so they are made only if their file is missing.
"""

import argparse
import itertools
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import normalize
from tqdm import tqdm
from transformers import AutoTokenizer, SiglipTextModel, ViTImageProcessor

import hf_emoji
from hf_emoji.checkpoints import PHOTO_MODEL, TEXT_MODEL
from hf_emoji.emojis import find, fold, is_flag, table
from hf_emoji.files.photos import open_photo
from hf_emoji.files.reader import PostReader
from hf_emoji.loading import load_pipeline
from hf_emoji.photo_model.assembly import APES, PIECES, image_head, is_about_looks, zero_shot_fusion
from hf_emoji.photo_model.siglip import BACKBONE, PREPROCESSING, REPOSITORY, tower_weights
from hf_emoji.pipeline import mixed_precision

from .cards import record_of, write_card

# Plain synonyms of the photos' rule-made labels, fixed before anything was measured.
SYNONYMS = "🐶🐕 ❄️🌨️☃️⛄ 🚲🚴🚵 🏖️⛱️ 🏍️🛵 ⛵🚤🛶🚣🛥️ ⛰️🏔️🗻 🚗🚙🏎️🚘 🎶🎵🎼 🐴🐎🏇"
GRIEF = find("😢😭💔😔😞🥺🙏🕊️😥🥲☹️")
EMPTY_CAPTION = "look at this"
GRIEVING_CAPTIONS = ("we had to say goodbye today, I miss him so much", "rest in peace, my heart is broken")


def cached(path: Path, compute: Any) -> torch.Tensor:
    if not path.exists():
        with torch.inference_mode():
            save_file({"vectors": normalize(compute(), dim=-1)}, path)
    return load_file(path)["vectors"]


def text_vectors(prompts: list[str]) -> torch.Tensor:
    tokenizer, tower = AutoTokenizer.from_pretrained(REPOSITORY), SiglipTextModel.from_pretrained(REPOSITORY)
    ids = tokenizer(prompts, padding="max_length", truncation=True, return_tensors="pt")["input_ids"]
    return normalize(torch.cat([tower(batch).pooler_output for batch in tqdm(ids.split(32), "Prompts")]).float(), dim=1)


def emoji_directions(emojis: list[str], work: Path) -> torch.Tensor:
    """The name finds the thing itself, and the keywords its scene: "snow" for the snowflake."""
    known = [table()[emoji] for emoji in emojis]
    names = [each.name.replace("flag: ", "the flag of ") for each in known]
    prompts = [f"a photo of {name}." for name in names] + [
        f"{name}: {', '.join(each.keywords)}" for name, each in zip(names, known, strict=True)
    ]
    by_name = cached(work / "names.safetensors", lambda: text_vectors(prompts).view(2, len(emojis), -1).mean(0))
    keywords = sorted({keyword for each in known if each.category != "Flags" for keyword in each.keywords})
    vectors = dict(
        zip(
            keywords,
            cached(work / "keywords.safetensors", lambda: text_vectors([f"a photo of {word}." for word in keywords])),
            strict=True,
        )
    )
    by_keywords = [
        name if each.category == "Flags" else torch.stack([vectors[word] for word in each.keywords]).mean(0)
        for each, name in zip(known, by_name, strict=True)
    ]
    return normalize(by_name + 0.75 * normalize(torch.stack(by_keywords), dim=1), dim=1)


def photo_vectors(paths: list[Any]) -> torch.Tensor:
    tower, processor = timm.create_model(BACKBONE, num_classes=0).eval(), ViTImageProcessor(**PREPROCESSING)
    tower.load_state_dict(tower_weights())
    batches = [paths[start : start + 16] for start in range(0, len(paths), 16)]
    pixels = (processor(list(map(open_photo, batch)), return_tensors="pt")["pixel_values"] for batch in batches)
    with mixed_precision(torch.device("cpu")):
        return torch.cat([tower(each).float() for each in tqdm(pixels, "Photos", len(batches))])


def write_pieces(vectors: torch.Tensor, labels: list[str], work: Path) -> None:
    # Every emoji gets a row, so the photo model follows the text model's labels when they grow.
    emojis = [emoji for emoji in table() if fold(emoji) == emoji]
    directions = emoji_directions(emojis, work)
    # The median over kinds of photo, or the many dogs would be held against 🐶; and half of it, as these are all
    # outdoor scenes.
    kinds = torch.stack([vectors[[each == label for each in labels]].mean(0) for label in sorted(set(labels))])
    usual = (kinds @ directions.T).median(0).values / 2
    save_file({"directions": directions.half(), "usual": usual}, PIECES, {"emojis": " ".join(emojis)})
    PIECES.chmod(0o644)


def fitting(label: str) -> set[Any]:
    return {label, *next((find(group) for group in SYNONYMS.split() if label in find(group)), [])}


@torch.no_grad()
def measure(model: Any, text: Any, vectors: torch.Tensor, labels: list[str]) -> dict[str, float]:
    def top_five(caption: str) -> list[set[str]]:
        embedding = torch.cat([torch.from_numpy(text.embed(caption)).expand(len(vectors), -1), vectors], dim=1)
        return [
            {text.labels.emojis[label] for label in row}
            for row in model(embedding=embedding).logits.topk(5).indices.tolist()
        ]

    plain = top_five(EMPTY_CAPTION)
    dogs = [
        found
        for caption in GRIEVING_CAPTIONS
        for found, label in zip(top_five(caption), labels, strict=True)
        if label == "🐶"
    ]
    return {
        "found": 100
        * float(np.mean([bool(found & fitting(label)) for found, label in zip(plain, labels, strict=True)])),
        "both_sides": 100
        * float(np.mean([bool(found & fitting("🐶")) and bool(found & set(GRIEF)) for found in dogs])),
        "apes": 100 * float(np.mean([bool(found & set(APES)) for found in plain])),
        "flags": 100 * float(np.mean([any(map(is_flag, found)) for found in plain])),
        "looks": 100 * float(np.mean([any(map(is_about_looks, found)) for found in plain])),
    }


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
    results = {
        "acc@5": measured["found"],
        **{f"share with {kind}": measured[kind] for kind in ("flags", "apes", "looks")},
    }
    write_card(
        PHOTO_MODEL,
        {
            "data": record_of(TEXT_MODEL)["data"],
            "settings": settings,
            "results": {},
            "other_results": {"Rule-labelled Flickr8k photos": results},
            "about": about,
            "limits": limits,
        },
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--limit", type=int, help="use only the first so many photos")
    options = parser.parse_args()
    reader, metadata = PostReader(), options.photos / "metadata.jsonl"
    rows = list(reader.rows(metadata))[: options.limit]
    labels = [str(find(reader.text(row))[-1]) for row in rows]
    vectors = cached(
        options.work / "photos.safetensors", lambda: photo_vectors([reader.image(row, metadata) for row in rows])
    )
    if not PIECES.exists():
        write_pieces(vectors[::2], labels[::2], options.work)

    text, trials = load_pipeline(hf_emoji.checkpoint(), "cpu"), []
    model = zero_shot_fusion(text.model, PIECES, 1, 1, 1)

    def tried(settings: dict[str, float], half: slice) -> dict[str, float]:
        model.image_side.heads["emoji"].load_state_dict(
            image_head(PIECES, text.model.config, settings["scale"], settings["prior_weight"])
        )
        model.add_up_sides(settings["caption_weight"])
        return measure(model, text, vectors[half], labels[half])

    for values in itertools.product((130, 150, 170), (0.4, 0.6, 0.8), (1.0, 1.2, 1.4)):
        settings = dict(zip(("scale", "prior_weight", "caption_weight"), values, strict=True))
        trials.append((settings, tried(settings, slice(0, None, 2))))
        print(*trials[-1], flush=True)
    # Finding the photo's emoji matters on every post, a caption that contradicts it on few.
    settings = max(trials, key=lambda trial: trial[1]["found"] + trial[1]["both_sides"] / 4)[0]
    measured = tried(settings, slice(1, None, 2))
    print("Held out:", settings, measured)
    write_photo_card(settings, measured, len(labels[1::2]))


if __name__ == "__main__":
    main()
