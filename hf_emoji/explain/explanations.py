"""Attention over words, and class activation maps over photos."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..emojis import find
from ..errors import UserError
from ..inference.ranking import Suggestion
from ..inference.tokens import MAX_TOKENS, ids_of, readable


@dataclass(frozen=True)
class Word:
    text: str
    start: int  # in code points, into the post as typed
    end: int
    known: bool
    attention: float  # its share of the post's vector
    from_characters: float  # the weight of its spelling against its own embedding


@dataclass(frozen=True)
class Explanation:
    text: str
    suggestions: list[Suggestion]
    words: list[Word]  # empty unless the model has word attention
    photo: Any = None
    emoji: str | None = None  # whose map it is
    activation: np.ndarray | None = None  # [rows, columns] over the whole photo: each place's logit, less the bias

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


def attending_model(pipeline: Any) -> Any:
    """The pipeline's BiLSTM with word attention, or None."""
    model = getattr(pipeline, "model", None)
    model = getattr(model, "text_side", model)
    return model if model is not None and getattr(model.config, "word_attention", False) else None


def explain(pipeline: Any, text: str = "", image: Any = None, emoji: str | None = None) -> Explanation:
    """For a photo, the map is that of `emoji`, or of the first suggestion."""
    if image is not None:
        from ..files.photos import open_photo

        image = open_photo(image)
    elif attending_model(pipeline) is None:
        raise UserError("This model has no word attention to show. A BiLSTM has; a photo model explains photos")
    suggestions = pipeline({"text": text, "image": image}, level=pipeline.labels.tasks[0])
    words = _words(pipeline, text) if attending_model(pipeline) else []
    if image is None:
        return Explanation(text, suggestions, words)
    asked = next(iter(find(emoji)), None) if emoji else suggestions[0]["emoji"]
    if asked not in pipeline.labels.emojis or "emoji" not in pipeline.labels.tasks:
        raise UserError(f"The model does not predict {emoji or 'emojis'}")
    with_caption = bool(ids_of(pipeline.splitter, text))
    return Explanation(
        text,
        suggestions,
        words,
        image,
        asked,
        _activation(pipeline, image, pipeline.labels.emojis.index(asked), with_caption),
    )


def _words(pipeline: Any, text: str) -> list[Word]:
    import torch

    model, encoding = attending_model(pipeline), pipeline.splitter.encode(readable(text))
    ids, inside = encoding.ids[:MAX_TOKENS], model.config.inside_word
    tokens = [(token, span) for token, span in zip(ids, encoding.offsets, strict=False) if token]
    if not tokens:
        return []
    spans: list[tuple[int, int, bool]] = []
    for token, (start, end) in tokens:
        spans.append(
            (spans.pop()[0], end, False) if token in inside else (start, end, token != pipeline.tokenizer.unk_token_id)
        )
    with torch.inference_mode():
        output = model(torch.tensor([ids], device=model.device), output_attentions=True)
    weights = zip(spans, output.word_attention[0].tolist(), output.feature_attention[0, :, 1].tolist(), strict=True)
    return [
        Word(text[start:end], start, end, known, attention, gate) for (start, end, known), attention, gate in weights
    ]


def _activation(pipeline: Any, photo: Any, label: int, with_caption: bool) -> np.ndarray:
    """Classify each place of the last feature map alone. Under average pooling that is exactly Zhou et al.'s map."""
    import torch

    model = pipeline.model
    side = getattr(model, "image_side", model)
    weights = (model if with_caption else side).heads["emoji"].weight[label, -side.width :]
    with torch.inference_mode():
        features = side.backbone.forward_features(
            pipeline.model_inputs(np.zeros((1, 1), np.int64), [photo])["pixel_values"]
        )[0]
        if features.dim() == 2:  # a transformer's tokens: each patch stands in for the class tokens too
            extra = getattr(side.backbone, "num_prefix_tokens", 0)
            places, rows = features[extra:, None].expand(-1, extra + 1, -1), round((len(features) - extra) ** 0.5)
        elif getattr(side.backbone, "output_fmt", "NCHW") == "NHWC":
            places, rows = features.flatten(0, 1)[:, None, None], features.shape[0]
        else:
            places, rows = features.flatten(1).t()[..., None, None], features.shape[1]
        return (side.pool(places) @ weights).view(rows, -1).float().cpu().numpy()
