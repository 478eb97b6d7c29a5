"""A photo's emojis, by each side and by both."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import gradio as gr

from ..errors import UserError
from ..explain import explain
from ..explain.pictures import EXAMPLES, overlay
from ..files.photos import open_photo
from .charts import charts, notice

EXPIRED = "This file has expired; upload it again."
CAPTIONS = {"cat": "I miss her so much", "coffee": "long day ahead", "rocket": ""}
CREDIT = "Example photos: Stefan van der Walt (CC0), Rachel Michetti (CC0), SpaceX (public domain)."


def add(text_model: Any, photo_model: Callable[[], Any]) -> None:
    """`photo_model` loads it the first time."""

    def describe(path: str | None, caption: str | None, chosen: str | None = None) -> list[Any]:
        """Everything comes from this one call, so the map, its legend and the choice cannot disagree."""
        nothing = gr.Image(None, visible=False), gr.Radio([], value=None, visible=False)
        if path is None:
            by_text = text_model(caption, level=text_model.labels.tasks[0])
            return [charts({"From the caption": by_text}) + notice("Add a photo to see what it suggests."), *nothing]
        try:
            photo, model = open_photo(path), photo_model()
        except UserError as error:
            return [notice(str(error).replace(path, "this file") if Path(path).exists() else EXPIRED), *nothing]
        both, by_photo, by_text = model([{"text": caption, "image": photo}, {"image": photo}, caption])
        emojis = list(dict.fromkeys(each["emoji"] for each in both + by_photo))
        found = explain(model, caption or "", photo, chosen if chosen in emojis else emojis[0])
        results = {"From both": by_text and both, "From the photo": by_photo, "From the caption": by_text}
        legend = f"Red is where the photo says {found.emoji}"
        shown = gr.Image(overlay(photo, found.activation), label=legend, visible=True)  # type: ignore[arg-type]
        # A choice is left alone, since the visitor may have made another while this one was drawn.
        choice = gr.Radio(emojis, visible=True, **{} if chosen in emojis else {"value": found.emoji})
        return [charts(results), shown, choice]

    # A file, not an image: browsers cannot draw HEIC or TIFF, and Gradio would open it before we do.
    upload = gr.File(label="Photo", height=110, elem_id="photo")
    caption = gr.Textbox(label="Caption (optional)", info="The first photo loads the model, which takes a while.")
    with gr.Row():
        picture = gr.Image(height=280, interactive=False, buttons=["download"], visible=False, elem_id="activation")
        answers = gr.HTML(elem_id="answers", min_height=40)
    chosen = gr.Radio([], label="Map for", visible=False)
    with gr.Row():
        for name, text in CAPTIONS.items():
            example = str(EXAMPLES / f"{name}.jpg"), text
            button = gr.Button(f"Try the {name}", size="sm")
            button.click(lambda shown=example: shown, None, [upload, caption], api_visibility="private")
    gr.Markdown(f"<small>{CREDIT}</small>")
    changes, inputs = [upload.change, caption.submit, caption.blur, chosen.input], [upload, caption, chosen]
    gr.on(changes, describe, inputs, [answers, picture, chosen], trigger_mode="always_last", show_progress_on=answers)
