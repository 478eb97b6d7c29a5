"""Carrying a trained model over to new labels and new words."""

from typing import Any

import numpy as np
import torch

from ..data.privacy import is_number_or_id
from ..models.layout import FORMAT_VERSION
from ..models.relabelling import relabelled
from ..models.words import EmojiWordModel
from ..parts import Parts
from ..runtime.tokens import tokenize
from .new_models import Ingredients, chosen, teach_spelling
from .vocabulary import Vocabulary, only_words

SURELY_A_SLIP = 4.0  # a look-up score


def carried_over(start: Parts, given: Ingredients) -> Parts:
    if isinstance(start.model, EmojiWordModel) and not start.model.config.pieces:
        start = _with_new_words(start, given)
    changes = chosen(dropout=given.settings.dropout, format_version=FORMAT_VERSION)
    return start._replace(model=relabelled(start.model, given.labels, **changes))


def _slips_among_rare_words(model: Any, vocabulary: Vocabulary) -> set[str]:
    """Such a word has a poor vector of its own, and is better read as the word that was meant."""
    rare = vocabulary.words[model.config.lookup_words :]
    parts = vocabulary.spelled(rare, model.config.max_word_length).long().split(1024)
    scores = [score for part in parts for score in model.lookup(part)[1].tolist()]
    return {word for word, score in zip(rare, scores, strict=True) if score > SURELY_A_SLIP}


@torch.no_grad()
def _with_new_words(start: Parts, given: Ingredients) -> Parts:
    """New words start at what their spelling gives now."""
    model: Any = start.model.eval()
    model.fold()
    old, encoder = Vocabulary.of(start.tokenizer, model.config.layout), model.word_encoder
    known, kept = set(old.words), old
    if model.lookup is None and model.guard is None:
        kept = old._replace(words=[word for word in old.words if not is_number_or_id(word)])
        teach_spelling(model, kept, given)
        slips = _slips_among_rare_words(model, kept) if model.lookup else set[str]()
        kept = kept._replace(words=[word for word in kept.words if word not in slips])
    added = only_words(word for word in given.words if word not in known)[: given.settings.max_words]

    ids = {token: number for number, token in enumerate(old.tokens)}
    rows = torch.tensor([ids[token] for token in kept.tokens])
    vectors, numbers = [encoder.table.weight[rows]], [encoder.numbers[rows]]
    encoder.table, encoder.numbers = torch.nn.Embedding.from_pretrained(vectors[0]), numbers[0]
    model.config.vocab_size, spelled = len(rows), tokenize(kept.tokenizer().backend_tokenizer, added)
    for batch in np.array_split(np.arange(len(added)), -(-len(added) // 1024)) if added else ():
        vector, number = encoder(model.read_words(torch.from_numpy(spelled.padded(batch))))
        vectors.append(vector[0])
        numbers.append(number[0])
    encoder.table = torch.nn.Embedding.from_pretrained(torch.cat(vectors), freeze=False)
    encoder.numbers = torch.cat(numbers)
    if model.guard:  # the kinds of unknown word follow the known ones
        evidence = model.guard.evidence
        model.guard.evidence = torch.cat([evidence[: len(rows)], torch.zeros(len(added)), evidence[len(rows) :]])
    model.config.vocab_size += len(added)
    return Parts(model, kept._replace(words=kept.words + added).tokenizer())
