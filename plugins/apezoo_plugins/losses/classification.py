"""Losses on the logits that treat every class alike. All work in float32."""

from typing import Annotated

import torch.nn.functional as F
from pydantic import Field
from torch import Tensor

from apezoo.config.options import Fraction
from apezoo.interfaces import ClassCounts, Loss, Output

Exponent = Annotated[float, Field(ge=0, le=10)]


def cross_entropy(
    logits: Tensor, target: Tensor, multi_label: bool, smoothing: float = 0.0
) -> Tensor:
    logits, target = logits.float(), target.float()
    if multi_label:
        return F.binary_cross_entropy_with_logits(logits, target * (1 - smoothing) + smoothing / 2)
    return F.cross_entropy(logits, target, label_smoothing=smoothing)


def focal(log_p: Tensor, gamma: float) -> Tensor:
    """-(1 - p)^gamma log p, for each element."""
    # At p = 1 a gamma below 1 has an infinite slope.
    return -(-log_p.expm1()).clamp_min(1e-12).pow(gamma) * log_p


def sigmoid_focal(logits: Tensor, target: Tensor, gamma: float) -> Tensor:
    """[B, C], with each class a yes or no of its own."""
    logits = logits.float()
    yes, no = focal(F.logsigmoid(logits), gamma), focal(F.logsigmoid(-logits), gamma)
    return target * yes + (1 - target) * no


class CrossEntropy(Loss):
    """Softmax cross-entropy, or binary cross-entropy on multi-label data."""

    def __init__(self, counts: ClassCounts, *, label_smoothing: Fraction = 0.0) -> None:
        super().__init__(counts)
        self.multi_label = counts.multi_label
        self.label_smoothing = label_smoothing

    def forward(self, output: Output, target: Tensor) -> Tensor:
        return cross_entropy(output.logits, target, self.multi_label, self.label_smoothing)


class BinaryCrossEntropy(CrossEntropy):
    """A yes or no for each class; on single-label data, each class against the rest."""

    def __init__(self, counts: ClassCounts, *, label_smoothing: Fraction = 0.0) -> None:
        super().__init__(counts._replace(multi_label=True), label_smoothing=label_smoothing)


class Focal(Loss):
    """Cross-entropy scaled by (1 - p)^gamma, so that easy samples count for less."""

    def __init__(self, counts: ClassCounts, *, gamma: Exponent = 2.0) -> None:
        super().__init__(counts)
        self.multi_label = counts.multi_label
        self.gamma = gamma

    def forward(self, output: Output, target: Tensor) -> Tensor:
        if self.multi_label:
            return sigmoid_focal(output.logits, target, self.gamma).mean()
        return (target * focal(output.logits.float().log_softmax(-1), self.gamma)).sum(-1).mean()
