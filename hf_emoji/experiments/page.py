"""The results as one Markdown page with its plots."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Template

from ..data.stored import StoredData
from ..evaluation.plots import confusion_matrix, line_chart
from ..files.atomic import new_folder
from ..models.labels import TASKS
from .claims import Claim, judge, judge_flattening
from .plan import ABLATION, FULL_MODEL, Run

TEMPLATE = Path(__file__).with_name("page.jinja")
COARSE_TASKS = TASKS[1:]
CURVES = {"emojis": "emojis", "posts": "posts per emoji"}


class Results:
    def __init__(self, finished: list[tuple[Run, dict[str, Any]]]) -> None:
        self.finished = finished

    def of(self, part: str, **wanted: Any) -> list[tuple[Run, dict[str, Any]]]:
        wanted["part"] = part
        found = [pair for pair in self.finished if all(getattr(pair[0], key) == wanted[key] for key in wanted)]
        return sorted(found, key=lambda pair: (pair[0].emojis, pair[0].per_emoji or 0))

    def values(self, part: str, metric: str, task: str = "emoji", system: str = "model", **wanted: Any) -> list[float]:
        """One for each seed."""
        return [result["systems"][system][task][metric] for _, result in self.of(part, **wanted)]

    def alone(self, task: str, metric: str) -> list[float]:
        part, variant = ("ablation", FULL_MODEL) if task == "emoji" else ("multitask", task)
        return self.values(part, metric, task, variant=variant)

    def together(self, task: str, metric: str) -> list[float]:
        return self.values("multitask", metric, task, variant="all tasks")

    def sizes(self, part: str) -> dict[int, int]:
        """For each number of emojis that was asked for, how many the data had."""
        return {run.emojis: len(result["emojis"]) for run, result in self.of(part)}


def _spread(values: list[float]) -> str:
    if len(values) < 2:
        return f"{values[0]:.1f}" if values else "not run"
    return f"{np.mean(values):.1f} ± {np.std(values, ddof=1):.1f}"


def _claims(results: Results) -> Iterator[Claim]:
    plain, attention, words, concatenated, full = (
        results.values("ablation", "acc@5", variant=each) for each in ABLATION
    )
    comparisons = [
        ("Attention helps", "acc@5, one layer with and without", attention, plain),
        ("Characters help", "acc@5, two layers with and without", full, words),
        ("Feature attention beats concatenation", "acc@5", full, concatenated),
    ]
    for task in COARSE_TASKS:
        scores = results.together(task, "macro_f1"), results.alone(task, "macro_f1")
        comparisons.append((f"Multi-task helps the {task} task", "macro-F1", *scores))
    for asked, emojis in results.sizes("photos").items():
        fused, *sides = (
            results.values("photos", "macro_f1", system=system, emojis=asked)
            for system in ("multimodal", "textual", "visual")
        )
        claim = f"Fusion beats either side, {emojis} emojis"
        comparisons.append((claim, "macro-F1 against the better side", fused, max(sides, key=sum)))
    yield from (judge(*comparison) for comparison in comparisons if comparison[2] and comparison[3])
    if len(curve := results.of("posts")) > 2:
        noise = float(np.std(full, ddof=1)) if len(full) > 1 else 0.0
        yield judge_flattening([run.per_emoji or 0 for run, _ in curve], results.values("posts", "acc@5"), noise)


def write_page(out: Path, finished: list[tuple[Run, dict[str, Any]]], posts: StoredData) -> Path:
    results, clusters = Results(finished), defaultdict(list)
    for emoji, cluster in zip(posts.emojis, posts.clusters, strict=True):
        clusters[cluster].append(emoji)
    with new_folder(out / "page", "page") as folder:
        for part, label in CURVES.items():
            if curve := results.of(part):
                xs = [len(result["emojis"]) if part == "emojis" else run.per_emoji or 0 for run, result in curve]
                series = {
                    name: results.values(part, metric)
                    for name, metric in (("acc@5", "acc@5"), ("acc@1", "acc@1"), ("macro-F1", "macro_f1"))
                }
                (folder / f"{part}.svg").write_text(line_chart(xs, series, label), "utf-8")
        photos: dict[str, Any] = {}
        if sizes := results.sizes("photos"):
            widest = [result for _, result in results.of("photos", emojis=max(sizes))]
            emojis = widest[0]["emojis"]
            photos = {
                "emojis": emojis,
                "f1": {system: np.mean([each["f1"][system] for each in widest], axis=0) for system in widest[0]["f1"]},
            }
            (folder / "confusion.svg").write_text(
                confusion_matrix(np.sum([each["confusion"] for each in widest], axis=0), emojis), "utf-8"
            )
            if (maps := out / f"activation-{max(sizes)}.jpg").exists():
                shutil.copyfile(maps, folder / "activation.jpg")
        page = Template(TEMPLATE.read_text("utf-8"), trim_blocks=True).render(
            results=results,
            spread=_spread,
            claims=list(_claims(results)),
            ablation=ABLATION,
            curves=CURVES,
            clusters=clusters.values(),
            photos=photos,
            hardware=sorted({result["hardware"] for _, result in finished}),
        )
        (folder / "README.md").write_text(page + "\n", "utf-8")
    return out / "page" / "README.md"
