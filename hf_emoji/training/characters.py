"""Starting a BiLSTM's character encoder from the skip-gram vectors, as its word embeddings do."""

from itertools import accumulate
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import mse_loss
from tqdm import trange

from ..models.bilstm import FusedWords
from ..parallel import is_main, processes
from .slips import mistyped
from .vocabulary import Vocabulary

BATCH, RATE, FEWEST_STEPS, MOST_STEPS = 256, 0.01, 10, 3000
FLATTENING = 100  # a word is drawn by the inverse of its rank plus this


@torch.enable_grad()
def imitate_vectors(encoder: FusedWords, vocabulary: Vocabulary, vectors: Tensor, slips: float, seed: int) -> None:
    """Each word's spelling, at times mistyped, learns to give the word's vector. `vectors` has a row for each token.

    From random weights, a few passes over the posts are too few to learn what any spelling means.
    """
    words, vectors, chance = vocabulary.words, vectors[encoder.config.layout.first_word :], Random(seed)
    if not (numbers := vectors.any(1).nonzero()[:, 0].tolist()):
        return
    chances = list(accumulate(1 / (rank + FLATTENING) for rank in range(len(numbers))))
    steps = min(MOST_STEPS, FEWEST_STEPS + len(numbers) // 4)
    vectors = vectors.to(device := processes().device)
    optimizer = torch.optim.Adam(encoder.to(device).parameters(), RATE, fused=True)
    decay = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.05, steps)
    for _ in trange(steps, desc="Characters", disable=not is_main(), delay=1, mininterval=1):
        batch = chance.choices(numbers, cum_weights=chances, k=BATCH)
        typed = [mistyped(words[number], chance) if chance.random() < slips else words[number] for number in batch]
        spellings = vocabulary.spelled(typed, encoder.config.max_word_length).to(device, torch.long)
        mse_loss(encoder.from_characters(spellings), vectors[batch]).backward()
        optimizer.step()
        decay.step()
        optimizer.zero_grad()
    encoder.cpu()
