"""Upload a file, and download it with suggestions."""

from html import escape
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import gradio as gr

from ..errors import UserError
from ..files.formats import FORMATS
from ..files.reader import PostReader
from ..runtime.post_file import PostFile
from ..runtime.settings import RankingSettings

OUTPUTS = (".csv", ".xlsx", ".jsonl", ".parquet")


def add(pipeline: Any) -> None:
    def score(upload: str | None, column: str, encoding: str, kind: str, progress: gr.Progress = gr.Progress()) -> str:  # noqa: B008
        if upload is None:
            raise gr.Error("Choose a file first", print_exception=False)
        path = Path(upload)
        try:
            file = PostFile(path, PostReader(text_column=column, encoding=encoding))
            file.names_photos = False  # a visitor's file must not name paths on this machine
            out = Path(mkdtemp(dir=path.parent)) / f"{path.stem}-scored{kind}"
            file.predict(pipeline, out, RankingSettings(level=pipeline.labels.tasks[0]), progress=progress)
        except UserError as error:
            message = str(error).replace(upload, path.name)
            message = message.replace("--text-column", "the Text column box").replace("--encoding", "the Encoding box:")
            raise gr.Error(escape(message), print_exception=False) from error
        return str(out)

    upload = gr.File(label=f"Posts: {' '.join(FORMATS)}", file_types=list(FORMATS), elem_id="posts")
    with gr.Row():
        column = gr.Textbox("text", label="Text column")
        encodings = [("UTF-8", "utf-8"), ("UTF-16", "utf-16"), ("Windows (cp1252)", "cp1252")]
        encoding = gr.Dropdown(encodings, value="utf-8", label="Encoding")
        kind = gr.Dropdown(OUTPUTS, value=OUTPUTS[0], label="Download as")
    start = gr.Button("Score", variant="primary")
    scored = gr.File(label="Each row with its suggestions", elem_id="scored")
    start.click(score, [upload, column, encoding, kind], scored, concurrency_limit=1)
