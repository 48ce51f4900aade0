import torch.nn.functional as F
from torch import Tensor

from apezoo import Loss, Output
from apezoo.config.options import NonNegative
from apezoo.interfaces import ClassCounts


class Poly(Loss):
    """Poly-1: cross-entropy plus `epsilon` times the probability that the truth did not get."""

    def __init__(self, counts: ClassCounts, *, epsilon: NonNegative = 1.0) -> None:
        super().__init__(counts)
        self.entropy = F.binary_cross_entropy_with_logits if counts.multi_label else F.cross_entropy
        self.epsilon = epsilon

    def forward(self, output: Output, target: Tensor) -> Tensor:
        surprise = self.entropy(output.logits, target, reduction="none")
        return (surprise + self.epsilon * (1 - (-surprise).exp())).mean()
