"""First pass of a build: clean every post on all cores, and put the result on disk."""

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import batched, zip_longest
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from joblib import Parallel, delayed
from tqdm import tqdm

from .. import emojis
from .. import text as texts
from ..errors import UserError, require
from ..files.reader import PostReader, cell
from ..files.tables import Reading
from .markup import without_markup
from .rules import BuildRules
from .stored import SPLITS

logger = logging.getLogger(__name__)

CHUNK = 20_000
PHOTO_CHUNK = 200
PHOTO_SIDE = 512
SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "source": pa.string(),
        "text": pa.string(),
        "tokens": pa.string(),  # with the emojis in their places, for skip-gram
        "emojis": pa.list_(pa.string()),
        "uses": pa.int32(),
        "words": pa.int32(),
        "key": pa.int64(),  # shared by near-duplicates
        "opening": pa.int64(),  # shared by a post and a copy of it that was cut short
        "is_cut": pa.bool_(),
        "draw": pa.int64(),  # a stable random order
        "author": pa.int64(),
        "photo": pa.int64(),
        "given_split": pa.string(),
    }
)
OPENING_WORDS = 5
_cut_short = re.compile(r"(?:^RT\b.*(?:…|\.\.\.)|^.{100,}…)(?:\s+http\S*)?\W*$", re.DOTALL)
_repeated_letter = re.compile(r"([^\W\d])\1+")


class RawPost(NamedTuple):
    place: tuple[Path, int]
    source: str
    text: str
    user: str | None
    split: str | None
    image: Path | bytes | None


def stable_hash(value: str | bytes) -> int:
    data = value.encode("utf-8", "replace") if isinstance(value, str) else value
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest()) >> 1


def duplicate_key(words: Sequence[str]) -> str:
    """What near-duplicates share: they differ in punctuation, stretched letters, a leading RT or a long tail."""
    if words and words[0] == "rt":
        words = words[1:]
    if len(words) >= 10:  # in a long post, a changed number is a bot's counter
        words = [word for word in words if not word.isdigit()]
    return _repeated_letter.sub(r"\1", " ".join(words[:20]).replace("'", ""))


class Cleaned(NamedTuple):
    text: str
    tokens: str  # with the emojis among them
    emojis: list[str | None]
    # Hashtags stay whole in these two, so that a post's case decides neither its duplicates nor its side.
    words: list[str]
    identity: str


def clean(post: str) -> Cleaned:
    post = without_markup(post)
    found = [] if post.isascii() else emojis.find(post)
    stretches = emojis.split(post) if found else [post]
    stretches = [
        texts.strip_links(texts.without_strays(part if part.isascii() else emojis.remove(part))) for part in stretches
    ]
    whole, split = _joined(stretches, found), list(map(texts.split_hashtags, stretches))
    text, tokens = whole if split == stretches else _joined(split, found)
    return Cleaned(text, tokens, found, texts.words(whole[0]), "|".join(whole))


def _joined(stretches: list[str], found: list[str | None]) -> tuple[str, str]:
    stretches, tokens = list(map(texts.tidy, stretches)), []
    for stretch, emoji in zip_longest(stretches, found):
        if stretch:
            tokens += texts.tokens(stretch)
        if emoji and tokens[-1:] != [emoji]:
            tokens.append(emoji)
    return " ".join(filter(None, stretches)), " ".join(tokens)


def key_of(text: str) -> int:
    return stable_hash(duplicate_key(clean(text).words))


def _store_photo(image: Path | bytes, folder: Path) -> int:
    """Keep a small upright JPEG, which every reader opens and which carries no location or camera data."""
    from ..files.photos import open_photo

    photo = open_photo(image, PHOTO_SIDE)
    digest = stable_hash(photo.tobytes())
    photo.save(folder / f"{digest}.jpg", quality=95)
    return digest


def _stage_chunk(number: int, posts: list[RawPost], folder: Path) -> tuple[Counter[str], list[str]]:
    counts, problems, rows = Counter(rows=len(posts)), [], []
    for offset, post in enumerate(posts):
        text, tokens, found, words, identity = clean(post.text)
        counts["unknown emojis"] += found.count(None)
        distinct = list(dict.fromkeys(filter(None, found)))
        try:
            photo = None if post.image is None or not distinct else _store_photo(post.image, folder)
        except ValueError as error:
            counts["unreadable photo"] += 1
            problems.append(f"{post.place[0]}, row {post.place[1]}: {error}")
            continue
        key = stable_hash(duplicate_key(words) + (f"|{photo}" if photo else ""))
        opening = stable_hash(duplicate_key(words[: OPENING_WORDS + (words[:1] == ["rt"])]))
        is_cut = ("…" in post.text or post.text.startswith("RT")) and bool(_cut_short.match(post.text[:2000]))
        author = None if post.user is None else stable_hash(post.user)
        draw = stable_hash(f"{identity}|{post.user}|{photo}")
        sizes, hashes = (len(found), len(words)), (key, opening, is_cut, draw, author, photo)
        rows.append((number * CHUNK + offset, post.source, text, tokens, distinct, *sizes, *hashes, post.split))
    if rows:
        pq.write_table(pa.table(list(map(list, zip(*rows, strict=True))), schema=SCHEMA), folder / f"{number}.parquet")
    return counts, problems


def _raw_posts(
    files: Sequence[Path], names: Sequence[str], reader: PostReader, rules: BuildRules, reading: Reading
) -> Iterator[RawPost]:
    for path, name in zip(files, names, strict=True):
        for number, row in enumerate(reader.rows(path, reading), 1):
            user, split = reader.user(row, rules.user_column), None
            if rules.split_column and (split := cell(row, rules.split_column)) not in SPLITS:
                raise UserError(f"{path}, row {number}: '{rules.split_column}' is {split!r}, not in {SPLITS}")
            yield RawPost(
                (path, number), name.split(".")[0], reader.text(row), user, split, reader.image(row, path, reading)
            )


def _chunks(posts: Iterator[RawPost]) -> Iterator[list[RawPost]]:
    chunk: list[RawPost] = []
    for more in batched(posts, PHOTO_CHUNK):
        chunk += more
        if has_photos := any(post.image for post in more):
            require("photos")
        if has_photos or len(chunk) >= CHUNK:
            yield chunk
            chunk = []
    if chunk:
        yield chunk


def stage(
    files: Sequence[Path], names: Sequence[str], reader: PostReader, rules: BuildRules, folder: Path
) -> Counter[str]:
    """Write the cleaned posts and their photos into `folder`; return what was counted on the way."""
    totals: Counter[str] = Counter()
    chunks = _chunks(_raw_posts(files, names, reader, rules, reading := Reading()))
    workers = -1 if any(map(Path.is_dir, files)) or sum(path.stat().st_size for path in files) > 200_000 else 1
    jobs = (delayed(_stage_chunk)(number, chunk, folder) for number, chunk in enumerate(chunks))
    with tqdm(desc="Cleaning", unit=" posts", unit_scale=True, mininterval=1) as progress:
        for counts, problems in Parallel(workers, return_as="generator", batch_size=1)(jobs):
            totals.update(counts)
            progress.update(counts["rows"])
            for problem in problems:
                logger.warning(problem)
    logger.info(reading.summary())
    if totals["rows"] == totals["unreadable photo"]:
        raise UserError(f"No post could be read from {', '.join(map(str, files[:3]))}")
    return totals
