"""Each emoji's groups and neighbours, a map, and the clusters. It runs in the browser, so answers keep order."""

import json
from collections import defaultdict
from html import escape
from pathlib import Path

import gradio as gr
import numpy as np
from sklearn.manifold import TSNE

from ..emojis import table
from ..export.vectors import EmojiVectors
from ..models.labels import TASKS
from ..runtime.ranking import OFFENSIVE
from ..runtime.suggester import Suggester

ON_MAP, NEIGHBOURS = 300, 8
GRIDS = ((26, 16), (8, 46))  # columns and rows on a wide and on a narrow screen, as in style.css
PAGE = """<div class="explore">
<label>Type an emoji or a name, or click one below <input id="asked" type="search" placeholder="🍕 or giraffe"></label>
<div id="answer" aria-live="polite"></div>
<div class="browse">
<h3>Map</h3><p>The commonest emojis. Those that suit the same messages lie together.</p><div class="map">{map}</div>
<h3>Clusters</h3><p>Every emoji, with those that people use alike.</p><div class="clusters">{clusters}</div>
</div></div>"""


def _key(emoji: str, style: str = "") -> str:
    return (
        f'<button data-emoji="{escape(emoji)}" title="{escape(table()[emoji].name)}" style="{style}">{emoji}</button>'
    )


def _cells(points: np.ndarray, grid: tuple[int, int]) -> list[str]:
    """Each point moves to the nearest free cell, so that no emoji hides another."""
    points = (points - points.min(0)) / (np.ptp(points, axis=0) + 1e-9) * np.subtract(grid, 1)
    free, cells = np.indices(grid).reshape(2, -1).T, []
    for point in points:
        column, row = free[nearest := np.linalg.norm(free - point, axis=1).argmin()] + 1
        free = np.delete(free, nearest, axis=0)
        cells.append(f"{row}/{column}")
    return cells


def add(model: Suggester) -> None:
    labels = model.labels
    if "emoji" not in labels.tasks:
        gr.Markdown("This model has no emoji head.")
        return
    by_use = [number for number in np.argsort(-labels.prior) if labels.emojis[number] not in OFFENSIVE]
    emojis, vectors = [labels.emojis[number] for number in by_use], EmojiVectors(model).vectors[by_use]
    nearest, facts, clusters = np.argsort(-vectors @ vectors.T), {}, defaultdict(list)
    for emoji, number, others in zip(emojis, by_use, nearest, strict=True):
        groups = [labels.of_each_emoji[level][number] for level in TASKS[1:]]
        near = [emojis[other] for other in others[1 : NEIGHBOURS + 1]]
        facts[emoji] = [table()[emoji].name, *groups, near, emojis[others[others < ON_MAP][0]]]
        clusters[groups[-1]].append(_key(emoji))
    shown = vectors[:ON_MAP]
    points = TSNE(perplexity=min(20, len(shown) / 3), max_iter=500, random_state=0, init="random").fit_transform(shown)
    places = zip(emojis, *(_cells(points, grid) for grid in GRIDS), strict=False)
    page = PAGE.format(
        map="".join(_key(emoji, f"--wide:{wide};--narrow:{narrow}") for emoji, wide, narrow in places),
        clusters="".join(f"<h4>Like {escape(name)}</h4><div>{''.join(keys)}</div>" for name, keys in clusters.items()),
    )
    script = f"const facts = {json.dumps(facts, ensure_ascii=False)};\n"
    gr.HTML(
        page, js_on_load=script + Path(__file__).with_name("explore.js").read_text("utf-8"), apply_default_css=False
    )
