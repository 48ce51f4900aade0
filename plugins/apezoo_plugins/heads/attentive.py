"""PriVi's attentive probe: class tokens and narrowed features attend to one another."""

import torch
from torch import Tensor, nn

from apezoo.config.options import Count, Depth, Fraction, Width
from apezoo.interfaces import Head, Labels, Output
from apezoo_plugins._attention import check_heads
from apezoo_plugins.heads._class_tokens import new_queries, score_tokens, with_times


class Attentive(Head):
    """`times` marks each cell's time step, for an encoder that sees one frame at a time."""

    queries: Tensor

    def __init__(
        self,
        dim: int,
        labels: Labels,
        *,
        width: Width = 64,
        layers: Depth = 3,
        heads: Count = 4,
        dropout: Fraction = 0.0,
        times: bool = False,
    ) -> None:
        super().__init__(dim, labels)
        check_heads(width, heads, "attentive")
        self.times = times
        self.project = nn.Sequential(nn.LayerNorm(dim), nn.Linear(dim, width))
        self.queries = new_queries(len(labels.names), width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, heads, 4 * width, dropout, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(layers)
        )
        self.norm = nn.LayerNorm(width)
        self.classifier = nn.Linear(width, len(labels.names))

    def forward(self, grid: Tensor) -> Output:
        cells = self.project(grid)
        if self.times:
            cells = with_times(cells)
        tokens = torch.cat([self.queries.expand(len(grid), -1, -1), cells.flatten(1, 3)], 1)
        for layer in self.layers:
            tokens = layer(tokens)
        return score_tokens(self.classifier, self.norm(tokens[:, : len(self.queries)]))
