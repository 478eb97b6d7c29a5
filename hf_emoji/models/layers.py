"""The recurrent and attention layers of the multi-task paper. Sequences are [steps, sequences, width]."""

import torch
from torch import Tensor, nn


def _pick(sequences: Tensor, rows: Tensor) -> Tensor:
    return nn.functional.embedding(rows, sequences.flatten(0, 1))


def reversal(lengths: Tensor, steps: int) -> Tensor:
    """Rows that turn each sequence round and leave its padding at the end."""
    step = torch.arange(steps, device=lengths.device)[:, None]
    count = lengths.shape[0]
    return torch.where(step < lengths, lengths - 1 - step, step) * count + torch.arange(count, device=lengths.device)


class BiLSTM(nn.Module):
    """Two one-way LSTMs. Padding always comes last, so it changes nothing, and no slow packing is needed."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_size, hidden_size)
        self.leftward = nn.LSTM(input_size, hidden_size)

    def forward(self, sequences: Tensor, reverse: Tensor) -> Tensor:
        leftward = self.leftward(_pick(sequences, reverse))[0]
        return torch.cat([self.rightward(sequences)[0], _pick(leftward, reverse)], dim=2)


class FinalStates(nn.Module):
    """max(0, W [forward; backward] + d), from where each direction ends."""

    def __init__(self, hidden_size: int, output_size: int) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.linear = nn.Linear(2 * hidden_size, output_size)

    def forward(self, states: Tensor, reverse: Tensor) -> Tensor:
        ends = [_pick(states, reverse[0])[:, : self.hidden_size], states[0, :, self.hidden_size :]]
        return self.linear(torch.cat(ends, dim=1)).relu()


class FeatureAttention(nn.Module):
    """Equation 1: a softmax weighs a word's own vector against its characters' vector."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.scores = nn.Linear(2 * size, 2)

    def forward(self, word: Tensor, characters: Tensor) -> tuple[Tensor, Tensor]:
        weights = self.scores(torch.cat([word, characters], dim=1)).softmax(1)  # [words, 2]
        return weights[:, :1] * word + weights[:, 1:] * characters, weights[:, 0]


class WordAttention(nn.Module):
    """Equation 2: the post is a weighted mean of its words' states."""

    def __init__(self, size: int, attention_size: int) -> None:
        super().__init__()
        self.project = nn.Linear(size, attention_size)
        self.context = nn.Linear(attention_size, 1, bias=False)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        scores = self.context(self.project(states).tanh())[..., 0]
        weights = scores.masked_fill(~mask, -torch.inf).t().softmax(1)  # [posts, words]
        return (weights[:, None].to(states.dtype) @ states.transpose(0, 1))[:, 0], weights
