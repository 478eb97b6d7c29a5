"""Uploading models, data sets and the Space."""

import json
import re
import shutil
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import HfApi, SpaceHardware, errors, get_token

from .cards import RECORD_FILE, write_card
from .checkpoints import SHIPPED, TEXT_MODEL
from .data.stored import REPORT_FILE, SPLITS, VECTORS_FILE, split_file
from .errors import UserError, require
from .files.atomic import CARD, new_folder
from .files.downloads import NO_TOKEN, explained
from .loading import load_pipeline, locate
from .runtime.folder import EXPORT_FILE, GRAPH_FILE, INT8_GRAPH_FILE, WEIGHTS_FILE

PACKAGE = Path(__file__).parent
SPACE = PACKAGE / "space" if (PACKAGE / "space").exists() else PACKAGE.parent / "spaces"  # in a wheel, in a checkout
STATIC_CARD = """---
title: Emoji suggestions
emoji: 🍕
sdk: static
---

Emoji suggestions and search from hf_emoji. The model runs in the page, and no text leaves it.
"""
MODEL_FILES = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "preprocessor_config.json",
    "processor_config.json",
    WEIGHTS_FILE,
    GRAPH_FILE,
    INT8_GRAPH_FILE,
    RECORD_FILE,
)
DATA_FILES = (
    CARD,
    REPORT_FILE,
    VECTORS_FILE,
    *(str(split_file(Path(), *each)) for each in product(SPLITS, (False, True))),
)


def push(
    what: str,
    to: str,
    public: bool = False,
    model: str | None = None,
    dry_run: Path | None = None,
    hosting: str | None = None,
) -> Iterator[str]:
    """Yields where each upload went. A Space's `hosting` may be "static" or "zero-gpu"."""
    if hosting and what not in ("space", "all"):
        raise UserError(f"--{hosting} goes with 'space' or 'all'")
    if not re.fullmatch(r"[\w.-]+" if what == "all" else r"[\w.-]+/[\w.-]+", to):
        raise UserError(f"'{to}' should be " + ("an account name alone" if what == "all" else "account/name"))
    if not dry_run and get_token() is None:
        raise UserError(NO_TOKEN)
    everything = {name: f"{to}/{name}" for name in SHIPPED} | {"space": f"{to}/emoji-suggestions"}
    uploads = everything if what == "all" else {what: to}
    for source, repository in uploads.items():
        if dry_run:
            with new_folder(
                out := dry_run / repository.split("/")[1] if what == "all" else dry_run, "upload"
            ) as folder:
                _stage(source, repository, folder, model, hosting)
            yield str(out)
        else:
            with TemporaryDirectory() as name:
                yield _upload(
                    Path(name), _stage(source, repository, Path(name), model, hosting), repository, public, hosting
                )


def _stage(source: str, repository: str, folder: Path, model: str | None, hosting: str | None) -> str:
    """Fill the folder, and return the kind of repository."""
    if source == "space" and hosting == "static":
        require("export")
        from .export.onnx import export_onnx

        with TemporaryDirectory() as scratch:
            export_onnx(model or TEXT_MODEL, web := Path(scratch) / "web", web=True)
            shutil.copytree(web, folder, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
        (folder / CARD).write_text(STATIC_CARD, "utf-8")
        return "space"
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
    if is_data and (Path(source) / "config.json").exists():
        raise UserError(f"{source} holds both a data set and a model. Give each a folder of its own")
    origin = Path(source) if is_data else locate(source)
    # What the user keeps in the folder besides is not ours to publish.
    for name in filter(lambda name: (origin / name).exists(), DATA_FILES if is_data else _model_files(origin)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(origin / name, folder / name)
    if (card := folder / "README.md").exists():
        card.write_text(
            re.sub(r'("emoji-prediction", model=)"[^"]*"', rf'\1"{repository}"', card.read_text("utf-8")), "utf-8"
        )
    return "dataset" if is_data else "model"


def _model_files(folder: Path) -> list[str]:
    if (folder / EXPORT_FILE).exists():
        return [EXPORT_FILE, "config.json", "tokenizer.json"]
    configs = [
        json.loads(path.read_bytes()) for name in ("", "processor_") for path in folder.glob(f"{name}config.json")
    ]
    code = [f"{entry.split('.')[0]}.py" for config in configs for entry in config.get("auto_map", {}).values()]
    for name in code:  # which grows by what each file imports
        source = (folder / name).read_text("utf-8") if (folder / name).exists() else ""
        code += {f"{module}.py" for module in re.findall(r"^from \.(\w+) import", source, re.MULTILINE)} - set(code)
    return [*MODEL_FILES, *code, *[CARD] * (folder / RECORD_FILE).exists()]


def _check_existing(hub: HfApi, folder: Path, kind: str, repository: str, public: bool) -> None:
    existing: Any = hub.repo_info(repository, repo_type=kind)
    if existing.private is False and not public:
        raise UserError(f"{repository} exists and is public. Pass --public to upload to it")
    held = {file.rfilename for file in existing.siblings or ()}
    for ours, theirs in ((EXPORT_FILE, WEIGHTS_FILE), (WEIGHTS_FILE, EXPORT_FILE)) if kind == "model" else ():
        if (folder / ours).exists() and theirs in held:
            raise UserError(f"{repository} holds {theirs}. A model and its export each need a repository of their own")
    if existing.private and public:
        hub.update_repo_settings(repository, private=False, repo_type=kind)


def _upload(folder: Path, kind: str, repository: str, public: bool, hosting: str | None) -> str:
    hub, sdk = HfApi(), None if kind != "space" else "static" if hosting == "static" else "gradio"
    hardware = SpaceHardware.ZERO_A10G if sdk and hosting == "zero-gpu" else None
    with explained(repository):
        if hub.repo_exists(repository, repo_type=kind):  # an account may update what it cannot create
            _check_existing(hub, folder, kind, repository, public)
            if hardware:
                hub.request_space_hardware(repository, hardware)
        else:
            try:
                hub.create_repo(repository, private=not public, repo_type=kind, space_sdk=sdk, space_hardware=hardware)
            except errors.HfHubHTTPError as error:
                if sdk and error.response.status_code == 402:
                    raise UserError(
                        "The Hub hosts a Gradio Space only on a paid plan or on ZeroGPU; a static Space is free. "
                        "Pass --static, or --zero-gpu if your account has that"
                    ) from error
                raise
        # A graph left by another model would be run with the new weights.
        commit: dict[str, Any] = {"commit_message": "Upload with hf-emoji", "delete_patterns": "graph*.onnx"}
        hub.upload_folder(repo_id=repository, folder_path=folder, repo_type=kind, **commit)
    return f"{hub.endpoint}/{'' if kind == 'model' else f'{kind}s/'}{repository} ({'public' if public else 'private'})"
