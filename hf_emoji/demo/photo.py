"""A photo's emojis, by each side and by both."""

from collections.abc import Callable
from html import escape
from typing import Any

import gradio as gr

from ..errors import UserError
from ..explain import explain
from ..explain.pictures import EXAMPLES, overlay
from ..files.photos import open_photo
from .message import bars

CAPTIONS = {"cat": "I miss her so much", "coffee": "long day ahead", "rocket": ""}
CREDIT = "Example photos: Stefan van der Walt (CC0), Rachel Michetti (CC0), SpaceX (public domain)."


def add(loaded: Callable[[], Any]) -> None:
    """`loaded` gives the photo model, and loads it the first time."""

    def describe(path: str | None, caption: str | None) -> list[Any]:
        if path is None:
            return [None, None, None, gr.Radio([], value=None), None]
        try:
            photo, pipeline = open_photo(path), loaded()
        except UserError as error:
            raise gr.Error(escape(str(error).replace(path, "this file")), print_exception=False) from error
        answers = pipeline([caption, {"image": photo}, {"text": caption, "image": photo}])
        emojis = list(dict.fromkeys(each["emoji"] for each in answers[1] + answers[2]))
        return [*map(bars, answers), gr.Radio(emojis, value=emojis[0]), activation_map(path, caption, emojis[0])]

    def activation_map(path: str | None, caption: str | None, emoji: str | None) -> Any:
        found = explain(loaded(), caption or "", path, emoji) if path and emoji else None
        return None if found is None or found.activation is None else overlay(found.photo, found.activation)

    with gr.Row():
        with gr.Column():
            as_uploaded = {"type": "filepath", "image_mode": None}
            upload = gr.Image(
                label="Photo", height=300, sources=["upload", "clipboard"], elem_id="photo", **as_uploaded
            )
            caption = gr.Textbox(
                label="Caption (optional)",
                info="Press Enter to update. The first photo loads the model, which takes a while.",
            )
        with gr.Column():
            picture = gr.Image(
                label="Activation map", height=300, interactive=False, buttons=["download"], elem_id="activation"
            )
            chosen = gr.Radio([], label="Map for")
    with gr.Row():
        charts = [gr.Label(label=name, show_heading=False) for name in ("Text only", "Photo only", "Both")]
    examples = [[str(EXAMPLES / f"{name}.jpg"), text] for name, text in CAPTIONS.items()]
    gr.Examples(examples, [upload, caption], cache_examples=False)
    gr.Markdown(f"<small>{CREDIT}</small>")
    changes, shown = [upload.change, caption.submit], [*charts, chosen, picture]
    gr.on(changes, describe, [upload, caption], shown, concurrency_limit=1, trigger_mode="always_last")
    chosen.input(activation_map, [upload, caption, chosen], picture, concurrency_limit=1)
