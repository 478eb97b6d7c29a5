"""A data set in, a trained model folder out."""

import logging
import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from transformers import set_seed

from ..cards import describe_data, write_card
from ..data.stored import StoredData, split_file
from ..errors import UserError, require
from ..evaluation.evaluator import evaluate
from ..files.atomic import beside, check_folder, digest_of, new_folder
from ..loading import load_pipeline, locate
from ..parallel import is_main, processes
from ..parts import Parts
from ..pipeline import EmojiPipeline
from .architectures import ARCHITECTURES, Side, name_of
from .examples import Examples, labelled_posts
from .new_models import Ingredients, carried_over
from .settings import TrainingSettings
from .trainer import EmojiTrainer

logger = logging.getLogger(__name__)

MODEL_SETTINGS = ("start", "text_model", "image_model")  # those that name a model


def train(
    data: str | Path, out: str | Path, settings: TrainingSettings | None = None, overwrite: bool = False
) -> dict[str, Any]:
    """Train, write the model with its card, and return the record of the run.

    Called again after a crash, it resumes.
    """
    settings, out = settings or TrainingSettings(), Path(out)
    state, stored = processes(settings.cpu), StoredData(data)
    with state.local_main_process_first():  # one download, not one for each process
        starts = [locate(model) for name in MODEL_SETTINGS if (model := getattr(settings, name))]
    check_folder(out, "model", [stored.folder, *starts], overwrite)
    work = beside(out, "training") / _fingerprint(stored, settings, starts)
    if any(work.rglob("checkpoint-*")):
        logger.info(f"Resuming from {work.parent}")

    start = _loaded(settings.start) if settings.start else None
    settings = replace(settings, arch=name_of(start.model)) if start else settings
    architecture = ARCHITECTURES[settings.arch]
    if architecture.model.reads_photos:
        require("photos")
        if not stored.has_photos:
            raise UserError(f"{stored.name} has no photos, which the {settings.arch} architecture needs")
    sides = () if start else tuple(_side(stored, settings, side, work) for side in architecture.sides(settings))
    parts, record = _fit(stored, settings, work, start, sides)
    pipeline = EmojiPipeline(*parts, device=state.device)
    record["results"] = {"validation": evaluate(pipeline, stored, "validation").metrics()}
    if is_main():
        with new_folder(out, "model", [stored.folder, *starts], overwrite) as folder:
            parts.model.cpu()
            parts.save(folder)
            write_card(folder, out.resolve().name, record)
        shutil.rmtree(work.parent)
    state.wait_for_everyone()
    return record


def _fingerprint(data: StoredData, settings: TrainingSettings, starts: list[Path]) -> str:
    """Checkpoints are resumed only by the same run."""
    files = [split_file(data.folder, "train"), *(path for start in starts for path in start.glob("*.safetensors"))]
    return digest_of(files, settings, data.report, processes().num_processes)


def _loaded(model: str) -> Parts:
    pipeline = load_pipeline(model, "cpu")
    return Parts(pipeline.model.float().cpu(), pipeline.tokenizer, pipeline.image_processor)


def _side(data: StoredData, settings: TrainingSettings, side: Side, work: Path) -> Parts:
    """One rate cannot suit every stage, so a side that is trained here keeps its own."""
    own = replace(settings, arch=side.arch, learning_rate=None, weight_decay=None, dropout=None)
    parts = _loaded(side.trained) if side.trained else _fit(data, own, work)[0]
    if name_of(parts.model) not in side.fitting:
        raise UserError(f"{side.trained} does not fit: this side takes a {' or '.join(side.fitting)} model")
    parts.model.cpu()
    return parts


def _fit(
    data: StoredData, settings: TrainingSettings, work: Path, start: Parts | None = None, sides: tuple[Parts, ...] = ()
) -> tuple[Parts, dict[str, Any]]:
    architecture = ARCHITECTURES[settings.arch]
    all_posts = settings.all_posts and not architecture.model.reads_photos
    table, emojis = labelled_posts(data, "train", architecture.model, all_posts)
    training = Examples(emojis, len(data.emojis))
    if all_posts:
        training.thin_out_common_emojis()
    labels = data.label_table(training.counts()) | {"tasks": settings.tasks}

    set_seed(settings.seed)
    ingredients = Ingredients(settings, data, table["text"].to_pylist(), labels, sides)
    parts = carried_over(start, ingredients) if start else architecture.new(ingredients)
    training.inputs, training.sizes = architecture.batches(parts, table, True)
    held_out, emojis = labelled_posts(data, "validation", architecture.model)
    validation = Examples(emojis, len(data.emojis))
    validation.inputs, validation.sizes = architecture.batches(parts, held_out, False)

    schedule = ((start and architecture.fine_tuning) or architecture.schedules).chosen(settings, training.per_epoch)
    with architecture.while_training(parts.model):
        trainer = EmojiTrainer(parts.model, training, validation, schedule, settings, work / settings.arch)
        trainer.fit()
    parts.model.fold()
    # A card is shared, so it names models without their local paths.
    local = {name: Path(at).name for name in MODEL_SETTINGS if (at := getattr(settings, name)) and Path(at).exists()}
    return parts, {
        "data": describe_data(data),
        "settings": asdict(settings) | asdict(schedule) | local,
        "history": trainer.state.log_history,
        "processes": processes().num_processes,
        "device": processes().device.type,
    }
