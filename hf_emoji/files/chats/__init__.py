"""Chat exports, as the zip, folder or file that each app gives.

Each app's module has the `SUFFIX` of the files that hold messages; `looks_like(start)`; and
`messages(text, name)`, which gives each message's text and sender, or None for one that no person typed.
"""

import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...errors import UserError
from ..decoding import decoded, members
from ..tables import Reading
from . import discord, messenger, slack, telegram, whatsapp

APPS: dict[str, Any] = {
    "whatsapp": whatsapp,
    "telegram": telegram,
    "slack": slack,
    "discord": discord,
    "messenger": messenger,
}
START = 100_000  # bytes, enough to recognise a file by


def _entries(source: Path) -> Iterator[Any]:
    """Paths on disk or in a zip."""
    if source.is_dir():
        for path in sorted(source.rglob("*")):
            if path.is_file() and not path.name.startswith("."):
                yield from _entries(path)
    elif source.suffix.lower() == ".zip" and zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            yield from (zipfile.Path(archive, name) for name in sorted(members(archive)))
    elif source.is_file():
        yield source


def _app_of(entry: Any, among: Iterable[str]) -> str | None:
    if not (apps := [app for app in among if entry.name.lower().endswith(APPS[app].SUFFIX)]):
        return None
    with entry.open("rb") as file:
        start = "".join(decoded([file.read(START)], "utf-8", "replace"))
    return next((app for app in apps if APPS[app].looks_like(start)), None)


def refuse_chats(sources: Iterable[str | Path]) -> None:
    for source in sources:
        for entry in _entries(Path(source)):
            if app := _app_of(entry, APPS):
                raise UserError(f"{source} is or holds a chat export. Pass --format {app}, or plain if it is none")


def chat_files(sources: Iterable[str | Path], app: str) -> list[Path]:
    for source in (paths := list(map(Path, sources))):
        if not source.exists():
            raise UserError(f"{source} does not exist")
        if not any(_app_of(entry, [app]) for entry in _entries(source)):
            refuse_chats([source])
            raise UserError(f"{source} holds no {app} chat. Export it as {APPS[app].SUFFIX}, not as HTML")
    return list(dict.fromkeys(paths))


def chat_rows(source: Path, app: str, encoding: str, reading: Reading) -> Iterator[tuple[str, str | None]]:
    for entry in _entries(*chat_files([source], app)):
        if not _app_of(entry, [app]):
            reading.skipped["files that hold no messages"] += 1
            continue
        try:
            for message in APPS[app].messages("".join(decoded([entry.read_bytes()], encoding)), entry):
                if message and message[0].strip():
                    yield message[0].strip(), message[1]
                else:
                    reading.skipped["system lines, bots' and forwarded messages, and media"] += 1
        except (AttributeError, KeyError, TypeError) as error:
            raise UserError(f"{entry} is not laid out as a {app} export ({error!r})") from error
