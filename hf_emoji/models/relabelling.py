"""Carrying a trained model over to new labels."""

from typing import Any

import torch
from torch import Tensor

from .base import EmojiModel
from .labels import Labels


def _recipe(old: Labels, new: Labels, task: str) -> tuple[str, Tensor]:
    """The old head to start from, and how much of each of its rows goes into each new row.

    A label takes the mean of its emojis. An emoji that the model never knew takes the mean of its sub-category.
    """
    unchanged = task in old.tasks and all(
        [old.emojis == new.emojis, old.of_each_emoji[task] == new.of_each_emoji[task]]
    )
    source = "emoji" if "emoji" in old.tasks and not unchanged else task
    columns = {name: number for number, name in enumerate(old.names(source))}
    rows = {name: number for number, name in enumerate(new.names(task))}
    known = dict(zip(old.emojis, old.of_each_emoji[source], strict=True))
    kin = list(zip(old.of_each_emoji["subcategory"], old.of_each_emoji[source], strict=True))
    mix = torch.zeros(len(rows), len(columns))
    for emoji, name, subcategory in zip(
        *map(new.of_each_emoji.__getitem__, ("emoji", task, "subcategory")), strict=True
    ):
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
        source, mix = _recipe(model.labels, copy.labels, task)
        was, now = torch.from_numpy(model.labels.log_prior(source)), torch.from_numpy(copy.labels.log_prior(task))
        for side in ("", "text_side.", "image_side."):
            if (head := f"{side}heads.{source}") + ".weight" in before:
                after[f"{side}heads.{task}.weight"] = mix @ before[f"{head}.weight"].float()
                after[f"{side}heads.{task}.bias"] = mix @ (before[f"{head}.bias"] - was) + now
    copy.load_state_dict(after)
    return copy
