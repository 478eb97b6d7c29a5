"""Plots as SVG. The viewer's own font draws the labels, so emojis appear in colour."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from ..explain.pages import FONTS

COLOURS = ("#1a66d2", "#d93025", "#188038", "#b06000")


def _svg(width: float, height: float, parts: Sequence[str], font_size: int = 13) -> str:
    size = f'viewBox="0 0 {width} {height}" width="{width}" height="{height}"'
    font = f'font-family="{FONTS}" font-size="{font_size}" dominant-baseline="central"'
    paper = '<rect width="100%" height="100%" fill="white"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>{paper}{"".join(parts)}</svg>'


def _text(x: float, y: float, text: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {more}>{escape(text)}</text>'


def confusion_matrix(counts: np.ndarray, names: Sequence[str], label_length: int = 1) -> str:
    """Rows are the truth and add up to 1; columns are the first suggestion. A label is `label_length` emojis long."""
    shares, cell = counts / np.maximum(counts.sum(1, keepdims=True), 1), 22 if len(names) <= 40 else 16
    margin = (cell + 2) * label_length
    parts = []
    for number, name in enumerate(names):
        middle = margin + cell * (number + 0.5)
        turned = f'transform="rotate(-90 {middle:.0f} {margin / 2:.0f})"' if label_length > 1 else ""
        parts += [_text(margin / 2, middle, name), _text(middle, margin / 2, name, more=turned)]
    for row, column in zip(*np.nonzero(shares), strict=True):
        box = f'x="{margin + cell * column}" y="{margin + cell * row}" width="{cell}" height="{cell}"'
        title = f"<title>{escape(names[row])} as {escape(names[column])}: {shares[row, column]:.0%}</title>"
        parts.append(f'<rect {box} fill="{COLOURS[0]}" opacity="{shares[row, column] ** 0.5:.2f}">{title}</rect>')
    side = margin + cell * len(names)
    return _svg(side, side, parts, cell - 6)


def line_chart(xs: Sequence[int], series: Mapping[str, Sequence[float]], x_label: str) -> str:
    left, right, top, bottom = 45, 500, 35, 270
    ceiling = 10 * int(np.ceil(max(max(values) for values in series.values()) / 10) or 1)

    def place(x: float, y: float) -> tuple[float, float]:
        return left + (right - left) * x / max(xs), bottom - (bottom - top) * y / ceiling

    parts = [_text((left + right) / 2, bottom + 38, x_label)]
    parts += [_text(place(x, 0)[0], bottom + 14, f"{x:,}") for x in xs]
    for level in range(0, ceiling + 1, 10):
        y = place(0, level)[1]
        parts += [f'<path d="M{left} {y:.0f}H{right}" stroke="#ddd"/>', _text(left - 8, y, str(level), "end")]
    for number, (name, values) in enumerate(series.items()):
        points, colour = [place(x, y) for x, y in zip(xs, values, strict=True)], COLOURS[number]
        parts.append(
            f'<polyline points="{" ".join(f"{x:.0f},{y:.0f}" for x, y in points)}" '
            f'fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        parts += [f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3.5" fill="{colour}"/>' for x, y in points]
        parts.append(_text(left + 150 * number, 14, f"● {name}", "start", f'fill="{colour}"'))
    return _svg(right + 30, bottom + 55, parts)
