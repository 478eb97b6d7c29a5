"""Suggestions as you type. The box and the keys are the web export's, so typing never waits for the server."""

from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from ..explain import Explanation, explain
from ..explain.explanations import has_attention
from ..runtime.suggester import Suggester
from .charts import charts

type Choices = dict[str, Callable[[], Suggester]]  # by name. Each loads when a visitor first chooses it
BAR = Path(__file__).parents[1] / "export" / "page"
KEYS = 8
TITLES = {"emoji": "Emoji", "category": "Category", "subcategory": "Sub-category", "cluster": "Emojis used alike"}
MOUNT = """
mountBar(element, async (question) => {
    const answer = await server.ask({ ...question, model: element.querySelector('#model')?.value ?? '' });
    element.querySelector('#details').innerHTML = answer.details;
    return answer;
});"""


def _reasons(explanation: Explanation) -> str:
    strongest = max((word.attention for word in explanation.words), default=1)
    shaded = "".join(
        f'<mark style="--weight:{word.attention / strongest:.2f}">{escape(text)}</mark>' if word else escape(text)
        for text, word in explanation.pieces()
    )
    corrected = [f" It read “{word.text}” as “{word.read_as}”." for word in explanation.words if word.read_as]
    legend = escape("The darker a word, the more it counted." + "".join(corrected[:5]))
    return f'<h3>Why these emojis</h3><p id="attention">{shaded}</p><p>{legend}</p>'


def _choice(models: Choices) -> str:
    options = "".join(f"<option>{escape(name)}</option>" for name in models)
    choice = f'<label>Model <select id="model">{options}</select></label>'
    return f'<div class="bar"><div class="options">{choice}</div></div>' if len(models) > 1 else ""


def add(models: Choices) -> None:
    """The first of the models is the default."""

    def suggest(
        text: str | None,
        query: str = "",
        history: str = "",
        skin_tone: str = "",
        one_per_cluster: bool = False,
        model_name: str = "",
    ) -> dict[str, Any]:
        """Suggestions for a message, or a search's results, with an explanation in HTML."""
        if model_name and model_name not in models:
            raise gr.Error("This demo has no such model")
        model = models[model_name or next(iter(models))]()
        levels = [level for level in TITLES if {"emoji", level} & set(model.labels.tasks)]
        options = {"top_k": KEYS, "skin_tone": skin_tone or None, "one_per_cluster": one_per_cluster}
        if query:
            return {"found": model.search(query, history, **options), "details": ""}
        ranked = {level: model(text, history * (level == "emoji"), level=level, **options) for level in levels}
        found, details = ranked[levels[0]], ""
        if found:
            details = _reasons(explain(model, str(text))) if has_attention(model) else ""
            details += charts({TITLES[level]: result[:5] for level, result in ranked.items()})
        return {"found": found, "note": f"{model.why_silent}.", "details": details}

    def ask(question: dict[str, Any]) -> dict[str, Any]:
        typed = question["text"], question["query"], " ".join(question["history"])
        return suggest(*typed, question["skinTone"], question["onePerCluster"], question["model"])

    script = (BAR / "bar.js").read_text("utf-8").replace("export function", "function")
    page = (BAR / "bar.html").read_text("utf-8") + _choice(models)
    gr.HTML(
        page + '<div id="details"></div>', js_on_load=script + MOUNT, server_functions=[ask], apply_default_css=False
    )
    gr.api(suggest, api_name="suggest")
