"""A fresh head on our encoder, trained by the stock Trainer, beside TF-IDF logistic regression.

python -m benchmarks.transfer TWEETEVAL/emotion

Each system's setting is chosen on validation. Neither sees the tweets' emojis.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from datasets import Dataset
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments, set_seed

import hf_emoji
from dataset_scripts import tweeteval
from hf_emoji.emojis import remove

from .accuracy import first_choice_f1

type Splits = dict[str, dict[str, list[Any]]]


def fresh_head(splits: Splits, rate: float) -> dict[str, np.ndarray]:
    """The predictions come from the model as saved and loaded again."""
    set_seed(0)
    path, classes = hf_emoji.checkpoint(), len(set(splits["train"]["label"]))
    tokenizer = AutoTokenizer.from_pretrained(path)
    model = AutoModelForSequenceClassification.from_pretrained(path, num_labels=classes, ignore_mismatched_sizes=True)
    data = {
        name: Dataset.from_dict({**tokenizer(rows["text"]), "label": rows["label"]}) for name, rows in splits.items()
    }
    with TemporaryDirectory() as folder:
        arguments = TrainingArguments(folder, learning_rate=rate, per_device_train_batch_size=32, disable_tqdm=True)
        trainer = Trainer(model, arguments, train_dataset=data["train"], processing_class=tokenizer)
        trainer.train()
        trainer.save_model(folder)
        again = Trainer(
            AutoModelForSequenceClassification.from_pretrained(folder), arguments, processing_class=tokenizer
        )
        return {name: again.predict(data[name]).predictions.argmax(1) for name in ("validation", "test")}


def tf_idf(splits: Splits, strength: float) -> dict[str, np.ndarray]:
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )
    model = make_pipeline(features, LogisticRegression(alpha=1 / strength, class_weight="balanced", max_iter=1000))
    model.fit(splits["train"]["text"], splits["train"]["label"])
    return {name: model.predict(splits[name]["text"]) for name in ("validation", "test")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder, splits = parser.parse_args().folder, {}
    for split, name in tweeteval.FILES.items():
        texts, labels = zip(*tweeteval.labelled(folder, name), strict=True)
        splits[split] = {"text": list(map(remove, texts)), "label": list(labels)}
    for system, settings in ((fresh_head, (3e-4, 1e-3, 3e-3)), (tf_idf, (0.3, 1, 3, 10, 30))):
        trials = [
            {name: first_choice_f1(splits[name]["label"], found) for name, found in system(splits, setting).items()}
            | {"setting": setting}
            for setting in settings
        ]
        print(system.__name__, "macro-F1:", max(trials, key=lambda trial: trial["validation"]))


if __name__ == "__main__":
    main()
