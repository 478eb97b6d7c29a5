"""The page, and how it is served."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import gradio as gr

from ..checkpoints import MULTILINGUAL_MODEL, PHOTO_MODEL, TEXT_MODEL
from ..loading import load
from . import explore, message, photo, score

MAX_UPLOAD = "100mb"
# None from other hosts; and emoji fonts before the default, which on Linux draws faces in black and white.
FONTS = ["Segoe UI", "Helvetica", "Arial", "Apple Color Emoji", "Segoe UI Emoji", "Noto Color Emoji", "sans-serif"]
KEEP_UPLOADS = 900  # seconds


def build(model: str = TEXT_MODEL, device: str | None = None) -> gr.Blocks:
    shown = load(model, device)
    for_photos = cache(lambda: shown if shown.reads_photos else load(PHOTO_MODEL, device))
    choices: message.Choices = {model: lambda: shown}
    if model == TEXT_MODEL:
        choices[MULTILINGUAL_MODEL] = cache(partial(load, MULTILINGUAL_MODEL, device))
    tabs = {
        "Type": shown.reads_text and partial(message.add, choices),
        "Photo": partial(photo.add, shown, for_photos),
        "Explore": partial(explore.add, shown),
        "Score a file": shown.reads_text and partial(score.add, choices),
    }
    expiry = KEEP_UPLOADS // 3, KEEP_UPLOADS
    with gr.Blocks(title="Emoji suggestions", analytics_enabled=False, delete_cache=expiry) as app:
        gr.Markdown(f"# Emoji suggestions\nFor messages and photos, from {len(shown.labels.emojis):,} emojis.")
        for name, add in tabs.items():
            if add:
                with gr.Tab(name):
                    add()
    return app.queue(default_concurrency_limit=4)


def launch(
    model: str = TEXT_MODEL, host: str | None = None, port: int | None = None, device: str | None = None, **options: Any
) -> gr.Blocks:
    """Without a host, Gradio takes GRADIO_SERVER_NAME, which a Space sets, or else 127.0.0.1."""
    app = build(model, device)
    app.launch(
        server_name=host,
        server_port=port,
        theme=gr.themes.Soft(font=FONTS, font_mono=FONTS),
        css_paths=[message.BAR / "bar.css", Path(__file__).with_name("style.css")],
        max_file_size=MAX_UPLOAD,
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        footer_links=["api"],
        **options,
    )
    return app
