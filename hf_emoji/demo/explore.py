"""The clusters as a keyboard, a map of the emojis, and nearest neighbours."""

from collections import defaultdict
from html import escape
from typing import Any

import gradio as gr
import numpy as np
from sklearn.manifold import TSNE

from ..emojis import find
from ..export.vectors import EmojiVectors
from ..runtime.ranking import OFFENSIVE

ON_MAP, PER_CLUSTER = 300, 27
MAP_COLUMNS, MAP_ROWS, CELL = 38, 24, 26
REPORT_CLICKS = (
    "element.addEventListener('click', event => { const emoji = "
    "event.target.dataset.emoji; if (emoji) trigger('click', {emoji}) })"
)


def _key(emoji: str) -> str:
    return f'<button data-emoji="{escape(emoji)}">{escape(emoji)}</button>'


def _map(emojis: list[str], vectors: np.ndarray) -> str:
    """t-SNE, with each emoji moved to the nearest free cell so that none hides another."""
    tsne = TSNE(perplexity=min(20, len(emojis) / 3), max_iter=500, random_state=0, init="random")
    points = tsne.fit_transform(vectors)
    points = (points - points.min(0)) / (np.ptp(points, axis=0) + 1e-9) * (MAP_COLUMNS - 1, MAP_ROWS - 1)
    free, marks = np.indices((MAP_COLUMNS, MAP_ROWS)).reshape(2, -1).T, []
    for emoji, point in zip(map(escape, emojis), points, strict=True):
        x, y = CELL * free[nearest := np.linalg.norm(free - point, axis=1).argmin()]
        free = np.delete(free, nearest, axis=0)
        marks.append(f'<text x="{x}" y="{y + 20}" data-emoji="{emoji}">{emoji}</text>')
    box = f"0 0 {MAP_COLUMNS * CELL} {MAP_ROWS * CELL}"
    return f'<div class="map"><svg viewBox="{box}" font-size="20">{"".join(marks)}</svg></div>'


def add(pipeline: Any) -> None:
    labels = pipeline.labels
    if "emoji" not in labels.tasks:
        gr.Markdown("This model has no emoji head.")
        return
    vectors = EmojiVectors(pipeline)
    by_use = [number for number in np.argsort(-labels.prior) if labels.emojis[number] not in OFFENSIVE]
    clusters = defaultdict(list)
    for number in by_use:
        clusters[labels.of_each_emoji["cluster"][number]].append(labels.emojis[number])

    def neighbours(typed: str) -> str:
        emoji = next(filter(None, find(typed or "")), "")
        if emoji not in labels.emojis:
            return "Type or click an emoji that the model knows."
        return "   ".join(
            f"{other} {similarity:.2f}" for other, similarity in vectors.nearest(emoji) if other not in OFFENSIVE
        )

    def clicked(event: gr.EventData) -> str:
        return event.emoji

    with gr.Row():
        first = labels.emojis[by_use[0]]
        asked = gr.Textbox(first, label="Type or click", elem_id="asked")
        nearest = gr.Textbox(
            neighbours(first), label="Nearest neighbours", scale=4, interactive=False, elem_id="neighbours"
        )
    asked.change(neighbours, asked, nearest, show_progress="hidden")
    keyboard = "".join(f"<div>{''.join(map(_key, emojis[:PER_CLUSTER]))}</div>" for emojis in clusters.values())
    shown = by_use[:ON_MAP]
    views = {
        "Map": _map([labels.emojis[number] for number in shown], vectors.vectors[shown]),
        "Clusters": f'<div class="keyboard">{keyboard}</div>',
    }
    for title, html in views.items():
        gr.Markdown(f"### {title}")
        gr.HTML(html, js_on_load=REPORT_CLICKS).click(
            clicked, None, asked, show_progress="hidden", api_visibility="private"
        )
