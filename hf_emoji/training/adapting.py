"""Carrying a trained model over to new labels and new words."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..inference.tokens import Ragged
from ..models.base import EmojiModel
from ..models.configuration import EmojiConfig
from ..models.words import group_words
from .starting import Parts
from .vocabulary import count_tokens, with_new_words


def _log_shares(config: EmojiConfig, task: str) -> Tensor:
    return torch.tensor(config.prior_of(task)).log()


def _recipe(old: EmojiConfig, new: EmojiConfig, task: str) -> tuple[str, Tensor]:
    """The old head to start from, and how much of each of its rows goes into each new row.

    A label takes the mean of its emojis. An emoji that the model never knew takes the mean of its sub-category.
    """
    unchanged = task in old.tasks and all(
        old.of_each_emoji(each) == new.of_each_emoji(each) for each in ("emoji", task)
    )
    source = "emoji" if "emoji" in old.tasks and not unchanged else task
    columns = {name: number for number, name in enumerate(old.labels_of(source))}
    rows = {name: number for number, name in enumerate(new.labels_of(task))}
    known = dict(zip(old.of_each_emoji("emoji"), old.of_each_emoji(source), strict=True))
    kin = list(zip(old.of_each_emoji("subcategory"), old.of_each_emoji(source), strict=True))
    mix = torch.zeros(len(rows), len(columns))
    for emoji, name, subcategory in zip(*map(new.of_each_emoji, ("emoji", task, "subcategory")), strict=True):
        for column in [known[emoji]] if emoji in known else [column for group, column in kin if group == subcategory]:
            mix[rows[name], columns[column]] += 1
    return source, mix / mix.sum(1, keepdim=True).clamp(min=1)


@torch.no_grad()
def relabelled(model: EmojiModel, labels: dict[str, Any], **changes: Any) -> EmojiModel:
    """A copy with these labels and their prior, which keeps what the model knows of shared emojis."""
    old = model.config
    copy = type(model)(type(old)(**old.architecture() | changes, **labels))
    before, after = model.state_dict(), copy.state_dict()
    after.update({name: tensor for name, tensor in before.items() if "heads" not in name.split(".")})
    for task in copy.config.tasks:
        source, mix = _recipe(old, copy.config, task)
        for side in ("", "text_side.", "image_side."):
            if (head := f"{side}heads.{source}") + ".weight" in before:
                after[f"{side}heads.{task}.weight"] = mix @ before[f"{head}.weight"].float()
                after[f"{side}heads.{task}.bias"] = mix @ (
                    before[f"{head}.bias"] - _log_shares(old, source)
                ) + _log_shares(copy.config, task)
    copy.load_state_dict(after)
    return copy


@torch.no_grad()
def with_words_of(parts: Parts, posts: Sequence[str]) -> Parts:
    """Give the posts' frequent unknown words rows of their own, starting at what their spelling gives now."""
    model: Any = parts.model
    tokenizer, added = with_new_words(parts.tokenizer, count_tokens(posts))
    encoder = model.word_encoder
    encoder.fold()
    if added:
        spelled = Ragged.of(parts.tokenizer(added)["input_ids"]).padded(torch.arange(len(added)).numpy())
        vectors, numbers = encoder.eval()(group_words(torch.from_numpy(spelled), None, model.config))
        encoder.table = torch.nn.Embedding.from_pretrained(torch.cat([encoder.table.weight, vectors[0]]), freeze=False)
        encoder.numbers = torch.cat([encoder.numbers, numbers[0]])
        model.config.vocab_size += len(added)
    return Parts(model, tokenizer)
