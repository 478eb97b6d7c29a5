"""Time every interface beside its peers, in one run. Use an idle machine.

python -m benchmarks.speed --data runs/shipped/posts-300 --work runs/speed [PART ...]
"""

import argparse
import contextlib
import csv
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
import torch

import hf_emoji
from hf_emoji.checkpoints import PHOTO_MODEL, TEXT_MODELS
from hf_emoji.data.stored import StoredData
from hf_emoji.evaluation.evaluator import evaluate
from hf_emoji.explain import explain
from hf_emoji.explain.pictures import EXAMPLES
from hf_emoji.loading import load_pipeline

from . import speed_peers
from .training_speed import compare_training

PROGRAM = (sys.executable, "-m", "hf_emoji")
POSTS, SINGLES, ROUNDS = 10_000, 300, 3


def processor() -> str:
    return f"{torch.cpu.get_capabilities()['cpu_name']} with {torch.backends.cpu.get_cpu_capability()}"


def seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command(arguments: list[str], folder: str) -> dict[str, float]:
    """Wall time, and the peak memory of the process with its workers."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.25)
    if process.returncode:
        raise RuntimeError(f"{arguments} failed")
    return {"seconds": time.perf_counter() - started, "peak_mb": peak / 1e6}


def _posts(data: StoredData) -> list[str]:
    return data.all_posts("test")["text"][: POSTS + SINGLES].to_pylist()


def _timed(systems: dict[str, tuple[Callable[[Any], Any], Sequence[Any], Sequence[Any]]]) -> dict[str, Any]:
    """From each system's call, its batch and its single posts. They take turns, so a slow minute falls on all."""
    rates: dict[str, list[float]] = defaultdict(list)
    latencies: dict[str, list[float]] = defaultdict(list)
    for call, many, _ in systems.values():
        call(many[:32])
    for turn in range(ROUNDS):
        for name, (call, many, singles) in systems.items():
            rates[name].append(len(many) / seconds(partial(call, many)))
            latencies[name] += [1000 * seconds(partial(call, post)) for post in singles[turn::ROUNDS]]
    return {
        name: {
            "posts_per_second": np.median(rates[name]),
            "median_ms": np.median(latencies[name]),
            "p99_ms": np.percentile(latencies[name], 99),
        }
        for name in systems
    }


def predicting(options: argparse.Namespace) -> dict[str, Any]:
    """Tokenizing and ranking included. All get the same single posts, and the slow ones a shorter batch."""
    posts, pipeline = _posts(options.data), load_pipeline(hf_emoji.checkpoint(), "cpu")
    default = hf_emoji.load()

    def explained(given: Any) -> Any:
        return [explain(default, text) for text in speed_peers.listed(given)]

    calls: dict[str, tuple[Any, int]] = {
        "RoBERTa-base": (speed_peers.transformer("FacebookAI/roberta-base", 20), 256),  # as in tweetnlp
        "multilingual BERT-base": (speed_peers.transformer("google-bert/bert-base-multilingual-cased", 80), 256),
        "DeepMoji-sized network": (speed_peers.deepmoji_sized(pipeline.tokenizer), 1000),
        "official fastText": (speed_peers.official_fasttext(options.data, len(default.labels.emojis)), POSTS),
        **{name: (hf_emoji.load(name), POSTS) for name in TEXT_MODELS},
        "exact": (hf_emoji.load(exact=True), POSTS),
        "pipeline": (pipeline, 4000),
        "bare model, unsorted batches": (speed_peers.bare(pipeline), 1000),
        "embed": (default.embed, POSTS),
        "explain": (explained, 200),
    }
    systems = {name: (call, posts[:many], posts[POSTS:]) for name, (call, many) in calls.items()}
    photos = [{"text": text, "image": EXAMPLES / "cat.jpg"} for text in posts[:16]]
    for_photos = {"photos": hf_emoji.load(PHOTO_MODEL), "photos, exact": hf_emoji.load(PHOTO_MODEL, exact=True)}
    results = _timed(systems | {name: (model, photos, photos) for name, model in for_photos.items()})
    results["evaluate"] = {
        "posts_per_second": options.data.report["splits"]["test"] / seconds(lambda: evaluate(default, options.data))
    }
    return results


def lengths(options: argparse.Namespace) -> dict[str, Any]:
    """Chat messages, and posts of about 300 words that are each twenty real ones joined."""
    posts, everyday = _posts(options.data), StoredData(options.data.folder.with_name("everyday")).all_posts("train")
    chat = [text for text in everyday["text"].to_pylist() if len(text.split()) <= 8]
    kinds = {"short": chat, "long": [" ".join(posts[at : at + 20]) for at in range(0, POSTS, 20)]}
    models = {name: hf_emoji.load(name) for name in TEXT_MODELS}
    return _timed(
        {f"{name}, {kind}": (models[name], texts, texts[:SINGLES]) for name in models for kind, texts in kinds.items()}
    )


def agreeing(options: argparse.Namespace) -> dict[str, Any]:
    """onnxruntime beside PyTorch on the same real posts, and each post alone beside its place in a batch."""
    posts, default = _posts(options.data)[:POSTS], hf_emoji.load()
    pipeline, exact = load_pipeline(hf_emoji.checkpoint(), "cpu")(posts), hf_emoji.load(exact=True)

    def compared(ones: list[Any], twos: list[Any]) -> dict[str, float]:
        pairs = [(one, two) for one, two in zip(ones, twos, strict=True) if one and two]
        return {
            "differently_silent": sum(bool(one) != bool(two) for one, two in zip(ones, twos, strict=True)),
            "same_first": np.mean([one[0]["emoji"] == two[0]["emoji"] for one, two in pairs]),
            "same_five": np.mean(
                [[each["emoji"] for each in one] == [each["emoji"] for each in two] for one, two in pairs]
            ),
            "median_gap_in_millionths": 1e6
            * np.median(gaps := [abs(one[0]["score"] - two[0]["score"]) for one, two in pairs]),
            "largest_gap_in_millionths": 1e6 * max(gaps),
        }

    return {
        "exact and PyTorch": compared(exact(posts), pipeline),
        "default and PyTorch": compared(together := default(posts), pipeline),
        "alone and in a batch": compared(list(map(default, posts)), together),
        "default": evaluate(default, options.data).metrics()["emoji"],
        "exact": evaluate(exact, options.data).metrics()["emoji"],
    }


def starting(options: argparse.Namespace) -> dict[str, Any]:
    commands = {
        "from transformers import pipeline": (sys.executable, "-c", "from transformers import pipeline"),
        "--help": (*PROGRAM, "--help"),
        "predict": (*PROGRAM, "predict", "pizza night"),
    }
    run = partial(subprocess.run, check=True, capture_output=True)
    rounds = [[seconds(partial(run, arguments)) for arguments in commands.values()] for _ in range(3)]
    return {name: {"seconds": each} for name, each in zip(commands, np.median(rounds, axis=0), strict=True)}


def _variations(data: StoredData, path: Path, count: int) -> None:
    """Real posts again and again, each round with another first word so that they are no duplicates."""
    posts = data.all_posts("train")[: min(count, 1_000_000)]
    pairs = list(zip(posts["text"].to_pylist(), map("".join, posts["emojis"].to_pylist()), strict=True))
    openings = map("".join, product("bcdfg", "aeiou", "klmnp"))
    with path.open("w", encoding="utf-8") as file:
        rows = ({"text": f"{opening} {text} {emojis}"} for opening in openings for text, emojis in pairs)
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in islice(rows, count))


def _at_sizes(options: argparse.Namespace, sizes: Sequence[int], arguments: str) -> dict[str, Any]:
    results = {}
    for size in sizes:
        with TemporaryDirectory(dir=options.work) as folder:
            _variations(options.data, Path(folder) / "posts.jsonl", size)
            results[f"{size:,}"] = command([*PROGRAM, *arguments.split()], folder)
    return results


def scoring(options: argparse.Namespace) -> dict[str, Any]:
    """A million rows from CSV to CSV, start-up included, beside the same texts as a list in memory."""
    texts, suggest = options.data.all_posts("train")["text"][:1_000_000].to_pylist(), hf_emoji.load()
    with TemporaryDirectory(dir=options.work) as folder:
        with (Path(folder) / "posts.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
        from_file = command([*PROGRAM, "predict", "--input", "posts.csv", "--output", "scored.csv"], folder)
    return {"file": from_file | {"rows": len(texts)}, "list": {"seconds": seconds(partial(suggest, texts))}}


def embedding(options: argparse.Namespace) -> dict[str, Any]:
    return _at_sizes(options, (1000, 30_000, 300_000), "embed --input posts.jsonl --output vectors.parquet")


def building(options: argparse.Namespace) -> dict[str, Any]:
    return _at_sizes(options, (10_000, 1_000_000, 10_000_000), "build posts.jsonl --out data")


def training(options: argparse.Namespace) -> dict[str, Any]:
    return compare_training(options.data)


PARTS = {
    part.__name__: part for part in (predicting, lengths, agreeing, starting, training, scoring, embedding, building)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--data", type=StoredData, required=True)
    parser.add_argument("--work", type=Path, required=True)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    print(machine := f"{os.cpu_count()} cores of {processor()}")
    for name in options.parts:
        results = {
            system: {key: round(float(value), 3) for key, value in figures.items()}
            for system, figures in PARTS[name](options).items()
        }
        print(*(f"{name}: {system}: {figures}" for system, figures in results.items()), sep="\n", flush=True)
        (options.work / f"{name}.json").write_text(json.dumps({"machine": machine} | results, indent=1) + "\n")


if __name__ == "__main__":
    main()
