"""A data set in, a trained model folder out."""

import logging
import shutil
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from transformers import set_seed

from ..data.stored import StoredData, split_file
from ..errors import UserError, require
from ..evaluation.evaluator import evaluate
from ..files.atomic import beside, check_folder, digest_of, new_folder
from ..hub.cards import describe_data, write_card
from ..inference.pipeline import EmojiPipeline
from ..inference.tokens import Ragged, tokenize, word_counts
from ..loading import load_pipeline, locate
from ..models.saving import save_model
from ..parallel import is_main, processes
from .adapting import relabelled, with_words_of
from .arguments import TrainingSettings, schedule_for
from .examples import Examples, labelled_posts, photo_batches
from .fusing import feature_batches, heads_only
from .starting import Parts, new_fusion_model, new_image_model, new_text_model
from .trainer import EmojiTrainer

logger = logging.getLogger(__name__)

TEXT_ARCHITECTURES = ("bilstm", "fasttext")
FUSION_DROPOUT = 0.3


def train(
    data: str | Path, out: str | Path, settings: TrainingSettings | None = None, overwrite: bool = False
) -> dict[str, Any]:
    """Train, write the model with its card, and return the record of the run.

    Called again after a crash, it resumes.
    """
    settings, out = settings or TrainingSettings(), Path(out)
    state, stored = processes(settings.cpu), StoredData(data)
    with state.local_main_process_first():  # one download, not one for each process
        starts = [locate(model) for model in (settings.start, settings.text_model, settings.image_model) if model]
    check_folder(out, "model", [stored.folder, *starts], overwrite)
    work = beside(out, "training") / _fingerprint(stored, settings, starts)
    if any(work.rglob("checkpoint-*")):
        logger.info(f"Resuming from {work.parent}")

    parts, record = _fit(stored, settings, work)
    pipeline = EmojiPipeline(parts.model, parts.tokenizer, image_processor=parts.image_processor, device=state.device)
    record["results"] = {"validation": evaluate(pipeline, stored, "validation").metrics()}
    if is_main():
        with new_folder(out, "model", [stored.folder, *starts], overwrite) as folder:
            save_model(folder, parts.model.cpu(), parts.tokenizer, parts.image_processor)
            write_card(folder, out.resolve().name, record)
        shutil.rmtree(work.parent)
    state.wait_for_everyone()
    return record


def _fingerprint(data: StoredData, settings: TrainingSettings, starts: list[Path]) -> str:
    """Checkpoints are resumed only by the same run."""
    files = [
        split_file(data.folder, "train"),
        *(weights for start in starts for weights in start.glob("*.safetensors")),
    ]
    return digest_of(files, settings, data.report, processes().num_processes)


def _loaded(model: str) -> Parts:
    pipeline = load_pipeline(model, "cpu")
    return Parts(pipeline.model.float().cpu(), pipeline.tokenizer, pipeline.image_processor)


def _arch_of(parts: Parts) -> str:
    return parts.model.config.model_type.removeprefix("emoji-")


def _fit(data: StoredData, settings: TrainingSettings, work: Path) -> tuple[Parts, dict[str, Any]]:
    start = _loaded(settings.start) if settings.start else None
    settings = replace(settings, arch=_arch_of(start)) if start else settings
    is_text = settings.arch in TEXT_ARCHITECTURES
    if not is_text:
        require("photos")
        if not data.has_photos:
            raise UserError(f"{data.name} has no photos, which the {settings.arch} architecture needs")
    table, emojis = _posts(data, "train", settings.arch, settings.all_posts and is_text)
    training = Examples(emojis, len(data.emojis))
    if settings.all_posts and is_text:
        training.thin_out_common_emojis()
    labels = data.label_table(training.counts()) | {"tasks": settings.tasks}

    parts = _starting_parts(data, settings, start, table, labels, work)
    training.inputs, training.sizes = _inputs(parts, table, training=True)
    held_out, emojis = _posts(data, "validation", settings.arch)
    validation = Examples(emojis, len(data.emojis))
    validation.inputs, validation.sizes = _inputs(parts, held_out, training=False)

    schedule = schedule_for(settings, settings.arch, training.per_epoch)
    with heads_only(parts.model) if settings.arch == "fusion" else nullcontext():
        trainer = EmojiTrainer(parts.model, training, validation, schedule, settings, work / settings.arch)
        trainer.fit()
    if is_text:
        parts.model.word_encoder.fold()
    parts.model.to(processes().device)
    # A card is shared, so it names models without their local paths.
    names = {
        name: Path(model).name for name in ("start", "text_model", "image_model") if (model := getattr(settings, name))
    }
    return parts, {
        "data": describe_data(data),
        "settings": asdict(settings) | asdict(schedule) | names,
        "history": trainer.state.log_history,
        "processes": processes().num_processes,
        "device": processes().device.type,
    }


def _posts(data: StoredData, split: str, arch: str, all_posts: bool = False) -> tuple[pa.Table, Ragged]:
    table, emojis = labelled_posts(data, split, arch not in TEXT_ARCHITECTURES, all_posts)
    if arch == "image":
        present = table["image"].is_valid().to_numpy()
        table, emojis = table.filter(present), Ragged(emojis.values[:-1][present], emojis.lengths[present])
        if not len(table):
            raise UserError(f"The {split} split of {data.name} has no photos")
    return table, emojis


def _starting_parts(
    data: StoredData, settings: TrainingSettings, start: Parts | None, table: pa.Table, labels: dict, work: Path
) -> Parts:
    is_text = settings.arch in TEXT_ARCHITECTURES
    if settings.arch == "fusion" and not start:
        text = _side(data, replace(settings, arch=settings.text_arch), settings.text_model, TEXT_ARCHITECTURES, work)
        image = _side(data, replace(settings, arch="image"), settings.image_model, ("image",), work)
        set_seed(settings.seed)
        dropout = FUSION_DROPOUT if settings.dropout is None else settings.dropout
        model = new_fusion_model(
            relabelled(text.model, labels), relabelled(image.model, labels), labels, dropout=dropout
        )
        return Parts(model, text.tokenizer, image.image_processor)
    set_seed(settings.seed)
    if start:
        start = with_words_of(start, table["text"].to_pylist()) if is_text else start
        changes = {} if settings.dropout is None else {"dropout": settings.dropout}
        return start._replace(model=relabelled(start.model, labels, **changes))
    return (
        new_text_model(settings, data, table["text"].to_pylist(), labels)
        if is_text
        else new_image_model(settings, labels)
    )


def _side(
    data: StoredData, settings: TrainingSettings, trained: str | None, fitting: tuple[str, ...], work: Path
) -> Parts:
    """One rate cannot suit all three stages, so a side that is trained here keeps its own."""
    parts = (
        _loaded(trained)
        if trained
        else _fit(data, replace(settings, learning_rate=None, weight_decay=None, dropout=None), work)[0]
    )
    if _arch_of(parts) not in fitting:
        raise UserError(f"{trained} is a {_arch_of(parts)} model; this side takes {' or '.join(fitting)}")
    parts.model.cpu()
    return parts


def _inputs(parts: Parts, table: pa.Table, training: bool) -> tuple[Any, np.ndarray]:
    """The function from row numbers to model inputs, and each row's size."""
    if _arch_of(parts) == "fusion":
        return feature_batches(parts, table, training), np.zeros(len(table))
    if _arch_of(parts) == "image":
        return photo_batches(table["image"], parts.image_processor, augment=training), np.zeros(len(table))
    tokens = tokenize(parts.tokenizer.backend_tokenizer, table["text"].to_pylist())
    return (lambda rows: {"input_ids": torch.from_numpy(tokens.padded(rows))}), word_counts(
        tokens, parts.model.config.alphabet_size
    )
