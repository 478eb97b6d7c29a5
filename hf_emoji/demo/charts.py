"""Suggestions as small bar charts."""

from collections.abc import Mapping
from html import escape

from ..runtime.ranking import Suggestion


def _row(suggestion: Suggestion) -> str:
    # A group's commonest emoji would look like a mistake: 🔥 belongs to Travel & Places.
    is_emoji = "category" in suggestion and "cluster" in suggestion
    label = f"{suggestion['emoji']} {suggestion['name']}" if is_emoji else suggestion["name"]
    score = f"{suggestion['score']:.0%}"
    return f'<li style="--share:{score}"><span>{escape(label)}</span><span>{score}</span></li>'


def charts(results: Mapping[str, list[Suggestion]]) -> str:
    """One titled chart for each result that is not empty."""
    drawn = [
        f"<div><h4>{title}</h4><ul>{''.join(map(_row, result))}</ul></div>"
        for title, result in results.items()
        if result
    ]
    return f'<div class="charts">{"".join(drawn)}</div>'


def notice(message: str) -> str:
    return f'<p class="notice" role="status">{escape(message)}</p>'
