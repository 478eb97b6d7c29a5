"""Which files hold posts, and in which format."""

from collections.abc import Iterable
from pathlib import Path

from fsspec.utils import infer_compression

from ..errors import UserError
from .atomic import MARKER

FORMATS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".txt", ".xlsx")


def format_of(path: Path) -> str:
    name = path.name.lower()
    return Path(Path(name).stem if infer_compression(name) else name).suffix


def find_files(sources: Iterable[str | Path]) -> list[Path]:
    """The named files, and the readable files below the named folders."""
    files = []
    for source in map(Path, sources):
        if source.is_dir():
            below = [path for path in sorted(source.rglob("*")) if path.is_file()]
            # A data set built into the folder is a result, not more posts.
            results = {path.parent for path in below if path.name == MARKER}
            found = [
                path
                for path in below
                if format_of(path) in FORMATS
                and results.isdisjoint(path.parents)
                and not any(part.startswith((".", "~$")) for part in path.relative_to(source).parts)
            ]
            if not found:
                raise UserError(f"{source} holds no {', '.join(FORMATS)} file")
            files += found
        elif source.exists():
            files.append(source)
        else:
            raise UserError(f"{source} does not exist")
    return list(dict.fromkeys(files))
