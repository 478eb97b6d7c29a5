"""The one rule for which of users' words may be stored in vectors and models."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import duckdb
import pyarrow as pa

from .. import text

LEAST_POSTS = 5
_number_or_id = re.compile(r"(\D*\d){5}|(?=.*\d).{8}|.{31}")


def is_number_or_id(word: str) -> bool:
    return bool(_number_or_id.match(word))


def shared_words(posts: Any) -> list[str]:
    """The words in five posts by two authors, commonest first, from a DuckDB relation of `tokens` and `author`.

    Posts by unknown authors count only among themselves, since they could all be a known author's.
    """
    query = f"""SELECT word FROM (SELECT unnest(list_distinct(string_split(tokens, ' '))) AS word, author FROM used)
                GROUP BY word
                HAVING (count(*) >= {LEAST_POSTS} AND min(author) != max(author))
                    OR count(*) - count(author) >= {LEAST_POSTS}
                ORDER BY count(*) DESC, word"""
    return [word for (word,) in posts.query("used", query).fetchall() if word and not is_number_or_id(word)]


def shared_words_in(texts: Iterable[str], authors: Sequence[Any]) -> list[str]:
    return shared_tokens_in((text.tokens(text.cleaned(each)) for each in texts), authors)


def shared_tokens_in(posts: Iterable[Iterable[str]], authors: Sequence[Any]) -> list[str]:
    columns = {
        "tokens": pa.array(list(map(" ".join, posts)), pa.string()),
        "author": pa.array([None if author is None else str(author) for author in authors], pa.string()),
    }
    with duckdb.connect() as db:
        return shared_words(db.from_arrow(pa.table(columns)))
