"""Whether an activation map's hottest cell lies on the object. The boxes are model-labelled, by DETR.

python -m benchmarks.activation PHOTOS --work runs/shipped [--split validation]

Even-numbered photos are for choosing, and odd-numbered ones are the test.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm
from transformers import pipeline

import hf_emoji
from hf_emoji.checkpoints import PHOTO_MODEL
from hf_emoji.emojis import find
from hf_emoji.explain import explain
from hf_emoji.files.photos import open_photo
from hf_emoji.files.reader import PostReader
from recipes.text_model import rows_file

# The photos' labels that DETR has a class for.
CLASSES = {"🐶": "dog", "🚲": "bicycle", "🏍️": "motorcycle", "⛵": "boat", "🚗": "car", "🐦": "bird", "🐴": "horse"}
PER_CLASS, SURE, LARGEST = 40, 0.9, 1 / 3


def small_objects(photos: Path, split: str) -> Iterator[dict[str, Any]]:
    """Photos whose boxes of that class together cover under a third. A box's corners run from 0 to 1."""
    reader, metadata, detect = PostReader(), photos / "metadata.jsonl", pipeline(model="facebook/detr-resnet-50")
    detect.image_processor.size = {"shortest_edge": 448, "longest_edge": 448}  # twice the photos' own size
    rows = list(reader.rows(metadata))[split == "test" :: 2]
    for emoji, name in tqdm(CLASSES.items(), "Boxes"):
        for row in [row for row in rows if find(reader.text(row))[-1] == emoji][:PER_CLASS]:
            photo = open_photo(path := reader.image(row, metadata))
            found = [list(each["box"].values()) for each in detect(photo, threshold=SURE) if each["label"] == name]
            boxes = np.reshape(found, (-1, 2, 2)) / photo.size
            if 0 < np.diff(boxes, axis=1).prod(2).sum() < LARGEST:
                yield {"text": emoji, "photo": str(path), "boxes": boxes.tolist()}


def is_on_object(activation: Any, boxes: list[Any]) -> bool:
    cell = (np.array(np.unravel_index(activation.argmax(), activation.shape)) + 0.5) / activation.shape
    return any((low <= cell[::-1]).all() and (cell[::-1] <= high).all() for low, high in np.array(boxes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    options = parser.parse_args()
    boxes = rows_file(options.work / f"boxes-{options.split}.jsonl", small_objects(options.photos, options.split))
    model, rows = hf_emoji.load(PHOTO_MODEL), map(json.loads, boxes.read_text().splitlines())
    hits = [is_on_object(explain(model, "", row["photo"], row["text"]).activation, row["boxes"]) for row in rows]
    print(f"The hottest cell is on the object in {np.mean(hits):.1%} of {len(hits)} photos")


if __name__ == "__main__":
    main()
