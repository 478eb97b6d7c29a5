"""Carrying out the runs that have no result yet."""

import json
import platform
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from joblib import Parallel, delayed
from tqdm import tqdm

from ..data.build import build_dataset
from ..data.rules import BuildRules
from ..data.stored import REPORT_FILE, StoredData
from ..errors import UserError
from ..evaluation.evaluator import evaluate
from ..evaluation.scores import baselines, confusion, per_label
from ..files.atomic import digest_of, new_file
from ..files.reader import PostReader
from ..loading import load
from ..training.run import train
from ..training.settings import TrainingSettings
from .page import write_page
from .plan import AS_IN_THE_PAPERS, Run, plan
from .settings import ExperimentSettings
from .subsets import subset

INPUTS_FILE = "inputs.json"


def run_experiments(sources: Sequence[str], out: Path, settings: ExperimentSettings, reader: PostReader) -> Path:
    """Returns the page with the tables and plots."""
    _claim(out, sources, settings, reader)
    rules = BuildRules(emojis=max(settings.emoji_counts), per_emoji=max(settings.post_counts))
    corpora = {"posts": _built(sources, out / "data" / "posts", rules, reader)}
    if settings.photos:
        rules = BuildRules(emojis=max(settings.top), per_emoji=0, min_words=4, one_emoji=True)
        corpora["photos"] = _built([settings.photos], out / "data" / "photos", rules, reader)
    if settings.tweeteval:
        corpora["tweeteval"] = StoredData(settings.tweeteval)

    waiting = [run for run in plan(settings) if run.part in settings.parts and not result_file(out, run).exists()]
    jobs = (delayed(_carry_out)(run, corpora[run.corpus].folder, out, settings.epochs) for run in waiting)
    for _ in tqdm(
        Parallel(settings.workers, return_as="generator_unordered", batch_size=1)(jobs), "Experiments", len(waiting)
    ):
        pass
    finished = [
        (run, json.loads(path.read_text("utf-8"))) for run in plan(settings) if (path := result_file(out, run)).exists()
    ]
    return write_page(out, finished, corpora["posts"])


def result_file(out: Path, run: Run) -> Path:
    return out / "results" / f"{run.name}.json"


def _claim(out: Path, sources: Sequence[str], settings: ExperimentSettings, reader: PostReader) -> None:
    """Results are reused, so a folder serves one set of inputs."""
    files = [at for path in reader.files(sources) for at in (path, *sorted(path.rglob("*"))) if at.is_file()]
    inputs = {"posts": digest_of(files, reader), "epochs": settings.epochs, "backbone": settings.backbone}
    if (out / INPUTS_FILE).exists():
        if json.loads((out / INPUTS_FILE).read_text()) != inputs:
            raise UserError(f"{out} was run with other posts, --epochs or --backbone. Choose a new folder")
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


def _carry_out(run: Run, corpus: Path, out: Path, epochs: int | None) -> None:
    started, work = time.monotonic(), out / "work" / run.name
    data = subset(StoredData(corpus), work / "data", run.emojis, run.per_emoji and round(0.8 * run.per_emoji))
    systems: dict[str, dict[str, Any]] = {"model": {}}
    if run.part == "photos":
        sides = {"text_model": str(work / "textual"), "image_model": str(work / "visual")}
        systems = {"textual": {"arch": "fasttext"}, "visual": {"arch": "image"}}
        systems["multimodal"] = {"arch": "fusion", **sides}
    sizes = {"training_posts": data.training_counts.tolist(), "splits": data.report["splits"]}
    result: dict[str, Any] = {"emojis": data.emojis, **sizes, "systems": {}}
    for system, options in systems.items():
        if not (work / system).exists():
            train(
                data.folder,
                work / system,
                TrainingSettings(**AS_IN_THE_PAPERS | run.settings | options, seed=run.seed, epochs=epochs),
            )
        pipeline = load(work / system)
        evaluation = evaluate(pipeline, data)
        result["systems"][system] = {task: evaluation.metrics()[task] for task in pipeline.labels.tasks}
        if run.part == "photos":
            outcomes, count = evaluation.tasks["emoji"], len(data.emojis)
            result.setdefault("f1", {})[system] = per_label(outcomes, count)["f1"].tolist()
            result["confusion"] = confusion(outcomes, count).tolist()
            result["systems"] |= {
                name: {"emoji": scores} for name, scores in baselines(outcomes.truth, data.training_counts).items()
            }
    if run.part == "photos" and run.seed == 0:
        from ..explain.pictures import example_maps

        with new_file(out / f"activation-{run.emojis}.jpg") as path:
            example_maps(pipeline).save(path, "JPEG", quality=85)
    hardware = torch.cuda.get_device_name() if torch.cuda.is_available() else f"{platform.machine()} CPU"
    with new_file(result_file(out, run)) as path:
        path.write_text(json.dumps(result | {"hardware": hardware, "seconds": round(time.monotonic() - started)}))
    shutil.rmtree(work)
