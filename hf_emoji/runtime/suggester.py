"""The one prediction path: the calling conventions and the batching, over any backend."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched, islice, repeat
from typing import Any, NamedTuple, Protocol

import numpy as np
from tokenizers import Tokenizer

from ..checkpoints import MULTILINGUAL_MODEL
from ..errors import UserError
from ..models.labels import Labels
from ..models.layout import TokenLayout
from .history import History, history_of
from .ranking import Ranker, Suggestion, ranker_for
from .search import language_codes, matches
from .search_index import normalised
from .settings import ranking_settings
from .tokens import ids_of, similar_lengths, tokenize, word_counts

logger = logging.getLogger(__name__)

UNREADABLE = "The model suggests nothing for a post that it cannot read, such as one in another language"
WINDOW = 4096  # posts sorted together, which bounds memory
BATCH_POSTS, BATCH_WORDS, BATCH_PHOTOS = 256, 1024, 16


class Post(NamedTuple):
    text: str
    image: Any = None


def as_post(given: Any) -> Post:
    if isinstance(given, str):
        return Post(given)
    if isinstance(given, Post):
        return given
    if given is None or (isinstance(given, float) and np.isnan(given)) or type(given).__name__ == "NAType":
        return Post("")  # an empty cell
    if isinstance(given, Mapping):
        if "text" not in given and "image" not in given:
            raise UserError(f"A post needs a 'text' or an 'image' key; this one has {list(given)}")
        image = given.get("image")
        is_missing = isinstance(image, float | str) and (image != image or not image)
        return Post(as_post(given.get("text")).text, None if is_missing else image)
    if isinstance(given, int | float | np.number):
        return Post(str(given))
    if isinstance(given, os.PathLike) or hasattr(given, "getpixel"):
        return Post("", given)
    raise UserError(f"A post is a string, a photo or a dictionary of 'text' and 'image', not {type(given).__name__}")


def is_single(inputs: Any) -> bool:
    if hasattr(inputs, "iloc") and inputs.ndim == 2:
        raise UserError("Pass one column, such as frame['text'], or frame.to_dict('records')")
    return isinstance(inputs, str | bytes | Mapping | Post) or not (
        isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")
    )


class Backend(Protocol):
    """What runs the network: onnxruntime, or PyTorch."""

    reads_text: bool
    reads_photos: bool
    outputs: list[str]
    width: int  # of a post's vector
    threads: int  # batches to run side by side

    @property
    def scale(self) -> int:
        """Of a batch of texts, against the size that suits one core."""

    def __call__(self, input_ids: np.ndarray, photos: Sequence[Any], outputs: Sequence[str]) -> list[np.ndarray]: ...

    def emoji_rows(self) -> np.ndarray:
        """The emoji head's weights for text."""


class Suggester:
    defaults: dict[str, Any] = {}  # options for every call

    def __init__(self, config: dict[str, Any], tokenizer: Tokenizer, backend: Backend) -> None:
        if config["groups"] is None:
            raise UserError("This model has labels of its own, not emojis. Use the text-classification pipeline")
        self.labels, self.layout, self.backend = Labels(config), TokenLayout.of(config), backend
        self.reads_text, self.reads_photos, self.width = backend.reads_text, backend.reads_photos, backend.width
        self.guard = ["readable"] * ("readable" in backend.outputs)
        self.languages = frozenset(config.get("languages") or ())
        self.why_silent = UNREADABLE + f". For many languages, use {MULTILINGUAL_MODEL}" * (len(self.languages) < 2)
        self.has_explained_silence = False
        self.splitter = tokenizer
        self.splitter.no_padding()
        self.splitter.no_truncation()

    def run(
        self,
        posts: Iterable[Post],
        outputs: Sequence[str],
        then: Callable[..., Any] | None = None,
        keep_empty: bool = False,
    ) -> Iterable[tuple[np.ndarray, Any]]:
        """The rows of each batch, with its outputs or with `then(rows, *outputs)`.

        Posts with nothing to read are left out.
        """
        then = then or (lambda _, *answers: answers)
        # No object is kept for each post: that sets off full garbage collections, which take long beside torch.
        texts, photos = [], {}
        for row, (text, photo) in enumerate(posts):
            texts.append(text if self.reads_text else "")
            if photo is not None:
                photos[row] = photo
        if photos and not self.reads_photos:
            raise UserError("This model reads only text. For photos use emoji-fusion-en, or train a photo model")
        if len(texts) == 1:  # sorting, or waking the tokenizer's threads, would take longer than the work
            ids = ids_of(self.splitter, texts[0])
            if not (len(ids) > self.layout.special_tokens or photos or keep_empty):
                return []
            answers = self.backend(np.array([ids or [self.layout.padding_id]]), [*photos.values()], outputs)
            return [(rows := np.zeros(1, np.int64), then(rows, *answers))]
        tokens, has_photo = tokenize(self.splitter, texts), np.isin(np.arange(len(texts)), [*photos])
        sizes = word_counts(tokens, self.layout)
        limits = BATCH_POSTS * self.backend.scale, BATCH_WORDS * self.backend.scale
        batches = [
            *similar_lengths(np.flatnonzero(((sizes > 0) | keep_empty) & ~has_photo), sizes, *limits),
            *similar_lengths(np.flatnonzero(has_photo), sizes, BATCH_PHOTOS, BATCH_WORDS),
        ]

        def work(rows: np.ndarray) -> Any:
            theirs = [photos[row] for row in rows] if has_photo[rows[0]] else []
            return then(rows, *self.backend(tokens.padded(rows, self.layout.padding_id), theirs, outputs))

        if min(len(batches), self.backend.threads) < 2:
            return zip(batches, map(work, batches), strict=True)
        with ThreadPoolExecutor(self.backend.threads) as threads:  # none outlives the call, so forking is safe
            return list(zip(batches, threads.map(work, batches), strict=True))

    def _suggestions(
        self, inputs: Sequence[Any], ranker: Ranker, histories: list[History | None]
    ) -> list[list[Suggestion]]:
        def rank(rows: np.ndarray, logits: np.ndarray, readable: np.ndarray | None = None) -> list[list[Suggestion]]:
            ranked = ranker(logits, [histories[row] for row in rows.tolist()] if histories else ())
            if readable is None or readable.all():
                return ranked
            if not self.has_explained_silence:
                self.has_explained_silence = True
                logger.info(self.why_silent)
            return [result if is_read else [] for result, is_read in zip(ranked, readable.tolist(), strict=True)]

        results: dict[int, list[Suggestion]] = {}
        for rows, ranked in self.run(map(as_post, inputs), [ranker.output, *self.guard], rank):
            results.update(zip(rows.tolist(), ranked, strict=True))
        return [results.get(row, []) for row in range(len(inputs))]

    def _in_windows(self, inputs: Iterable[Any], ranker: Ranker, history: Any) -> Iterator[list[Suggestion]]:
        if isinstance(history, Iterable) and not isinstance(history, str | Mapping | History):
            history = list(history)
        is_one_each = isinstance(history, list) and not all(isinstance(each, str) for each in history)
        given = iter(history) if is_one_each else repeat(history_of(history))
        for window in batched(inputs, WINDOW):
            if len(histories := list(islice(given, len(window)))) < len(window):
                raise UserError("There are more posts than histories. Give one history for each post")
            yield from self._suggestions(window, ranker, _histories(window, histories))
        if is_one_each and list(given):
            raise UserError("There are more histories than posts. Give one history for each post")

    def __call__(self, inputs: Any, history: Any = None, **options: Any) -> Any:
        """Suggestions for a post, a list of them for many posts, or an iterator for an iterator.

        A post is a string, or a dictionary of "text", "image" and "history". `history` is the emojis that the user has
        sent, oldest first, or their counts; many posts can have one each. The options are those of `RankingSettings`.
        """
        ranker = ranker_for(self.labels, ranking_settings(self.defaults | options))
        if is_single(inputs):
            return self._suggestions([inputs], ranker, _histories([inputs], [history]))[0]
        results = self._in_windows(inputs, ranker, history)
        return results if isinstance(inputs, Iterator) else list(results)

    def search(self, query: str, history: Any = None, languages: Any = None, **options: Any) -> list[Suggestion]:
        """Emojis by name, keyword or shortcode, typed whole or in part. The model adds misspellings and meanings.

        It takes English words, and those of `languages`, which are the model's own unless you name others.
        """
        if not isinstance(query, str):
            raise UserError(f"A search takes a string, not {type(query).__name__}")
        ranker, sent = ranker_for(self.labels, ranking_settings(self.defaults | options)), history_of(history)
        matched = matches(query, self.searched(languages))
        found = ranker.found(matched, sent)
        if len(found) != ranker.options.top_k:
            for _, (logits, *readable) in self.run([Post(normalised(query))], ["logits", *self.guard]):
                found = ranker.found(matched, sent, logits) if all(readable) else found
        return found

    def searched(self, languages: Any) -> frozenset[str]:
        return self.languages if languages is None else language_codes(languages)

    def embed(self, inputs: Any) -> np.ndarray:
        """Post vectors: [width] for one post, [posts, width] for many. A post with nothing to read gets zeros."""
        if is_single(inputs):
            return self.embed([inputs])[0]
        parts = [np.zeros((0, self.width), np.float32)]
        for window in batched(inputs, WINDOW):
            parts.append(np.zeros((len(window), self.width), np.float32))
            for rows, (vectors,) in self.run(map(as_post, window), ["embedding"]):
                parts[-1][rows] = vectors
        return np.concatenate(parts)


def _histories(posts: Sequence[Any], given: list[Any]) -> list[History | None]:
    """A post's own history wins over the given one. Empty if no post has any."""
    pairs = zip(posts, given, strict=True)
    histories = [post.get("history", each) if isinstance(post, dict) else each for post, each in pairs]
    return [] if all(each is None for each in histories) else list(map(history_of, histories))
