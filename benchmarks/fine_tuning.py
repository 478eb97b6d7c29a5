"""What `train --from` gains on a user's posts with default settings, and what it keeps.

python -m benchmarks.fine_tuning CORPORA --work runs/fine-tuning [--split validation]

The posts are 5,000 from Instagram, which the shipped model has never seen.
"""

import argparse
from pathlib import Path
from random import Random

import hf_emoji
from hf_emoji.checkpoints import TEXT_MODEL
from hf_emoji.data.stored import StoredData
from hf_emoji.evaluation.evaluator import evaluate
from hf_emoji.files.reader import PostReader
from recipes import text_model

from . import behaviour, real_typing

POSTS = 5000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--model", default=TEXT_MODEL)
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    options = parser.parse_args()
    work, source = options.work, options.corpora / "posts" / f"{text_model.HELD_OUT_SOURCE}.jsonl.gz"
    posts = text_model.rows_file(work / "posts.jsonl", Random(0).sample(list(PostReader().rows(source)), POSTS))
    text_model.hf_emoji("build", posts, "--out", work / "data")
    text_model.hf_emoji("train", "--data", work / "data", "--from", options.model, "--out", work / "model")
    data = StoredData(work / "data")
    for name, model in (("before", hf_emoji.load(options.model)), ("after", hf_emoji.load(work / "model"))):
        count, failures = behaviour.measure(model, options.split)["named"]
        tact = {
            check: round(each["percent"], 1)
            for check, each in real_typing.tact(model, options.corpora, options.split).items()
        }
        accuracy = evaluate(model, data, options.split).among_all_emojis()["acc@5"]
        held_out = data.report["splits"][options.split]
        print(f"{name}: acc@5 {accuracy:.1f} on {held_out} posts; naming {1 - len(failures) / count:.1%}; tact {tact}")


if __name__ == "__main__":
    main()
