"""Results appear whole or not at all, and replace nothing but an earlier result of their kind."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from wrapt import lazy_import

from ..errors import UserError

filelock = lazy_import("filelock")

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
def _only_writer(out: Path) -> Iterator[None]:
    """With one writer at a time, scratch names can be fixed, so the next run clears what a killed one left."""
    out.resolve().parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(beside(out, "lock"), blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout as error:
        raise UserError(f"Another process is writing {out}") from error
    try:
        yield
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


@contextmanager
def new_file(out: Path, inputs: Iterable[Path] = (), overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch path that becomes `out` if the block ends well."""
    if out.is_dir():
        raise UserError(f"{out} is a folder. Name a file")
    if not overwrite:
        _refuse_input(out, inputs)
    scratch = beside(out, "partial")
    with _only_writer(out):
        try:
            yield scratch
            scratch.replace(out.resolve())
        finally:
            scratch.unlink(missing_ok=True)


def _marker(folder: Path) -> dict:
    return json.loads((folder / MARKER).read_text()) if (folder / MARKER).exists() else {"kind": None, "files": []}


def written_files(folder: Path) -> list[str]:
    """The files that we wrote there, if we made the folder."""
    return _marker(folder)["files"]


def _files(folder: Path) -> list[str]:
    return sorted(at.relative_to(folder).as_posix() for at in folder.rglob("*") if at.is_symlink() or at.is_file())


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
    with _only_writer(out):
        if earlier.exists() and not out.exists():  # a run was killed between the two renames below
            earlier.rename(out)
        check_folder(out, kind, inputs, overwrite)
        for leftover in (scratch, earlier):
            shutil.rmtree(leftover, ignore_errors=True)
        scratch.mkdir()
        try:
            yield scratch
            (scratch / MARKER).write_text(json.dumps({"kind": kind, "files": _files(scratch)}))
            if out.exists():
                for name in set(_files(out)) - set(written_files(out)) - set(_files(scratch)):
                    (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(out / name, scratch / name, follow_symlinks=False)
                out.rename(earlier)
            scratch.rename(out)
            shutil.rmtree(earlier, ignore_errors=True)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
