"""Second pass of a build: drop, split and balance in DuckDB, which spills to disk."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ..errors import UserError
from .privacy import shared_words
from .rules import BuildRules
from .stored import SPLITS

MIN_USERS = 20
MIN_HELD_OUT = 0.04  # of the posts, in validation and in test, for a split by user to stand


def _side(hashed: str) -> str:
    return f"CASE {hashed} % 10 WHEN 0 THEN 'test' WHEN 1 THEN 'validation' ELSE 'train' END"


class Selection:
    """Decides each staged post's fate. Nothing depends on the order of rows or files."""

    def __init__(self, folder: Path, rules: BuildRules, excluded_keys: list[int]) -> None:
        self.rules = rules
        self.dropped: dict[str, int] = {}
        self.db = duckdb.connect(folder / "selection.db", config={"memory_limit": "1500MB"})
        self.db.execute("SET enable_progress_bar = false")
        self.db.read_parquet([str(path) for path in folder.glob("*.parquet")]).create_view("staged")
        self.db.register("excluded", pa.table({"key": pa.array(excluded_keys, pa.int64())}))
        self.db.execute(
            """CREATE TABLE posts AS SELECT id, key, opening, is_cut, draw, author, photo, given_split, uses, words,
               emojis[1] AS emoji, len(emojis) AS kinds FROM staged"""
        )
        self._drop("posts", "too few words", f"words = 0 AND photo IS NULL AND {rules.min_words} > 0")
        self._drop("posts", "excluded", "key IN (SELECT key FROM excluded)")
        if not rules.keep_duplicates:
            first = "SELECT arg_min(id, (kinds = 0, is_cut, -draw)) FROM posts GROUP BY key"
            self._drop("posts", "duplicate", f"id NOT IN ({first})")
            fullest = "SELECT arg_max(id, (NOT is_cut, words, draw)) FROM posts GROUP BY opening"
            self._drop("posts", "duplicate", f"is_cut AND photo IS NULL AND id NOT IN ({fullest})")
        self.users = self._one("SELECT count(DISTINCT author) FROM posts")
        self.by_user = self._can_split_by_user()
        self._split()
        self._choose()

    def _one(self, query: str) -> Any:
        return self.db.execute(query).fetchall()[0][0]

    def _drop(self, table: str, reason: str, condition: str) -> None:
        self.dropped[reason] = self.dropped.get(reason, 0) + self._one(f"DELETE FROM {table} WHERE {condition}")

    def _can_split_by_user(self) -> bool:
        if self.users < MIN_USERS or self.rules.split_column:
            return False
        query = f"SELECT {_side('coalesce(author, photo, key)')}, count(*) FROM posts GROUP BY 1"
        sizes = dict(self.db.execute(query).fetchall())
        total = sum(sizes.values())
        return min(sizes.get(split, 0) for split in SPLITS) >= MIN_HELD_OUT * total and sizes["train"] >= total / 2

    def _split(self) -> None:
        # One photo under two captions stays on one side.
        hashed = "coalesce(author, photo, key)" if self.by_user else "coalesce(photo, key)"
        self.db.execute(f"CREATE TABLE sided AS SELECT *, coalesce(given_split, {_side(hashed)}) AS split FROM posts")
        if self.rules.per_user:
            order = f"kinds != 1, words < {self.rules.min_words}, draw"
            beyond = f"row_number() OVER (PARTITION BY author ORDER BY {order}) > {self.rules.per_user}"
            extra = f"SELECT id FROM sided WHERE author IS NOT NULL QUALIFY {beyond}"
            self._drop("sided", "over the limit per user", f"id IN ({extra})")

    def _choose(self) -> None:
        rules = self.rules
        self.db.execute("CREATE TABLE chosen AS SELECT id, draw, emoji, kinds, uses, words, split, photo FROM sided")
        self._drop("chosen", "no emoji", "kinds = 0")
        self._drop("chosen", "several emojis", "uses > 1" if rules.one_emoji else "kinds > 1")
        self._drop("chosen", "too few words", f"words < {rules.min_words}")
        self.db.execute(
            f"""CREATE TABLE labels AS SELECT emoji, count(*) AS posts FROM chosen GROUP BY emoji
                HAVING posts >= {rules.min_per_emoji} AND bool_or(split = 'train')
                ORDER BY posts DESC, emoji LIMIT {rules.emojis}"""
        )
        self.available: dict[str, int] = dict(self.db.execute("FROM labels ORDER BY posts DESC, emoji").fetchall())
        self._drop("chosen", "rare emoji", "emoji NOT IN (SELECT emoji FROM labels)")
        if len(self.available) < 2:
            raise UserError(f"Fewer than two emojis have {rules.min_per_emoji} usable posts. Dropped: {self._losses()}")
        limit = min(rules.per_emoji or 2**62, min(self.available.values()) if rules.equal else 2**62)
        beyond = f"row_number() OVER (PARTITION BY emoji ORDER BY draw) > {limit}"
        self._drop("chosen", "balancing", f"id IN (SELECT id FROM chosen QUALIFY {beyond})")
        sizes = dict(self.db.execute("SELECT split, count(*) FROM chosen GROUP BY split").fetchall())
        if empty := [split for split in SPLITS if split not in sizes]:
            raise UserError(f"{sum(sizes.values())} posts leave no {empty[0]} split. Dropped: {self._losses()}")
        self.sizes = {split: sizes[split] for split in SPLITS}
        self.has_photos = self._one("SELECT count(photo) FROM chosen") > 0

    def _losses(self) -> str:
        return ", ".join(f"{count:,} ({reason})" for reason, count in self.dropped.items() if count) or "none"

    def _batches(self, query: str, size: int = 20_000) -> Iterator[pa.RecordBatch]:
        yield from self.db.sql(query).to_arrow_reader(size)

    def labelled(self, split: str) -> Iterator[pa.RecordBatch]:
        query = f"""SELECT text, emoji, chosen.photo FROM chosen JOIN staged USING (id)
                    WHERE split = '{split}' ORDER BY chosen.draw"""
        return self._batches(query, 500 if self.has_photos else 20_000)

    def with_emojis(self, split: str) -> Iterator[pa.RecordBatch]:
        """Every post on one side that has an emoji, however many and however rare."""
        # A number from 1 tells authors apart without carrying a hash that a name could be tested against.
        author = "CASE WHEN author IS NOT NULL THEN dense_rank() OVER (ORDER BY author) END"
        return self._batches(
            f"""SELECT text, emojis, source, number AS author FROM sided JOIN staged USING (id)
                LEFT JOIN (SELECT author, {author} AS number FROM (SELECT DISTINCT author FROM sided)) AS numbers
                ON numbers.author = sided.author WHERE split = '{split}' AND kinds > 0 ORDER BY sided.draw"""
        )

    def shared_words(self) -> list[str]:
        """Those of the training side that may be stored."""
        query = "SELECT tokens, sided.author FROM sided JOIN staged USING (id) WHERE split = 'train'"
        return shared_words(self.db.sql(query))

    def write_corpus(self, path: Path) -> None:
        """The training side's tokens, one post a line, in shuffled order."""
        with path.open("w", encoding="utf-8") as file:
            for batch in self._batches(
                "SELECT tokens FROM sided JOIN staged USING (id) WHERE split = 'train' ORDER BY sided.draw"
            ):
                file.write("\n".join(batch["tokens"].to_pylist()) + "\n")
