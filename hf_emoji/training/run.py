"""A data set in, a trained model folder out."""

import logging
import shutil
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..cards import describe_data, write_card
from ..data.stored import StoredData, split_file
from ..errors import UserError, require
from ..evaluation.evaluator import evaluate
from ..files.atomic import beside, check_folder, digest_of, new_folder, only_writer
from ..files.formats import find_files
from ..loading import load, load_pipeline, locate
from ..parallel import is_main, own_device, processes
from ..parts import Parts
from ..pipeline import EmojiPipeline
from .architectures import ARCHITECTURES, Side, name_of
from .fitting import fit
from .settings import TrainingSettings

logger = logging.getLogger(__name__)

MODEL_SETTINGS = ("start", "teacher", "translation_teacher", "pieces_of", "text_model", "image_model")
FILE_SETTINGS = ("unlabelled", "foreign", "prior")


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
    inputs = [stored.folder, *starts]
    check_folder(out, "model", inputs, overwrite)
    with only_writer(out, "training-lock") if is_main() else nullcontext():
        work = beside(out, "training") / _fingerprint(stored, settings, starts)
        if any(work.rglob("checkpoint-*")):
            logger.info(f"Resuming from {work.parent}")
        parts, record = _trained(stored, settings, work)
        if is_main():
            with new_folder(out, "model", inputs, overwrite) as folder:
                parts.model.cpu()
                parts.save(folder, settings.float16)
                write_card(folder, out.resolve().name, record)
            shutil.rmtree(work.parent)
    state.wait_for_everyone()
    return record


def _trained(stored: StoredData, settings: TrainingSettings, work: Path) -> tuple[Parts, dict[str, Any]]:
    start = _loaded(settings.start) if settings.start else None
    settings = replace(settings, arch=name_of(start.model)) if start else settings
    architecture = ARCHITECTURES[settings.arch]
    if architecture.model.reads_photos:
        require("photos")
        if not stored.has_photos:
            raise UserError(f"{stored.name} has no photos, which the {settings.arch} architecture needs")
    sides = () if start else tuple(_side(stored, settings, side, work) for side in architecture.sides(settings))
    parts, record = fit(stored, settings, work, start, sides)
    if settings.float16:  # so that the results are those of the saved weights
        parts.model.half().float()
    pipeline = EmojiPipeline(*parts, device=processes().device)
    record |= {"data": describe_data(stored), "settings": _shareable(record["settings"])}
    record["results"] = {"validation": evaluate(pipeline, stored, "validation").metrics()}
    if start and "emoji" in settings.tasks and set(start.model.labels.emojis) & set(stored.emojis):
        compared = {"before": load(str(settings.start), own_device(None)), "after": pipeline}
        record["comparison"] = {name: evaluate(model, stored).among_all_emojis() for name, model in compared.items()}
    return parts, record


def _shareable(settings: dict[str, Any]) -> dict[str, Any]:
    """A card names no input file, and no folder of this machine."""
    models = {
        name: Path(at).name for name in (*MODEL_SETTINGS, "backbone") if (at := settings[name]) and Path(at).exists()
    }
    return settings | models | {name: bool(settings[name]) for name in FILE_SETTINGS}


def _fingerprint(data: StoredData, settings: TrainingSettings, starts: list[Path]) -> str:
    """Checkpoints are resumed only by the same run."""
    files = [split_file(data.folder, "train"), *(path for start in starts for path in sorted(start.glob("model*")))]
    files += find_files([*settings.unlabelled, *settings.foreign, *filter(None, [settings.prior])])
    return digest_of(files, settings, data.report, processes().num_processes)


def _loaded(model: str) -> Parts:
    pipeline = load_pipeline(model, "cpu")
    return Parts(pipeline.model.float().cpu(), pipeline.tokenizer, pipeline.image_processor)


def _side(data: StoredData, settings: TrainingSettings, side: Side, work: Path) -> Parts:
    """One rate cannot suit every stage, so a side that is trained here keeps its own."""
    own = replace(settings, arch=side.arch, learning_rate=None, weight_decay=None, dropout=None)
    parts = _loaded(side.trained) if side.trained else fit(data, own, work)[0]
    if name_of(parts.model) not in side.fitting:
        raise UserError(f"{side.trained} does not fit: this side takes a {' or '.join(side.fitting)} model")
    parts.model.cpu()
    return parts
