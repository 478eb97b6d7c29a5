"""Uploading models, data sets and the Space."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import HfApi, errors, get_token

from ..checkpoints import SHIPPED
from ..data.stored import REPORT_FILE
from ..errors import UserError
from ..files.atomic import new_folder, written_files
from ..loading import load_pipeline, locate
from .access import NO_TOKEN, explained
from .cards import RECORD_FILE, write_card

PACKAGE = Path(__file__).parents[1]
SPACE = PACKAGE / "space" if (PACKAGE / "space").exists() else PACKAGE.parent / "spaces"  # in a wheel, in a checkout
REPOSITORY_FILES = (
    "README.md",
    "config.json",
    "*_config.json",
    "tokenizer.json",
    "training.json",
    "build.json",
    "*.py",
    "*.safetensors",
    "*.onnx",
    "*/*-of-*.parquet",
)


def push(
    what: str, to: str, public: bool = False, model: str | None = None, dry_run: Path | None = None
) -> Iterator[str]:
    """Yields where each upload went."""
    if not re.fullmatch(r"[\w.-]+" if what == "all" else r"[\w.-]+/[\w.-]+", to):
        raise UserError(f"'{to}' should be " + ("an account name alone" if what == "all" else "account/name"))
    if not dry_run and get_token() is None:
        raise UserError(NO_TOKEN)
    uploads = (
        {name: f"{to}/{name}" for name in SHIPPED} | {"space": f"{to}/emoji-suggestions"}
        if what == "all"
        else {what: to}
    )
    for source, repository in uploads.items():
        if dry_run:
            with new_folder(
                out := dry_run / repository.split("/")[1] if what == "all" else dry_run, "upload"
            ) as folder:
                _stage(source, repository, folder, model)
            yield str(out)
        else:
            with TemporaryDirectory() as name:
                yield _upload(Path(name), _stage(source, repository, Path(name), model), repository, public)


def _stage(source: str, repository: str, folder: Path, model: str | None) -> str:
    """Fill the folder, and return the kind of repository."""
    if source == "space":
        # The package is not on PyPI, so the Space carries it beside app.py.
        ignored = shutil.ignore_patterns("__pycache__", ".*", "space")
        shutil.copytree(SPACE, folder, ignore=ignored, dirs_exist_ok=True)
        shutil.copytree(PACKAGE, folder / PACKAGE.name, ignore=ignored)
        if model:
            (folder / "model.txt").write_text(model)
        return "space"
    if source in SHIPPED and not Path(source).exists():
        load_pipeline(source, "cpu").save_pretrained(folder)
        write_card(folder, repository, json.loads((locate(source) / RECORD_FILE).read_text("utf-8")))
        return "model"
    is_data = (Path(source) / REPORT_FILE).exists()
    origin = Path(source) if is_data else locate(source)
    # What the user keeps in the folder besides is not ours to publish.
    for name in written_files(origin) or [
        str(path.relative_to(origin)) for pattern in REPOSITORY_FILES for path in origin.glob(pattern)
    ]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(origin / name, folder / name)
    if (card := folder / "README.md").exists():
        card.write_text(
            re.sub(r'("emoji-prediction", model=)"[^"]*"', rf'\1"{repository}"', card.read_text("utf-8")), "utf-8"
        )
    return "dataset" if is_data else "model"


def _upload(folder: Path, kind: str, repository: str, public: bool) -> str:
    hub = HfApi()
    with explained(repository):
        try:
            hub.create_repo(
                repository, private=not public, repo_type=kind, space_sdk="gradio" if kind == "space" else None
            )
        except errors.HfHubHTTPError as error:
            if error.response.status_code != 409:
                raise
            private = hub.repo_info(repository, repo_type=kind).private
            if private is False and not public:
                raise UserError(f"{repository} exists and is public. Pass --public to upload to it") from error
            if private and public:
                hub.update_repo_settings(repository, private=False, repo_type=kind)
        hub.upload_folder(repo_id=repository, folder_path=folder, repo_type=kind, commit_message="Upload with hf-emoji")
    return f"{hub.endpoint}/{'' if kind == 'model' else f'{kind}s/'}{repository} ({'public' if public else 'private'})"
