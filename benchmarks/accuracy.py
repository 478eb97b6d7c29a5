"""The shipped text model beside its peers, on the same splits.

python -m benchmarks.accuracy --data runs/shipped/posts-300 --corpora DATA_FOLDER --work runs/accuracy [PART ...]

DATA_FOLDER holds tweeteval/ and EmoSim508.json. Each part's result is kept in the work folder.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc
import torch
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler
from transformers import AutoModel, AutoTokenizer

import hf_emoji
from dataset_scripts import tweeteval
from hf_emoji.checkpoints import TEXT_MODEL
from hf_emoji.data.stored import StoredData
from hf_emoji.emojis import fold, remove
from hf_emoji.evaluation.evaluator import evaluate
from hf_emoji.evaluation.scores import rank_of
from hf_emoji.export.vectors import EmojiVectors
from hf_emoji.training.run import train
from hf_emoji.training.settings import TrainingSettings
from hf_emoji.training.slips import with_slips
from recipes.text_model import HELD_OUT_SOURCE

from .behaviour import check_rows
from .calibration import calibration_error
from .fasttext_peer import OfficialFastText, resampled_posts, tuned_on

ACCOUNT_SAMPLED = ("celebrity_timelines", HELD_OUT_SOURCE)
BALANCES = (0.0, 0.25, 0.5, 0.75, 1.0)
OUR_TRAININGS: dict[str, dict[str, Any]] = {
    "fasttext": {"arch": "fasttext"},
    "fasttext-all-posts": {"arch": "fasttext", "all_posts": True},
    "bilstm": {},
}


def first_choice_f1(truth: Any, predicted: Any) -> float:
    return 100 * f1_score(truth, predicted, average="macro")


def _single_emoji_posts(
    data: StoredData, splits: tuple[str, ...], sources: tuple[str, ...] | None
) -> tuple[list[str], list[str]]:
    tables = [data.all_posts(split) for split in splits]
    tables = [table.filter(pc.field("source").isin(sources)) if sources else table for table in tables]
    posts = [post for table in tables for post in table.to_pylist() if len(post["emojis"]) == 1]
    return [post["text"] for post in posts], [post["emojis"][0] for post in posts]


def _default_suggestions(model: Any, texts: list[str], truth: list[str]) -> dict[str, float]:
    pairs = [(found, emoji) for found, emoji in zip(model(texts), truth, strict=True) if found]
    confidence, right = np.array([[found[0]["score"], found[0]["emoji"] == emoji] for found, emoji in pairs]).T
    hits = sum(emoji in [each["emoji"] for each in found] for found, emoji in pairs)
    return {
        "posts": len(texts),
        "acc@5": 100 * hits / len(texts),
        "calibration_error": calibration_error(confidence, right),
    }


def _our_training(data: StoredData, out: Path, **settings: Any) -> tuple[Any, float]:
    if not out.exists():
        train(data.folder, out, TrainingSettings(**settings))
    return hf_emoji.load(out), json.loads((out / "training.json").read_text())["history"][-1]["train_runtime"]


def three_hundred(options: argparse.Namespace) -> dict[str, Any]:
    """Everyone on the balanced split, and the shipped model."""
    data = options.data
    peer, settings = tuned_on(data, "per_label_acc@5")
    results = {"official fastText": peer.scores(data, "test") | {"seconds": peer.seconds, "settings": settings}}
    for name, chosen in OUR_TRAININGS.items():
        model, seconds = _our_training(data, options.work / name, **chosen)
        results[name] = evaluate(model, data).metrics()["emoji"] | {"seconds": seconds}
    return results | {"shipped": evaluate(options.model, data).metrics()}


def natural_use(options: argparse.Namespace) -> dict[str, Any]:
    """Default suggestions on unbalanced posts."""
    groups = {"account-sampled": ACCOUNT_SAMPLED, "all": None}
    return {
        group: _default_suggestions(options.model, *_single_emoji_posts(options.data, ("test",), sources))
        for group, sources in groups.items()
    }


def other_platform(options: argparse.Namespace) -> dict[str, Any]:
    """On the source that neither model saw. fastText gets every other post, and the shipped model's prior."""
    data, labels = options.data, options.model.labels
    known = np.array([labels.emojis.index(emoji) for emoji in data.emojis])
    posts, trials = resampled_posts(data, 3000, HELD_OUT_SOURCE), []
    for epochs in (5, 10):
        peer = OfficialFastText(*posts, len(data.emojis), lr=0.25, epoch=epochs, wordNgrams=1, maxn=5)
        trials.append((peer.scores(data, "validation")["per_label_acc@5"], epochs, peer))
    _, epochs, peer = max(trials, key=lambda trial: trial[0])
    texts, truth = _single_emoji_posts(data, ("train", "validation", "test"), (HELD_OUT_SOURCE,))
    ids = np.array([data.emojis.index(emoji) if emoji in data.emojis else -1 for emoji in truth])
    ranks = rank_of(ids, peer.logits(texts) - np.log(peer.prior) + np.log(labels.prior[known]))
    return {
        "shipped": _default_suggestions(options.model, texts, truth),
        "official fastText": {"acc@5": 100 * float(np.mean((ranks <= 5) & (ids >= 0))), "epochs": epochs},
        "official fastText, 300-emoji test": peer.scores(data, "test"),
        "official fastText, 300-emoji test with slips": peer.scores(data, "test", retyped=with_slips),
    }


def _best_balance(scores: Callable[[str, float], dict[str, float]]) -> dict[str, float]:
    """Macro-F1 as `evaluate` gives it, by default and with the `--balance` that does best on validation."""
    balance = max(BALANCES, key=lambda share: scores("validation", share)["macro_f1"])
    plain, balanced = (scores("test", share)["macro_f1"] for share in (0.0, balance))
    return {"macro_f1": plain, "balance": balance, "balanced macro_f1": balanced}


def _our_macro_f1(model: Any, data: StoredData) -> dict[str, float]:
    return _best_balance(lambda split, share: evaluate(model, data, split, share).metrics()["emoji"])


def _tweeteval(options: argparse.Namespace, keep_leak: bool) -> StoredData:
    folder = options.work / ("tweeteval-leak" if keep_leak else "tweeteval")
    return (
        StoredData(folder)
        if folder.exists()
        else tweeteval.build(folder, options.corpora / "tweeteval" / "emoji", keep_leak)
    )


def tweeteval_emoji(options: argparse.Namespace) -> dict[str, Any]:
    folder = options.corpora / "tweeteval" / "emoji"
    truth, published = (
        np.array(tweeteval.lines(folder / name), int)
        for name in ("test_labels.txt", "roberta_retrained_predictions.txt")
    )
    results: dict[str, Any] = {"published RoBERTa predictions": first_choice_f1(truth, published)}
    for keep_leak in (False, True):
        data = _tweeteval(options, keep_leak)
        model, _ = _our_training(data, options.work / f"{data.name}-tuned", start=TEXT_MODEL, only_data_emojis=True)
        results[data.name] = _our_macro_f1(model, data)
    return results


def tweeteval_fasttext(options: argparse.Namespace) -> dict[str, Any]:
    data = _tweeteval(options, keep_leak=False)
    peer, settings = tuned_on(data, "macro_f1", balance=0.5)
    ours, seconds = _our_training(data, options.work / "tweeteval-fasttext", arch="fasttext")
    return {
        "official": _best_balance(partial(peer.scores, data)) | {"seconds": peer.seconds, "settings": settings},
        "ours": _our_macro_f1(ours, data) | {"seconds": seconds},
    }


def _agreement(model: Any, rated: list[tuple[Any, Any, float]]) -> dict[str, Any]:
    vectors = EmojiVectors(model)
    vector_of = dict(zip(vectors.emojis, vectors.vectors, strict=True))
    pairs = [(vector_of[one] @ vector_of[two], rating) for one, two, rating in rated if {one, two} <= vector_of.keys()]
    return {"pairs": len(pairs), "spearman": float(spearmanr(*zip(*pairs, strict=True))[0])}


def emoji_pairs(options: argparse.Namespace) -> dict[str, Any]:
    """For choosing how to make emoji vectors, since EmoSim508 is for testing only."""
    return _agreement(options.model, [(one, two, float(rating)) for one, two, rating in check_rows("emoji_pairs")])


def emosim(options: argparse.Namespace) -> dict[str, Any]:
    rated = []
    for pair in json.loads((options.corpora / "EmoSim508.json").read_text()):
        one, two = (
            fold(side["unicodelong"].replace("_", "").encode().decode("unicode_escape"))
            for side in pair["emojiPair"].values()
        )
        rated.append((one, two, pair["emojiPairSimilarity"]["Human_Annotator_Agreement"]))
    return _agreement(options.model, rated)


@torch.no_grad()
def _minilm(texts: list[str]) -> np.ndarray:
    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer, model, vectors = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name), []
    for start in range(0, len(texts), 32):
        inputs = tokenizer(texts[start : start + 32], padding=True, truncation=True, return_tensors="pt")
        vectors.append(
            torch.nn.functional.normalize((model(**inputs)[0] * inputs["attention_mask"][..., None]).sum(1), dim=1)
        )
    return torch.cat(vectors).numpy()


def emotion_probe(options: argparse.Namespace) -> dict[str, Any]:
    """Macro-F1 of logistic regression on frozen vectors. Neither model sees the tweets' emojis."""
    splits = [
        list(zip(*tweeteval.labelled(options.corpora / "tweeteval" / "emotion", name), strict=True))
        for name in ("train", "val", "test")
    ]
    results = {}
    for name, embed in (("shipped", options.model.embed), ("MiniLM", _minilm)):
        vectors = [embed(list(map(remove, texts))) for texts, _ in splits]
        training, validation, test = map(StandardScaler().fit(vectors[0]).transform, vectors)
        probes = [
            LogisticRegression(alpha=strength, max_iter=500).fit(training, splits[0][1])
            for strength in (1000, 1000 / 3, 100, 100 / 3, 10)
        ]
        scores = [first_choice_f1(splits[1][1], probe.predict(validation)) for probe in probes]
        results[name] = first_choice_f1(splits[2][1], probes[np.argmax(scores)].predict(test))
    return results


PARTS = {
    part.__name__: part
    for part in (
        three_hundred,
        natural_use,
        other_platform,
        tweeteval_emoji,
        tweeteval_fasttext,
        emoji_pairs,
        emosim,
        emotion_probe,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--data", type=StoredData, required=True)
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--model", type=hf_emoji.load, default=hf_emoji.checkpoint())
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.parts:
        if not (path := options.work / f"{name}.json").exists():
            path.write_text(json.dumps(PARTS[name](options), indent=1))
        print(name, path.read_text(), flush=True)


if __name__ == "__main__":
    main()
