"""Upload a file, and download it with suggestions."""

from contextlib import closing
from html import escape
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp
from threading import Event
from typing import Any

import gradio as gr

from ..errors import UserError
from ..files.formats import FORMATS
from ..files.reader import MissingColumnError, PostReader, cell
from ..files.tables import plain
from ..runtime.post_file import PostFile
from ..runtime.settings import RankingSettings
from .charts import notice
from .message import Choices
from .photo import EXPIRED

OUTPUTS = (".xlsx", ".csv", ".jsonl", ".parquet")
ENCODINGS = [("UTF-8", "utf-8"), ("Windows (cp1252)", "cp1252"), ("UTF-16", "utf-16-le")]
LIKELY_COLUMNS = ("text", "message", "post", "content", "body", "comment", "caption", "tweet")
PREVIEW_ROWS = 8


def _checked(upload: str | None) -> Path:
    """Compressed files are not taken, since the upload limit would then mean nothing."""
    if upload is None:
        raise UserError("Choose a file first.")
    if not Path(upload).exists():
        raise UserError(EXPIRED)
    if Path(upload).suffix.lower() not in FORMATS:
        raise UserError(f"This page reads {', '.join(FORMATS)}. If the file is compressed, unpack it first.")
    return Path(upload)


def _explained(error: UserError, upload: str | None) -> str:
    if isinstance(error.__cause__, UnicodeError):
        return notice("The file is not in the chosen encoding. Choose another in the Encoding box.")
    message = str(error).replace("--text-column", "the Text column box")
    return notice(message.replace(upload, Path(upload).name) if upload else message)


def _columns(path: Path, encoding: str) -> list[str]:
    try:
        with closing(PostReader(encoding=encoding).rows(path)) as rows:
            return list(next(rows, {}))
    except MissingColumnError as error:
        return error.columns


def _preview(out: Path, column: str) -> str:
    def shown(value: Any) -> str:
        return escape(" ".join(each["emoji"] for each in value) if isinstance(value, list) else str(value or "")[:200])

    with closing(PostReader(text_column=column).rows(out)) as rows:
        cells = [(shown(cell(row, column)), shown(row["predictions"])) for row in islice(rows, PREVIEW_ROWS)]
    lines = "".join(f"<tr><td>{text}</td><td>{emojis}</td></tr>" for text, emojis in cells)
    return f'<table class="preview"><tr><th>{escape(column)}</th><th>Suggestions</th></tr>{lines}</table>'


def add(models: Choices) -> None:
    running: dict[str, Event] = {}  # for each visitor who has a job, what cancels it

    def offer_columns(upload: str | None, encoding: str = "utf-8") -> list[Any]:
        try:
            columns, message = _columns(_checked(upload), encoding) if upload else [], ""
        except UserError as error:
            columns, message = [], _explained(error, upload)
        likely = [column for name in LIKELY_COLUMNS for column in columns if plain(column) == name]
        return [gr.Dropdown(columns, value=next(iter(likely + columns), "text")), encoding, None, message]

    def score(
        upload: str | None,
        column: str,
        encoding: str,
        kind: str,
        model_name: str,
        request: gr.Request,
        progress: gr.Progress = gr.Progress(),  # noqa: B008
    ) -> Any:
        if running.setdefault(request.session_hash, cancelled := Event()) is not cancelled:
            return gr.skip()

        def report(share: float) -> None:
            if cancelled.is_set():
                raise UserError("Cancelled.")
            progress(share, "Scoring")

        try:
            report(0)
            file = PostFile(path := _checked(upload), PostReader(text_column=column, encoding=encoding))
            file.names_photos = False  # a visitor's file must not name paths on this machine
            out = Path(mkdtemp(dir=path.parent)) / f"{path.stem}-scored{kind}"
            model = models[model_name]()
            file.predict(model, out, RankingSettings(level=model.labels.tasks[0]), progress=report)
            return str(out), notice(file.reading.summary(file.length)) + _preview(out, column), gr.Timer(active=True)
        except UserError as error:
            return None, _explained(error, upload), gr.skip()
        finally:
            del running[request.session_hash]

    def cancel(request: gr.Request) -> None:
        running.get(request.session_hash, Event()).set()

    def expire(result: str | None) -> Any:
        return (None, notice(EXPIRED), gr.Timer(active=False)) if result and not Path(result).exists() else gr.skip()

    upload = gr.File(label="CSV, Excel, JSON, Parquet or text", height=160, elem_id="posts")
    with gr.Row():
        column = gr.Dropdown([], value="text", label="Text column", allow_custom_value=True)
        encoding = gr.Dropdown(ENCODINGS, value="utf-8", label="Encoding")
        kind = gr.Dropdown(OUTPUTS, value=OUTPUTS[0], label="Download as")
        chosen = gr.Dropdown(list(models), value=next(iter(models)), label="Model", visible=len(models) > 1)
    with gr.Row():
        start, stop = gr.Button("Score", variant="primary"), gr.Button("Cancel")
    scored = gr.File(label="Each row with its suggestions", height=110, interactive=False, elem_id="scored")
    status, watch, private = gr.HTML(elem_id="status"), gr.Timer(10, active=False), {"api_visibility": "private"}
    offered, results = [column, encoding, scored, status], [scored, status, watch]
    upload.change(offer_columns, upload, offered, show_progress="hidden", **private)
    encoding.input(offer_columns, [upload, encoding], offered, show_progress="hidden", **private)
    # Jobs run side by side, so that a small one never waits for a large one.
    start.click(score, [upload, column, encoding, kind, chosen], results, concurrency_limit=16, show_progress_on=scored)
    stop.click(cancel, queue=False, **private)
    watch.tick(expire, scored, results, show_progress="hidden", **private)
