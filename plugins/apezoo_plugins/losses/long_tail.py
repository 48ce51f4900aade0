"""Losses that use the training counts to favour rare classes."""

import math
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from apezoo.config.options import Positive
from apezoo.interfaces import ClassCounts, Head, Loss, Output
from apezoo.plugin_api import ConfigError
from apezoo_plugins.losses.classification import Exponent, cross_entropy, sigmoid_focal

Beta = Annotated[float, Field(ge=0, lt=1)]

# Fresh nn.Linear rows have a norm near 0.58. Rows that start near zero need room to grow.
SMALLEST_TYPICAL_NORM = 0.5


class LogitAdjusted(Loss):
    """Adds tau times the log prior (the log odds, if multi-label) to logits, in training only."""

    shift: Tensor

    def __init__(self, counts: ClassCounts, *, tau: Exponent = 1.0) -> None:
        super().__init__(counts)
        self.multi_label = counts.multi_label
        positives = counts.per_class.float()
        rest = counts.total - positives if self.multi_label else positives.sum()
        self.register_buffer("shift", tau * (positives.clamp_min(1) / rest.clamp_min(1)).log())

    def forward(self, output: Output, target: Tensor) -> Tensor:
        return cross_entropy(output.logits.float() + self.shift, target, self.multi_label)


def balanced_weights(per_class: Tensor, beta: float) -> Tensor:
    """The inverse of each class's effective number of samples, scaled to sum to C."""
    # A class without samples keeps a weight of 1, rather than most of the others' share.
    seen = per_class > 0
    log_beta = math.log(beta) if beta else -math.inf
    inverse = seen / -(per_class.float().clamp_min(1) * log_beta).expm1()
    return torch.where(seen, inverse * seen.sum() / inverse.sum(), 1.0)


class ClassBalanced(Loss):
    """Sigmoid focal loss, weighted by the inverse of each class's effective number of samples."""

    class_weights: Tensor

    def __init__(self, counts: ClassCounts, *, beta: Beta = 0.99, gamma: Exponent = 1.0) -> None:
        super().__init__(counts)
        self.multi_label = counts.multi_label
        self.gamma = gamma
        self.register_buffer("class_weights", balanced_weights(counts.per_class, beta))

    def forward(self, output: Output, target: Tensor) -> Tensor:
        terms = sigmoid_focal(output.logits, target, self.gamma)
        if self.multi_label:
            return (terms * self.class_weights).mean()
        return (terms.sum(-1) * (target * self.class_weights).sum(-1)).mean()


class WeightBalanced(ClassBalanced):
    """The class-balanced loss, with every classifier row held inside a ball (MaxNorm).

    Unless `radius` is given, it is `scale` times the median row norm after the first step.
    """

    radius: Tensor
    rows_clipped: Tensor

    def __init__(
        self,
        counts: ClassCounts,
        *,
        beta: Beta = 0.99,
        gamma: Exponent = 1.0,
        scale: Positive = 1.0,
        radius: Positive | None = None,
    ) -> None:
        super().__init__(counts, beta=beta, gamma=gamma)
        self.scale = scale
        self.register_buffer("radius", torch.tensor(float(radius or 0)))
        self.register_buffer("rows_clipped", torch.zeros(()))

    @torch.no_grad()
    def constrain(self, head: Head) -> None:
        if head.classifier is None:
            raise ConfigError(
                f"The loss 'wb' limits the rows of a linear classifier, and the head "
                f"{type(head).__name__} has none; use the loss 'cb' or another head."
            )
        rows = head.classifier.weight
        norms = rows.float().norm(dim=1)
        derived = self.scale * norms.median().clamp_min(SMALLEST_TYPICAL_NORM)
        self.radius.copy_(torch.where(self.radius > 0, self.radius, derived))
        self.rows_clipped.copy_((norms > self.radius).float().mean())
        rows.mul_((self.radius / norms).clamp_max(1)[:, None])

    def statistics(self) -> dict[str, float]:
        return {"rows_clipped": self.rows_clipped.item()}
