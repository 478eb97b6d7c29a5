"""Attention over words, and class activation maps over photos."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ..emojis import find
from ..errors import UserError
from ..models.layout import PADDING, UNKNOWN
from ..runtime.ranking import Suggestion
from ..runtime.suggester import Suggester
from ..runtime.tokens import MAX_TOKENS, readable
from ..text import tidy, tokens


@dataclass(frozen=True)
class Word:
    text: str
    start: int  # in code points, into the post as typed
    end: int
    known: bool
    attention: float  # its share of the post's vector
    from_characters: float  # the weight of its spelling against its own embedding
    read_as: str | None = None  # the known word that an unknown one was taken for


@dataclass(frozen=True)
class Explanation:
    text: str
    suggestions: list[Suggestion]
    words: list[Word]  # empty unless the model has word attention
    photo: Any = None
    emoji: str | None = None  # whose map it is
    activation: np.ndarray | None = None  # [rows, columns] over the whole photo, highest where it shows the emoji

    def as_dict(self) -> dict[str, Any]:
        photo = {} if self.activation is None else {"emoji": self.emoji, "activation": self.activation}
        return {"text": self.text, "suggestions": self.suggestions, "words": list(map(asdict, self.words)), **photo}

    def pieces(self) -> list[tuple[str, Word | None]]:
        """The whole text in order, with None for what the model does not read."""
        pieces: list[tuple[str, Word | None]] = []
        done = 0
        for word in self.words:
            # One character, such as ½, can normalise to several words.
            if word.end > done:
                pieces += [(self.text[done : word.start], None), (self.text[max(done, word.start) : word.end], word)]
                done = word.end
        return [piece for piece in [*pieces, (self.text[done:], None)] if piece[0]]


def has_attention(suggester: Suggester) -> bool:
    return "word_attention" in suggester.backend.outputs


def explain(pipeline: Any, text: str = "", image: Any = None, emoji: str | None = None) -> Explanation:
    """`pipeline` is any `Suggester`. For a photo, the map is that of `emoji`, or of the first suggestion."""
    if image is not None:
        from ..files.photos import open_photo

        image = open_photo(image)
    elif not has_attention(pipeline):
        raise UserError("This model has no word attention to show. A BiLSTM has; a photo model explains photos")
    suggestions = pipeline({"text": text, "image": image}, level=pipeline.labels.tasks[0])
    words = _words(pipeline, text) if has_attention(pipeline) else []
    if image is None:
        return Explanation(text, suggestions, words)
    asked = next(iter(find(emoji)), None) if emoji else suggestions[0]["emoji"]
    if asked not in pipeline.labels.emojis or "emoji" not in pipeline.labels.tasks:
        raise UserError(f"The model does not predict {emoji or 'emojis'}")
    label, with_caption = pipeline.labels.emojis.index(asked), bool(text and pipeline(text))
    return Explanation(text, suggestions, words, image, asked, pipeline.backend.activation(image, label, with_caption))


def _words(suggester: Suggester, text: str) -> list[Word]:
    encoding = suggester.splitter.encode(readable(text))
    ids, inside = encoding.ids[:MAX_TOKENS], suggester.layout.inside_word
    spans: list[tuple[int, int, bool]] = []
    for token, (start, end) in zip(ids, encoding.offsets, strict=False):
        if token != PADDING:
            spans.append((spans.pop()[0], end, False) if token in inside else (start, end, token != UNKNOWN))
    if not spans:
        return []
    attention, gates, found = suggester.backend(
        np.array([ids]), [], ["word_attention", "feature_attention", "word_ids"]
    )
    weights = zip(spans, attention[0].tolist(), gates[0, :, 1].tolist(), found[0].tolist(), strict=True)
    token_of = suggester.splitter.id_to_token
    words = [
        Word(text[start:end], start, end, known, share, gate, None if known or word == UNKNOWN else token_of(word))
        for (start, end, known), share, gate, word in weights
    ]
    return words if inside else _whole_words(words, text)


def _whole_words(pieces: list[Word], text: str) -> list[Word]:
    """Sub-word pieces join again, and their attention adds up."""
    words: list[Word] = []
    for piece in pieces:
        if words and (last := words[-1]).end >= piece.start:
            joined = text[last.start : piece.end]
            if last.end > piece.start or len(tokens(tidy(joined))) == 1:
                attention, known = last.attention + piece.attention, last.known and piece.known
                piece = replace(words.pop(), text=joined, end=piece.end, known=known, attention=attention)
        words.append(piece)
    return words
