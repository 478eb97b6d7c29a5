"""Whether a model can read a post at all."""

import torch
from torch import Tensor, nn

UNSUPPORTED = -3.1  # the limit for a post with no word in its favour: about two words of gibberish


class Guard(nn.Module):
    """Each word's evidence is the log of how much likelier it makes the model's languages than another."""

    evidence: Tensor
    threshold: Tensor

    def __init__(self, kinds: int) -> None:
        super().__init__()
        self.register_buffer("evidence", torch.zeros(kinds))
        self.register_buffer("threshold", torch.zeros(1))

    def total(self, kinds: Tensor, mask: Tensor) -> Tensor:
        """Both arguments are [words, posts]."""
        return (self.evidence[kinds] * mask).sum(0)

    def forward(self, kinds: Tensor, mask: Tensor) -> Tensor:
        """Only a post with some word in its favour may go as low as the threshold."""
        evidence = self.evidence[kinds] * mask
        least = torch.where((evidence > 0).sum(0) > 0, self.threshold, self.threshold.clamp(min=UNSUPPORTED))
        return evidence.sum(0) >= least
