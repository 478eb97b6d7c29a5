"""Skip-gram vectors for words and emojis, and the emojis' semantic clusters."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from gensim import utils
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from joblib import cpu_count
from sklearn.cluster import KMeans
from tqdm import tqdm

DIMENSIONS = 128
MAX_WORDS = 100_000
TOKEN_BUDGET = 100_000_000  # small corpora get more epochs, huge ones a single pass
REPEATABLE_BELOW = 2_000_000  # bytes; threads make skip-gram vary from run to run


class _Progress(CallbackAny2Vec):
    def __init__(self, bar: tqdm) -> None:
        self.bar = bar

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.bar.update()


def skip_gram(corpus: Path, labels: Sequence[str], words: Sequence[str], seed: int) -> dict[str, np.ndarray]:
    """Vectors of these words and labels. Other words help to train them, and are then forgotten."""
    keep, path = dict.fromkeys(labels, utils.RULE_KEEP), str(corpus)
    small = corpus.stat().st_size < REPEATABLE_BELOW
    model = Word2Vec(
        vector_size=DIMENSIONS,
        sg=1,
        window=6,
        min_count=2 if small else 5,
        sample=1e-3 if small else 1e-4,
        workers=1 if small else cpu_count(),
        seed=seed,
    )
    model.build_vocab(corpus_file=path, trim_rule=lambda word, *_: keep.get(word, utils.RULE_DEFAULT))
    epochs = int(np.clip(TOKEN_BUDGET // model.corpus_total_words, 1, 20))
    with tqdm(desc="Skip-gram", total=epochs, unit=" epochs") as bar:
        model.train(corpus_file=path, total_words=model.corpus_total_words, epochs=epochs, callbacks=[_Progress(bar)])
    return {word: model.wv[word] for word in [*words[:MAX_WORDS], *labels]}


def directions(vectors: np.ndarray) -> np.ndarray:
    """Unit vectors about their mean, since all emojis share a large common direction."""
    centred = vectors - vectors.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)


def cluster(labels: Sequence[str], vectors: dict[str, np.ndarray], count: int, seed: int) -> list[str]:
    """Each label's cluster, named by the first three labels in it."""
    points = directions(np.stack([vectors[emoji] for emoji in labels]))
    numbers = KMeans(min(count, len(labels)), n_init=20, random_state=seed).fit_predict(points)
    return ["".join([labels[member] for member in np.flatnonzero(numbers == each)[:3].tolist()]) for each in numbers]
