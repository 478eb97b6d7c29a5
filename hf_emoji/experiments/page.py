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
from ..evaluation.scores import Outcomes, confusion, per_label
from ..files.atomic import new_folder
from ..models.labels import TASKS
from .claims import Claim, judge, judge_flattening
from .plan import ABLATION, BASELINES, MISTYPED, PHOTO_SYSTEMS, TEXT_SYSTEMS
from .results import Results, scores

TEMPLATE = Path(__file__).with_name("page.jinja")
CURVES = {"emojis": "emojis", "posts": "posts per emoji"}
METRICS = {"acc@5": "acc@5", "acc@1": "acc@1", "macro_f1": "macro-F1"}


def _spread(runs: list[Outcomes], metric: str) -> str:
    if len(values := scores(runs, metric)) < 2:
        return f"{values[0]:.1f}" if values else "not run"
    return f"{np.mean(values):.1f} ± {np.std(values, ddof=1):.1f}"


def _comparisons(results: Results) -> Iterator[tuple[str, str, str, list[Outcomes], list[Outcomes]]]:
    """Each claim, what is compared, the metric, the system that should win, and the other."""
    plain, attention, words, concatenated, full = (results.outcomes("ablation", variant=each) for each in ABLATION)
    noisy = [results.outcomes("ablation", system=MISTYPED, variant=each) for each in ABLATION]
    yield "Attention helps", ", one layer with and without", "acc@5", attention, plain
    yield "Characters help", ", two layers with and without", "acc@5", full, words
    yield "Characters help on noisy spelling", ", two layers with and without", "acc@5", noisy[4], noisy[2]
    yield "Feature attention beats concatenation", "", "acc@5", full, concatenated
    for task in TASKS[1:]:
        yield f"Multi-task helps the {task} task", "", "macro_f1", results.together(task), results.alone(task)
    for asked, emojis in results.sizes("tweeteval").items():
        word, character, _ = (results.outcomes("tweeteval", variant=each, emojis=asked) for each in TEXT_SYSTEMS)
        yield f"The character BiLSTM beats the word one, {emojis} emojis", "", "macro_f1", character, word
    for asked, emojis in results.sizes("photos").items():
        *sides, fused = (results.outcomes("photos", system=system, emojis=asked) for system in PHOTO_SYSTEMS)
        better = max(sides, key=lambda side: sum(scores(side, "macro_f1")))
        yield f"Fusion beats either side, {emojis} emojis", " against the better side", "macro_f1", fused, better


def _claims(results: Results) -> Iterator[Claim]:
    for claim, compared, metric, *systems in _comparisons(results):
        if all(systems):
            yield judge(claim, METRICS[metric] + compared, metric, systems)
    if len(curve := results.of("posts")) > 2:
        yield judge_flattening([run.per_emoji or 0 for run, _ in curve], [[run] for run in results.outcomes("posts")])


def _photos(results: Results, out: Path, folder: Path) -> dict[str, Any]:
    """Draws the plots for the most emojis, and returns each system's F1 for each of them."""
    most = max(results.sizes("photos"))
    emojis = results.of("photos", emojis=most)[0][1]["emojis"]
    runs = {system: results.outcomes("photos", system=system, emojis=most) for system in PHOTO_SYSTEMS}
    counts = np.sum([confusion(run, len(emojis)) for run in runs["multimodal"]], axis=0)
    (folder / "confusion.svg").write_text(confusion_matrix(counts, emojis), "utf-8")
    if (maps := out / f"activation-{most}.jpg").exists():
        shutil.copyfile(maps, folder / "activation.jpg")
    f1 = {system: np.mean([per_label(run, len(emojis))["f1"] for run in each], axis=0) for system, each in runs.items()}
    return {"emojis": emojis, "f1": f1}


def write_page(out: Path, results: Results, posts: StoredData) -> Path:
    clusters = defaultdict(list)
    for emoji, cluster in zip(posts.emojis, posts.clusters, strict=True):
        clusters[cluster].append(emoji)
    with new_folder(out / "page", "page") as folder:
        for part, label in CURVES.items():
            if curve := results.of(part):
                xs = [len(result["emojis"]) if part == "emojis" else run.per_emoji or 0 for run, result in curve]
                series = {name: scores(results.outcomes(part), metric) for metric, name in METRICS.items()}
                (folder / f"{part}.svg").write_text(line_chart(xs, series, label), "utf-8")
        page = Template(TEMPLATE.read_text("utf-8"), trim_blocks=True).render(
            results=results,
            spread=_spread,
            claims=list(_claims(results)),
            ablation=[*ABLATION, *BASELINES],
            mistyped=MISTYPED,
            curves=CURVES,
            clusters=clusters.values(),
            photos=_photos(results, out, folder) if results.of("photos") else {},
            hardware=sorted({result["hardware"] for _, result in results.finished}),
            minutes=sum({run.name: result["seconds"] for run, result in results.finished}.values()) / 60,
        )
        (folder / "README.md").write_text(page + "\n", "utf-8")
    return out / "page" / "README.md"
