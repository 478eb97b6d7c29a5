"""What the teachers say of each text, worked out once and kept on disk."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from ..errors import UserError
from ..evaluation.evaluator import posts_of
from ..models.labels import Labels
from ..parallel import is_main, processes, spread
from ..runtime.ranking import softmax
from ..runtime.suggester import Suggester

type Evidence = Callable[[np.ndarray], np.ndarray]  # from row numbers to [rows, emojis]


def _answers(teacher: Suggester, table: pa.Table, labels: Labels) -> Iterator[np.ndarray]:
    if "emoji" not in teacher.labels.tasks or "emoji" not in labels.tasks:
        raise UserError("A teacher and its student both need an emoji head")
    theirs = {emoji: number for number, emoji in enumerate(teacher.labels.emojis)}
    columns = np.array([theirs.get(emoji, -1) for emoji in labels.emojis])

    def from_logits(_: np.ndarray, logits: np.ndarray, readable: np.ndarray | None = None) -> np.ndarray:
        evidence = np.log(softmax(logits) / teacher.labels.prior + 1e-6)[:, columns] * (columns >= 0)
        return evidence if readable is None else np.where(readable[:, None], evidence, np.nan)

    def answer(rows: pa.Table) -> np.ndarray:
        evidence = np.zeros((len(rows), len(columns)), np.float16)
        for at, part in teacher.run(posts_of(rows, teacher.reads_photos), ["logits", *teacher.guard], from_logits):
            evidence[at] = part
        return evidence

    size = 128 if teacher.reads_photos else 4096
    answers = spread(answer, (table.slice(start, size) for start in range(0, len(table), size)))
    yield from tqdm(answers, "Teacher", -(-len(table) // size), disable=not is_main(), delay=1)


def teachers_evidence(
    teacher: Suggester, translation_teacher: Suggester, table: pa.Table, labels: Labels, path: Path
) -> Evidence:
    """For each text and each of our emojis, the log of the teacher's probability over its prior.

    An emoji that the teacher does not know gets 0, and a text that it cannot read gets NaN.
    """
    translations = table["translation"].combine_chunks().dictionary_encode()  # many texts share one
    numbers = translations.indices.fill_null(-1).to_numpy()
    untranslated = table.filter(numbers < 0)
    places = np.where(numbers < 0, (numbers < 0).cumsum() - 1, len(untranslated) + numbers)

    answered = path.exists()
    processes().wait_for_everyone()
    if not answered:
        scratch = path.with_suffix(f".{processes().process_index}")
        path.parent.mkdir(parents=True, exist_ok=True)
        questions = (teacher, untranslated), (translation_teacher, pa.table({"text": translations.dictionary}))
        with scratch.open("wb") as file:
            for part in (part for asked, texts in questions for part in _answers(asked, texts, labels)):
                file.write(part.tobytes() * is_main())
        scratch.replace(path) if is_main() else scratch.unlink()
        processes().wait_for_everyone()
    evidence = np.memmap(path, np.float16, "r").reshape(-1, len(labels.emojis))
    return lambda rows: evidence[places[rows]]
