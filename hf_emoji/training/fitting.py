"""One stage of training, for any architecture, with or without a teacher."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa
from transformers import set_seed

from ..data.privacy import shared_words_in
from ..data.stored import StoredData, label_table
from ..loading import load
from ..models.labels import Labels
from ..models.relabelling import relabelled
from ..parallel import own_device, processes
from ..parts import Parts
from .architectures import ARCHITECTURES
from .examples import Examples, labelled_posts
from .fine_tuning import carried_over
from .guarding import add_guard
from .label_sets import counts_in, label_set, with_habits
from .lessons import Lesson, read_lessons, rehearsal
from .new_models import Ingredients
from .settings import TrainingSettings
from .teaching import Taught, teachers_evidence
from .trainer import EmojiTrainer


def _storable_words(data: StoredData, lessons: list[Lesson]) -> list[str]:
    """Those of lessons that suggest an emoji come first, since each is there to be learned."""
    taught = [lesson for lesson in lessons if lesson.suggest]
    words = shared_words_in([lesson.text for lesson in taught], [lesson.user for lesson in taught]) if taught else []
    if data.report["format_version"] > 1:
        return [*words, *data.vectors()]
    posts = data.all_posts("train")  # format 1 kept vectors for words that the rule does not allow
    return words + shared_words_in(posts["text"].to_pylist(), posts["author"].to_pylist())


def _words_of(parts: Parts) -> list[str]:
    ids = range(parts.model.config.layout.first_word, len(parts.tokenizer))
    return parts.splitter().decode_batch([[number] for number in ids])


def _with_lessons(posts: pa.Table, lessons: list[Lesson]) -> pa.Table:
    texts = pa.table({"text": pa.array([lesson.text for lesson in lessons], pa.string())})
    tables = [each.append_column("lesson", pa.repeat(each is texts, len(each))) for each in (posts, texts)]
    return pa.concat_tables(tables, promote_options="default")


def fit(
    data: StoredData, settings: TrainingSettings, work: Path, start: Parts | None = None, sides: tuple[Parts, ...] = ()
) -> tuple[Parts, dict[str, Any]]:
    architecture = ARCHITECTURES[settings.arch]
    reader, base = architecture.model, start.model.labels if start and not settings.only_data_emojis else None
    can_teach = base and "emoji" in base.tasks and "emoji" in settings.tasks
    teacher = settings.teacher or (settings.start if can_teach else None)
    lessons = read_lessons(settings.unlabelled) if reader.reads_text else []
    emojis, clusters = label_set(data, base, (emoji for lesson in lessons for emoji in lesson.suggest))

    all_posts = (settings.all_posts or base) and not reader.reads_photos
    table, used = labelled_posts(data, "train", reader, emojis if all_posts else ())
    training, posts = Examples(used, len(emojis)), table["text"].to_pylist()
    habits = training.counts()
    if all_posts:
        training.thin_out_common_emojis(table["source"])
    expected = with_habits(base, emojis, habits) if base else training.counts()
    expected = counts_in(Path(settings.prior), emojis) if settings.prior else expected
    # Without a teacher's loss to allow for the difference, the model learns the frequencies of its epochs.
    labels = label_table(emojis, clusters, expected if teacher else training.counts()) | {"tasks": settings.tasks}

    set_seed(settings.seed)
    foreign = [lesson.text for lesson in read_lessons(settings.foreign)]
    ingredients = Ingredients(settings, data, posts, _storable_words(data, lessons), labels, foreign, sides)
    parts = carried_over(start, ingredients) if start else architecture.new(ingredients)
    if not reader.reads_photos:
        add_guard(parts, posts, foreign, settings.seed)
    if teacher:
        if start and base and reader.reads_text:
            lessons += rehearsal(_words_of(start), posts, settings.seed)
        table, answering = _with_lessons(table, lessons), load(teacher, own_device("cpu" if settings.cpu else None))
        evidence = teachers_evidence(answering, table, Labels(labels), work / f"{settings.arch}.answers")
        training = Taught(training, lessons, evidence, Labels(labels), settings.label_weight)
    training.inputs, training.sizes = architecture.batches(parts, table, settings)
    held_out, used = labelled_posts(data, "validation", reader)
    validation = Examples(used, len(emojis))
    validation.inputs, validation.sizes = architecture.batches(parts, held_out, None)

    schedule = ((start and architecture.fine_tuning) or architecture.schedules).chosen(settings, training.per_epoch)
    with architecture.while_training(parts.model):
        trainer = EmojiTrainer(parts.model, training, validation, schedule, settings, work / settings.arch)
        trainer.fit()
    parts.model.fold()
    if not teacher and (base or settings.prior):
        labels = label_table(emojis, clusters, expected) | {"tasks": settings.tasks}
        parts = parts._replace(model=relabelled(parts.model.cpu(), labels))
    return parts, {
        "settings": asdict(settings) | asdict(schedule),
        "history": trainer.state.log_history,
        "processes": processes().num_processes,
        "device": processes().device.type,
    }
