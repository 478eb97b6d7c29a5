"""Make the image pieces of emoji-fusion-en, and choose its three settings.

python -m recipes.photo_model PHOTOS --work runs/shipped

Even-numbered photos give the means and choose the settings; odd-numbered ones are only measured.
"""

import argparse
import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from safetensors.torch import load_file, save_file
from tqdm import tqdm
from transformers import AutoTokenizer, SiglipTextModel, ViTImageProcessor

import hf_emoji
from hf_emoji.checkpoints.assembly import PIECES, RECORD, zero_shot_fusion
from hf_emoji.checkpoints.siglip import BACKBONE, PREPROCESSING, REPOSITORY, tower_weights
from hf_emoji.emojis import find, fold, table
from hf_emoji.files.photos import open_photo
from hf_emoji.files.reading import PostReader
from hf_emoji.loading import load_pipeline

# Plain synonyms of the photos' rule-made labels, fixed before anything was measured.
SYNONYMS = "🐶🐕 ❄️🌨️☃️⛄ 🚲🚴🚵 🏖️⛱️ 🏍️🛵 ⛵🚤🛶🚣🛥️ ⛰️🏔️🗻 🚗🚙🏎️🚘 🎶🎵🎼 🐴🐎🏇"
GRIEF = find("😢😭💔😔😞🥺🙏🕊️😥🥲☹️")
APES = find("🐒🐵🦍🦧")
EMPTY_CAPTION = "look at this"
GRIEVING_CAPTIONS = ("we had to say goodbye today, I miss him so much", "rest in peace, my heart is broken")


def cached(path: Path, compute: Any) -> torch.Tensor:
    if not path.exists():
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
            save_file({"vectors": torch.nn.functional.normalize(compute().float(), dim=-1)}, path)
    return load_file(path)["vectors"]


def emoji_directions(emojis: list[str]) -> torch.Tensor:
    tokenizer, tower = AutoTokenizer.from_pretrained(REPOSITORY), SiglipTextModel.from_pretrained(REPOSITORY)
    known = [table()[emoji] for emoji in emojis]
    names = [each.name.replace("flag: ", "the flag of ") for each in known]
    prompts = [f"a photo of {name}." for name in names] + [f"{name}: {', '.join(each.keywords)}" for name, each in zip(names, known, strict=True)]
    ids = tokenizer(prompts, padding="max_length", truncation=True, return_tensors="pt")["input_ids"]
    vectors = torch.cat([tower(batch).pooler_output for batch in tqdm(ids.split(32), "Names")]).float()
    return torch.nn.functional.normalize(vectors, dim=1).view(2, len(emojis), -1).mean(0)


def photo_vectors(paths: list[Any]) -> torch.Tensor:
    tower, processor = timm.create_model(BACKBONE, num_classes=0).eval(), ViTImageProcessor(**PREPROCESSING)
    tower.load_state_dict(tower_weights())
    batches = [paths[start : start + 16] for start in range(0, len(paths), 16)]
    return torch.cat([tower(processor(list(map(open_photo, batch)), return_tensors="pt")["pixel_values"]) for batch in tqdm(batches, "Photos")])


@torch.no_grad()
def measure(model: Any, text: Any, vectors: torch.Tensor, labels: list[str]) -> dict[str, float]:
    def top_five(caption: str) -> list[set[str]]:
        embedding = torch.cat([torch.from_numpy(text.embed(caption)).expand(len(vectors), -1), vectors], dim=1)
        return [{text.labels.emojis[label] for label in row} for row in model(embedding=embedding).logits.topk(5).indices.tolist()]

    def fitting(label: str) -> set[Any]:
        return {label, *next((find(group) for group in SYNONYMS.split() if label in find(group)), [])}

    plain = top_five(EMPTY_CAPTION)
    dogs = [found for caption in GRIEVING_CAPTIONS for found, label in zip(top_five(caption), labels, strict=True) if label == "🐶"]
    return {
        "found": 100 * float(np.mean([bool(found & fitting(label)) for found, label in zip(plain, labels, strict=True)])),
        "both_sides": 100 * float(np.mean([bool(found & fitting("🐶")) and bool(found & set(GRIEF)) for found in dogs])),
        "apes": 100 * float(np.mean([bool(found & set(APES)) for found in plain])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    options = parser.parse_args()
    reader, metadata = PostReader(), options.photos / "metadata.jsonl"
    rows = list(reader.rows(metadata))
    labels = [str(find(reader.text(row))[-1]) for row in rows]
    # Every emoji gets a row, so the photo model follows the text model's labels when they grow.
    emojis = [emoji for emoji in table() if fold(emoji) == emoji]
    directions = cached(options.work / "names.safetensors", lambda: emoji_directions(emojis))
    vectors = cached(options.work / "photos.safetensors", lambda: photo_vectors([reader.image(row, metadata) for row in rows]))

    # Each kind of photo counts once, or the many dogs would be held against 🐶.
    centre = torch.stack([vectors[::2][torch.tensor([each == label for each in labels[::2]])].mean(0) for label in sorted(set(labels))]).mean(0)
    save_file({"directions": directions.half(), "means": directions @ centre}, PIECES, {"emojis": " ".join(emojis)})
    PIECES.chmod(0o644)

    text, trials = load_pipeline(hf_emoji.checkpoint()), []
    for scale, prior_weight in itertools.product((80.0, 120.0), (0.4, 0.8)):
        model = zero_shot_fusion(text.model, PIECES, scale, prior_weight, 0.0)
        for share in (0.0, 0.5, 0.8):
            model.config.side_share = share
            settings = {"scale": scale, "prior_weight": prior_weight, "side_share": share}
            trials.append((settings, measure(model, text, vectors[::2], labels[::2])))
            print(*trials[-1], flush=True)
    settings = max(trials, key=lambda trial: trial[1]["found"] + trial[1]["both_sides"])[0]
    measured = measure(zero_shot_fusion(text.model, PIECES, **settings), text, vectors[1::2], labels[1::2])
    print("Held out:", settings, measured)
    RECORD.write_text(json.dumps({"settings": settings, "measured": measured | {"photos": len(labels[1::2])}}, indent=1))


if __name__ == "__main__":
    main()
