"""Losses on the embedding: a distance, a miner, a cost for each triplet, then their mean."""

from typing import Annotated, Literal

from pydantic import Field
from torch import Tensor

from apezoo.config.options import NonNegative
from apezoo.interfaces import ClassCounts, Loss, Output
from apezoo_plugins.losses.distances import DISTANCES
from apezoo_plugins.losses.mining import MINERS, Triplets

Mining = Literal["batch-hard", "batch-all"]
Distance = Literal["euclidean", "squared"]


def mean_of(costs: Tensor, counted: Tensor) -> Tensor:
    """With nothing to count, a zero that still belongs to the graph."""
    return costs.where(counted, 0).sum() / counted.sum().clamp_min(1)


class MinedLoss(Loss):
    trains_classifier = False

    def __init__(self, counts: ClassCounts, mining: Mining, distance: Distance) -> None:
        super().__init__(counts)
        self.miner = MINERS[mining]
        self.distance = DISTANCES[distance]

    def mine(self, output: Output, target: Tensor) -> Triplets:
        return self.miner(self.distance(output.embedding), target)


class Triplet(MinedLoss):
    """max(0, d(a, p) - d(a, n) + margin). `active` averages only the triplets that cost."""

    def __init__(
        self,
        counts: ClassCounts,
        *,
        margin: NonNegative = 0.2,
        mining: Mining = "batch-hard",
        distance: Distance = "euclidean",
        reduction: Literal["mean", "active"] = "mean",
    ) -> None:
        super().__init__(counts, mining, distance)
        self.margin = margin
        self.active_only = reduction == "active"

    def forward(self, output: Output, target: Tensor) -> Tensor:
        to_positive, to_negative, valid = self.mine(output, target)
        costs = (to_positive - to_negative + self.margin).relu()
        return mean_of(costs, valid & (costs != 0) if self.active_only else valid)


class ReciprocalTriplet(MinedLoss):
    """d(a, p) + 1 / d(a, n).

    Below `floor` the reciprocal follows its tangent, so that one pair of near-identical windows
    with different labels cannot wreck the weights.
    """

    def __init__(
        self,
        counts: ClassCounts,
        *,
        mining: Mining = "batch-hard",
        distance: Distance = "euclidean",
        floor: Annotated[float, Field(ge=1e-6, le=1)] = 0.01,
    ) -> None:
        super().__init__(counts, mining, distance)
        self.floor = floor

    def forward(self, output: Output, target: Tensor) -> Tensor:
        to_positive, to_negative, valid = self.mine(output, target)
        shortfall = (self.floor - to_negative).relu()
        push = 1 / to_negative.clamp_min(self.floor) + shortfall / self.floor**2
        return mean_of(to_positive + push, valid)
