"""Suggestions as you type."""

from typing import Any

import gradio as gr

from ..emojis import find
from ..explain import explain
from ..explain.explanations import has_attention
from ..explain.pages import LEGEND, attention_html
from ..runtime.settings import SKIN_TONE_NAMES
from ..runtime.suggester import UNREADABLE
from ..runtime.tokens import MAX_CHARACTERS

KEYS = 8
CHARTED = ("emoji", "category", "cluster")
TONES = [("👋", ""), *((f"👋{tone}", name) for tone, name in zip("🏻🏼🏽🏾🏿", SKIN_TONE_NAMES, strict=True))]
EXAMPLES = ["pizza night with my besties", "we saw a giraffe", "not happy about this", "sooooo sleepy", "congrats!"]
INSERT = """(text, emoji) => {
    const box = document.querySelector('#message textarea'), at = box.selectionStart ?? text.length;
    setTimeout(() => { box.focus(); box.setSelectionRange(at + emoji.length, at + emoji.length) }, 50);
    return text.slice(0, at) + emoji + text.slice(box.selectionEnd ?? at);
}"""


def bars(suggestions: list[dict[str, Any]]) -> dict[str, float] | None:
    return {
        each["name"] if find(each["name"]) else f"{each['emoji']} {each['name']}": each["score"] for each in suggestions
    } or None


def add(pipeline: Any) -> None:
    levels = [level for level in CHARTED if {"emoji", level} & set(pipeline.labels.tasks)]

    def suggest(text: str | None, variety: bool = False, tone: str = "") -> list[Any]:
        options = {"one_per_cluster": variety, "skin_tone": tone or None}
        ranked = [pipeline(text, top_k=KEYS, level=level, **options) for level in levels]
        emojis = [each["emoji"] for each in ranked[0]] if ranked else []
        attention = attention_html(explain(pipeline, text)) if text and has_attention(pipeline) else ""
        if text and not emojis and any(map(str.isalnum, text)):
            attention = f"<p>{UNREADABLE}.</p>"
        return [*(emojis + [""] * KEYS)[:KEYS], attention, *(bars(suggestions[:5]) for suggestions in ranked)]

    message = gr.Textbox(
        EXAMPLES[0], label="Your message", lines=2, max_length=MAX_CHARACTERS, elem_id="message", autofocus=True
    )
    with gr.Row(elem_id="keys"):
        keys = [gr.Button("") for _ in range(KEYS)]
    with gr.Row():
        tone = gr.Radio(TONES, value="", label="Skin tone", scale=2)
        variety = gr.Checkbox(label="Variety", info="At most one emoji from each cluster")
    attention = gr.HTML(elem_id="attention")
    gr.Markdown(f"<small>{LEGEND}</small>", visible=bool(has_attention(pipeline)))
    with gr.Row():
        charts = [gr.Label(label=level.capitalize(), show_heading=False) for level in levels]
    gr.Examples(EXAMPLES, message, cache_examples=False)

    gr.on(
        None,  # when the page loads, and when any input changes
        suggest,
        [message, variety, tone],
        [*keys, attention, *charts],
        trigger_mode="always_last",
        show_progress="hidden",
    )
    for key in keys:
        key.click(None, [message, key], message, js=INSERT)
