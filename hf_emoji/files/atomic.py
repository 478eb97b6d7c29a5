"""Results appear whole or not at all, and replace nothing but an earlier result of their kind."""

import hashlib
import json
import logging
import re
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from wrapt import lazy_import

from ..errors import UserError

filelock, repocard = lazy_import("filelock"), lazy_import("huggingface_hub.repocard")
logger = logging.getLogger(__name__)

CARD, NEW_CARD = "README.md", "README.new.md"
MARKER = ".hf-emoji"  # says what kind of result a folder is, and which files in it are ours


def beside(path: Path, purpose: str) -> Path:
    """A hidden name on the same disk, where renaming is atomic."""
    path = path.resolve()
    return path.with_name(f".{path.name}.{purpose}")


def digest_of(paths: Iterable[Path], *facts: object) -> str:
    """A short name for these files' contents, so that a changed input never finds an old result."""
    digest = hashlib.sha256(ascii(facts).encode())
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _refuse_input(out: Path, inputs: Iterable[Path]) -> None:
    if out.exists() and any(source.exists() and out.samefile(source) for source in inputs):
        raise UserError(f"{out} is also the input. Choose another output, or pass --overwrite")


@contextmanager
def only_writer(out: Path, purpose: str = "lock") -> Iterator[None]:
    """With one writer at a time, scratch names can be fixed, so the next run clears what a killed one left."""
    out.resolve().parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(beside(out, purpose), blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout as error:
        raise UserError(f"Another process is writing {out}") from error
    try:
        yield
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def check_file(
    out: Path, inputs: Iterable[Path] = (), overwrite: bool = False, is_ours: Callable[[Path], bool] | None = None
) -> None:
    """Refuse an output file now, before any long work. `is_ours` knows an earlier result by its contents."""
    if out.is_dir():
        raise UserError(f"{out} is a folder. Name a file")
    if out.exists() and not overwrite:
        _refuse_input(out, inputs)
        if not out.stat().st_mode & stat.S_IWUSR:
            raise UserError(f"{out} is read-only. Choose another output, or pass --overwrite")
        if is_ours and out.stat().st_size and not is_ours(out):
            raise UserError(f"{out} exists and is no earlier result of this kind. Choose another, or pass --overwrite")


@contextmanager
def new_file(
    out: Path, inputs: Iterable[Path] = (), overwrite: bool = False, is_ours: Callable[[Path], bool] | None = None
) -> Iterator[Path]:
    """Yield a scratch path that becomes `out` if the block ends well. It takes the permissions of what it replaces."""
    check_file(out, inputs, overwrite, is_ours)
    scratch = beside(out, "partial")
    with only_writer(out):
        try:
            scratch.unlink(missing_ok=True)
            scratch.touch(0o600 if out.exists() else 0o666)
            yield scratch
            if out.exists():
                shutil.copymode(out, scratch)
            scratch.replace(out.resolve())
        finally:
            scratch.unlink(missing_ok=True)


def starts_with(pattern: bytes) -> Callable[[Path], bool]:
    """An `is_ours` that matches a file's first bytes."""

    def matches(path: Path) -> bool:
        with path.open("rb") as file:
            return bool(re.match(pattern, file.read(1000), re.DOTALL))

    return matches


def _marker(folder: Path) -> dict:
    return json.loads((folder / MARKER).read_text()) if (folder / MARKER).exists() else {"kind": None, "files": []}


def _files(folder: Path) -> list[str]:
    return sorted(at.relative_to(folder).as_posix() for at in folder.rglob("*") if at.is_symlink() or at.is_file())


def _is_edited(card: Path, marker: dict) -> bool:
    if not card.is_file():
        return False
    if "card" in marker or CARD not in marker["files"]:
        return digest_of([card]) != marker.get("card")
    return card.stat().st_mtime_ns > card.with_name(MARKER).stat().st_mtime_ns  # format 1 recorded no digest


def _keep_users_work(out: Path, scratch: Path) -> None:
    """Bring along whatever we did not write, an edited card, and the permissions."""
    marker, new = _marker(out), _files(scratch)
    if CARD in new and _is_edited(out / CARD, marker):
        (scratch / CARD).rename(scratch / NEW_CARD)
        kept, fresh = (repocard.RepoCard.load(path) for path in (out / CARD, scratch / NEW_CARD))
        for key in fresh.data.to_dict().keys() & {"configs", "model-index"}:  # programs read these
            kept.data[key] = fresh.data[key]
        kept.save(scratch / CARD)
        logger.warning(f"{out / CARD} was edited, so its text is kept. The new card is {NEW_CARD}")
    ours = {out / name for name in (*marker["files"], *_files(scratch), NEW_CARD)}

    def ignored(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name) in ours]

    shutil.copytree(out, scratch, symlinks=True, ignore=ignored, dirs_exist_ok=True)
    for name in new:
        if (out / name).is_file():
            shutil.copymode(out / name, scratch / name)


def check_folder(out: Path, kind: str, inputs: Iterable[Path] = (), overwrite: bool = False) -> None:
    """Refuse an output folder now, before any long work."""
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Name a folder")
    if Path.cwd().is_relative_to(out.resolve()):
        raise UserError(f"{out} holds the current folder, so it cannot be replaced. Name a folder of its own")
    if not overwrite and out.exists() and any(out.iterdir()):
        _refuse_input(out, inputs)
        if _marker(out)["kind"] != kind:
            raise UserError(f"{out} is no {kind} folder that hf-emoji made. Choose another, or pass --overwrite")


@contextmanager
def new_folder(out: Path, kind: str, inputs: Iterable[Path] = (), overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch folder that becomes `out` if the block ends well. Files that the user put in `out` stay."""
    out = out.resolve()
    scratch, earlier = beside(out, "partial"), beside(out, "earlier")
    with only_writer(out):
        if earlier.exists() and not out.exists():  # a run was killed between the two renames below
            earlier.rename(out)
        check_folder(out, kind, inputs, overwrite)
        for leftover in (scratch, earlier):
            shutil.rmtree(leftover, ignore_errors=True)
        scratch.mkdir(0o700 if out.exists() else 0o777)
        try:
            yield scratch
            card = {"card": digest_of([scratch / CARD])} if (scratch / CARD).exists() else {}
            (scratch / MARKER).write_text(json.dumps({"kind": kind, "files": _files(scratch), **card}))
            if out.exists():
                _keep_users_work(out, scratch)
                out.rename(earlier)
            scratch.rename(out)
            shutil.rmtree(earlier, ignore_errors=True)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
