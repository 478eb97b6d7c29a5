"""Carrying out the runs that have no result yet."""

import json
import os
import shutil
import time
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from joblib import Parallel, delayed
from tqdm import tqdm

from ..data.build import build_dataset
from ..data.rules import BuildRules
from ..data.stored import REPORT_FILE, StoredData
from ..errors import UserError
from ..evaluation.evaluator import evaluate
from ..files.atomic import digest_of, new_file
from ..files.reader import PostReader
from ..loading import load
from ..runtime.suggester import Suggester
from ..training.run import train
from ..training.settings import TrainingSettings
from .page import write_page
from .plan import AS_IN_THE_PAPERS, MISTYPED, PHOTO_SYSTEMS, Run, plan
from .results import Results
from .settings import ExperimentSettings
from .subsets import subset

INPUTS_FILE = "inputs.json"


def run_experiments(sources: Sequence[str], out: Path, settings: ExperimentSettings, reader: PostReader) -> Path:
    """Returns the page with the tables and plots."""
    _claim(out, sources, settings, reader)
    rules = BuildRules(emojis=max(settings.emoji_counts), per_emoji=max(*settings.post_counts, settings.table_posts))
    corpora = {"posts": _built(sources, out / "data" / "posts", rules, reader)}
    if settings.photos:
        rules = BuildRules(emojis=max(settings.top), per_emoji=0, min_words=4, one_emoji=True)
        corpora["photos"] = _built([settings.photos], out / "data" / "photos", rules, reader)
    if settings.tweeteval:
        corpora["tweeteval"] = StoredData(settings.tweeteval)

    wanted = {run.name: run for run in plan(settings) if run.part in settings.parts}
    waiting = [run for run in wanted.values() if not result_file(out, run).exists()]
    jobs = (delayed(_carry_out)(run, corpora[run.corpus].folder, out, settings.epochs) for run in waiting)
    for _ in tqdm(
        Parallel(settings.workers, return_as="generator_unordered", batch_size=1)(jobs), "Experiments", len(waiting)
    ):
        pass
    finished = [
        (run, json.loads(path.read_text("utf-8"))) for run in plan(settings) if (path := result_file(out, run)).exists()
    ]
    return write_page(out, Results(finished), corpora["posts"])


def result_file(out: Path, run: Run) -> Path:
    return out / "results" / f"{run.name}.json"


def _claim(out: Path, sources: Sequence[str], settings: ExperimentSettings, reader: PostReader) -> None:
    """Results are reused, so a folder serves one set of inputs."""
    files = [at for path in reader.files(sources) for at in (path, *sorted(path.rglob("*"))) if at.is_file()]
    inputs = {"posts": digest_of(files, reader), "release": version("hf_emoji")}
    inputs |= {name: getattr(settings, name) for name in ("epochs", "backbone", "image_size", "encoder")}
    if (out / INPUTS_FILE).exists():
        if json.loads((out / INPUTS_FILE).read_text()) != inputs:
            raise UserError(
                f"{out} was run with other posts, other training options or another release. Choose a new folder"
            )
    elif out.exists() and any(out.iterdir()):
        raise UserError(f"{out} exists and holds no experiments. Choose a new folder")
    with new_file(out / INPUTS_FILE) as path:
        path.write_text(json.dumps(inputs))


def _built(sources: Sequence[str], out: Path, rules: BuildRules, reader: PostReader) -> StoredData:
    if (out / REPORT_FILE).exists():
        data = StoredData(out)
        if (data.report["rules"]["emojis"], data.report["rules"]["per_emoji"]) != (rules.emojis, rules.per_emoji):
            raise UserError(f"{out} was built for other numbers of emojis or posts. Choose a new folder")
        return data
    return build_dataset(sources, out, rules, reader)


def _hardware() -> str:
    name = torch.cuda.get_device_name() if torch.cuda.is_available() else torch.cpu.get_capabilities()["cpu_name"]
    return name + {"bf16": " in bfloat16", "fp16": " in float16"}.get(
        os.environ.get("ACCELERATE_MIXED_PRECISION", ""), ""
    )


def _outcomes(model: Suggester, data: StoredData) -> dict[str, list]:
    """Each post's result is kept, so that systems can be compared on the same posts."""
    tasks = evaluate(model, data).tasks
    return {task: np.array(tasks[task]).tolist() for task in model.labels.tasks}


def _carry_out(run: Run, corpus: Path, out: Path, epochs: int | None) -> None:
    started, work = time.monotonic(), out / "work" / run.name
    cut = partial(
        subset, StoredData(corpus), emojis=run.emojis, training_posts=run.per_emoji and round(0.8 * run.per_emoji)
    )
    data, systems = cut(work / "data"), dict[str, dict[str, Any]](model={})
    if run.part == "photos":
        sides = {"text_model": str(work / "textual"), "image_model": str(work / "visual")}
        kinds = {"arch": "fasttext"}, {"arch": "image"}, {"arch": "fusion", **sides}
        systems = dict(zip(PHOTO_SYSTEMS, kinds, strict=True))
    found = {}
    for system, options in systems.items():
        if not (work / system).exists():
            settings = TrainingSettings(**AS_IN_THE_PAPERS | run.settings | options, seed=run.seed, epochs=epochs)
            train(data.folder, work / system, settings)
        found[system] = _outcomes(model := load(work / system, exact=True), data)
    if run.part == "ablation":
        found[MISTYPED] = _outcomes(model, cut(work / MISTYPED, mistyped=True))
    if run.part == "photos" and run.seed == 0:
        from ..explain.pictures import example_maps

        with new_file(out / f"activation-{run.emojis}.jpg") as path:
            example_maps(model).save(path, "JPEG", quality=85)
    result = {"emojis": data.emojis, "training_posts": data.training_counts.tolist(), "splits": data.report["splits"]}
    result |= {"systems": found, "hardware": _hardware(), "seconds": round(time.monotonic() - started)}
    with new_file(result_file(out, run)) as path:
        path.write_text(json.dumps(result))
    shutil.rmtree(work)
