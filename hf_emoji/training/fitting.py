"""One stage of training, for any architecture, with or without a teacher."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa
from transformers import set_seed

from ..data.stored import StoredData, label_table
from ..loading import load
from ..models.labels import Labels
from ..models.relabelling import relabelled
from ..parallel import processes
from ..parts import Parts
from .answers import teachers_evidence
from .architectures import ARCHITECTURES
from .examples import Examples, labelled_posts, source_numbers
from .fine_tuning import carried_over
from .guarding import add_guard
from .label_sets import counts_in, label_set, with_habits
from .lessons import Lesson, read_lessons, rehearsal
from .new_models import Ingredients
from .settings import TrainingSettings
from .teaching import Taught
from .trainer import EmojiTrainer


def _words_of(parts: Parts) -> list[str]:
    ids = range(parts.model.config.layout.first_word, len(parts.tokenizer))
    return parts.splitter().decode_batch([[number] for number in ids])


def _with_lessons(posts: pa.Table, lessons: list[Lesson]) -> pa.Table:
    names = ("text", "translation")
    texts = pa.table({name: pa.array([getattr(each, name) for each in lessons], pa.string()) for name in names})
    tables = [each.append_column("lesson", pa.repeat(each is texts, len(each))) for each in (posts, texts)]
    return pa.concat_tables(tables, promote_options="default")


def fit(
    data: StoredData, settings: TrainingSettings, work: Path, start: Parts | None = None, sides: tuple[Parts, ...] = ()
) -> tuple[Parts, dict[str, Any]]:
    architecture = ARCHITECTURES[settings.arch]
    reader, base = architecture.model, start.model.labels if start and not settings.only_data_emojis else None
    can_teach = base and "emoji" in base.tasks and "emoji" in settings.tasks
    name, device = settings.teacher or (settings.start if can_teach else None), str(processes().device)
    teacher = load(name, device) if name else None
    lessons = read_lessons(settings.unlabelled) if reader.reads_text else []
    suggested = (emoji for lesson in lessons for emoji in lesson.suggest)
    emojis, clusters = label_set(data, base, teacher.labels if teacher else None, suggested)

    all_posts = (settings.all_posts or settings.by_source or base) and not reader.reads_photos
    table, used = labelled_posts(data, "train", reader, emojis if all_posts else ())
    training, posts = Examples(used, len(emojis)), table["text"].to_pylist()
    habits = training.counts()
    sources = source_numbers(table) if all_posts else None
    if sources is not None:
        training.thin_out_common_emojis(sources)
    expected = with_habits(base, emojis, habits) if base else training.counts()
    expected = counts_in(Path(settings.prior), emojis) if settings.prior else expected
    # Without a teacher's loss to allow for the difference, the model learns the frequencies of its epochs.
    labels = label_table(emojis, clusters, expected if teacher else training.counts()) | {"tasks": settings.tasks}

    set_seed(settings.seed)
    foreign = [lesson.text for lesson in read_lessons(settings.foreign)]
    ingredients = Ingredients(settings, data, posts, lessons, labels, foreign, sides)
    parts = carried_over(start, ingredients) if start else architecture.new(ingredients)
    if settings.languages:
        parts.model.config.languages = list(dict.fromkeys([*(parts.model.config.languages or ()), *settings.languages]))
    if not reader.reads_photos:
        # Lessons may hold languages that no post does. Otherwise they would only skew the counts.
        add_guard(parts, posts, [lesson.text for lesson in lessons if settings.languages], foreign, settings.seed)
    if teacher:
        if start and base and reader.reads_text:
            lessons += rehearsal(_words_of(start), posts, settings.seed)
        if not start:
            parts.model.start_at_the_prior()
        second = load(settings.translation_teacher, device) if settings.translation_teacher else teacher
        table = _with_lessons(table, lessons)
        evidence = teachers_evidence(teacher, second, table, ours := Labels(labels), work / f"{settings.arch}.answers")
        has_habits = bool(base) and not settings.prior
        training = Taught(training, lessons, evidence, ours, settings, sources, has_habits, device)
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
