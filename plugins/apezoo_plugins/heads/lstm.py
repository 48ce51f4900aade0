from torch import Tensor, nn

from apezoo.config.options import Depth, Fraction, Width
from apezoo.interfaces import Head, Labels, Output


class LstmHead(Head):
    """An LSTM over the grid's time steps; its last state is the embedding."""

    classifier: nn.Linear

    def __init__(
        self,
        dim: int,
        labels: Labels,
        *,
        hidden: Width = 512,
        layers: Depth = 1,
        dropout: Fraction = 0.0,
    ) -> None:
        super().__init__(dim, labels)
        self.lstm = nn.LSTM(dim, hidden, layers, batch_first=True)
        self.dropout = nn.Dropout(dropout)
        self.classifier = nn.Linear(hidden, len(labels.names))

    def forward(self, grid: Tensor) -> Output:
        states, _ = self.lstm(grid.mean((2, 3)))
        return Output(self.classifier(self.dropout(states[:, -1])), states[:, -1])
