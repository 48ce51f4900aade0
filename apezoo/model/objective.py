"""The weighted sum of a recipe's losses."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from apezoo.config.recipe import LossTerm
from apezoo.interfaces import ClassCounts, Head, Loss, Output


class Objective(nn.Module):
    def __init__(self, terms: Iterable[LossTerm], counts: ClassCounts) -> None:
        super().__init__()
        self.weights = {term.type: term.weight for term in terms}
        self.terms: dict[str, Loss] = {term.type: term.build("losses", counts) for term in terms}
        self.registered = nn.ModuleList(self.terms.values())

    @property
    def trains_classifier(self) -> bool:
        return any(term.trains_classifier and self.weights[n] for n, term in self.terms.items())

    def forward(self, output: Output, target: Tensor) -> dict[str, Tensor]:
        """Each weighted term by name."""
        return {
            name: self.weights[name] * loss(output, target) for name, loss in self.terms.items()
        }

    @torch.no_grad()
    def constrain(self, head: Head) -> None:
        for loss in self.terms.values():
            loss.constrain(head)

    def statistics(self) -> dict[str, float]:
        return {
            key: value for loss in self.terms.values() for key, value in loss.statistics().items()
        }
