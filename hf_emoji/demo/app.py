"""The page, and how it is served."""

from functools import cache
from pathlib import Path
from typing import Any

import gradio as gr
from pillow_heif import register_heif_opener

from ..checkpoints import PHOTO_MODEL, TEXT_MODEL
from ..loading import load
from . import explore, message, photo, score

MAX_UPLOAD = "100mb"
# None from other hosts; and emoji fonts before the default, which on Linux draws faces in black and white.
FONTS = ["Segoe UI", "Helvetica", "Arial", "Apple Color Emoji", "Segoe UI Emoji", "Noto Color Emoji", "sans-serif"]
KEEP_UPLOADS = 900  # seconds


def build(model: str = TEXT_MODEL) -> gr.Blocks:
    pipeline = load(model)
    photo_pipeline = cache(lambda: pipeline if pipeline.reads_photos else load(PHOTO_MODEL))
    with gr.Blocks(
        title="Emoji suggestions", analytics_enabled=False, delete_cache=(KEEP_UPLOADS // 3, KEEP_UPLOADS)
    ) as app:
        gr.Markdown(f"# Emoji suggestions\nFor messages and photos, from {len(pipeline.labels.emojis):,} emojis.")
        tabs = {"Type": message, "Photo": photo, "Explore": explore, "Score a file": score}
        for name, tab in tabs.items():
            if pipeline.reads_text or tab in (photo, explore):
                with gr.Tab(name):
                    tab.add(photo_pipeline if tab is photo else pipeline)
    return app.queue(default_concurrency_limit=4)


def launch(model: str = TEXT_MODEL, host: str | None = None, port: int | None = None, **options: Any) -> gr.Blocks:
    """Without a host, Gradio takes GRADIO_SERVER_NAME, which a Space sets, or else 127.0.0.1."""
    register_heif_opener()  # Gradio opens each uploaded photo before we do
    app = build(model)
    app.launch(
        server_name=host,
        server_port=port,
        theme=gr.themes.Soft(font=FONTS, font_mono=FONTS),
        css_paths=Path(__file__).with_name("style.css"),
        max_file_size=MAX_UPLOAD,
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        footer_links=["api"],
        **options,
    )
    return app
