"""Make emoji-fasttext-en from the shipped English model, in the work folder of that model's recipe.

python -m recipes.fasttext_model CORPORA --work runs/shipped
"""

import argparse
from pathlib import Path

from hf_emoji.checkpoints import FASTEST_MODEL, TEXT_MODEL

from .text_model import foreign_files, hf_emoji

SIZES = "--word-size 64 --max-words 23500 --lookup-words 6000 --drop-ngrams"  # which come to 6 MB
TRAINING = "--arch fasttext --all-posts --epochs 2 --dropout 0 --float16"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    options = parser.parse_args()
    work, settings = options.work, f"{SIZES} {TRAINING}".split()
    taught = ("--teacher", TEXT_MODEL, "--unlabelled", work / "lessons.jsonl", "--prior", work / "prior.jsonl")
    given = ("--data", work / "training-posts", *taught, "--foreign", *foreign_files(options.corpora))
    hf_emoji("train", *given, *settings, "--out", work / FASTEST_MODEL)


if __name__ == "__main__":
    main()
