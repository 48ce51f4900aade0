from torch import Tensor, nn

from apezoo.config.options import Fraction
from apezoo.interfaces import Head, Labels, Output


class LinearHead(Head):
    """One linear layer on the mean of the grid, which is the embedding."""

    classifier: nn.Linear

    def __init__(self, dim: int, labels: Labels, *, dropout: Fraction = 0.0) -> None:
        super().__init__(dim, labels)
        self.dropout = nn.Dropout(dropout)
        self.classifier = nn.Linear(dim, len(labels.names))

    def forward(self, grid: Tensor) -> Output:
        embedding = grid.mean((1, 2, 3))
        return Output(self.classifier(self.dropout(embedding)), embedding)
