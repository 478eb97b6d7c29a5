"""The photo model's speed and accuracy with 8-bit numbers and without, in one run. Use an idle machine.

python -m benchmarks.photos PHOTOS
"""

import argparse
import time
from collections import Counter, defaultdict
from itertools import batched
from pathlib import Path

from tqdm import tqdm

import hf_emoji
from hf_emoji.checkpoints import PHOTO_MODEL
from hf_emoji.emojis import find
from hf_emoji.files.reader import PostReader
from recipes.photo_model import EMPTY_CAPTION, fitting

PHOTOS, TURN = 300, 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path)
    reader, metadata = PostReader(), parser.parse_args().photos / "metadata.jsonl"
    rows = list(reader.rows(metadata))[1::2][:PHOTOS]  # the recipe calibrates on the even-numbered ones
    models = {"default": hf_emoji.load(PHOTO_MODEL), "exact": hf_emoji.load(PHOTO_MODEL, exact=True)}
    seconds, hits = defaultdict[str, float](float), Counter[str]()
    for turn in tqdm(list(batched(rows, TURN, strict=False)), "Photos"):
        posts = [{"text": EMPTY_CAPTION, "image": reader.image(row, metadata)} for row in turn]
        for name, model in models.items():
            started, results = time.perf_counter(), model(posts)
            seconds[name] += time.perf_counter() - started
            for row, result in zip(turn, results, strict=True):
                hits[name] += any(each["emoji"] in fitting(str(find(reader.text(row))[-1])) for each in result)
    for name in models:
        print(f"{name}: {len(rows) / seconds[name]:.1f} photos a second, acc@5 {100 * hits[name] / len(rows):.1f}")


if __name__ == "__main__":
    main()
