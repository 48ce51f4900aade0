"""ChimpVLM's decoder: one query for each behaviour, decoded against the clip's frames."""

from torch import Tensor, nn

from apezoo.config.options import Count, Depth, Fraction, Width
from apezoo.interfaces import Head, Labels, Output, pool_grid
from apezoo_plugins._attention import check_heads
from apezoo_plugins.heads._class_tokens import new_queries, score_tokens, with_times


class QueryDecoder(Head):
    """Every query attends to every other, and to one token for each time step."""

    queries: Tensor

    def __init__(
        self,
        dim: int,
        labels: Labels,
        *,
        width: Width = 768,
        layers: Depth = 6,
        heads: Count = 8,
        mlp: Width = 2048,
        dropout: Fraction = 0.1,
    ) -> None:
        super().__init__(dim, labels)
        check_heads(width, heads, "query-decoder")
        self.project = nn.Identity() if dim == width else nn.Linear(dim, width)
        self.frame_norm = nn.LayerNorm(width)
        self.queries = new_queries(len(labels.names), width)
        # nn.TransformerDecoder would start every layer as a copy of the first.
        self.layers = nn.ModuleList(
            nn.TransformerDecoderLayer(
                width, heads, mlp, dropout, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(layers)
        )
        self.norm = nn.LayerNorm(width)
        self.classifier = nn.Linear(width, len(labels.names))

    def forward(self, grid: Tensor) -> Output:
        pooled = self.frame_norm(self.project(pool_grid(grid, (None, 1, 1))))
        frames = with_times(pooled).flatten(1, 3)
        tokens = self.queries.repeat(len(grid), 1, 1)
        for layer in self.layers:
            tokens = layer(tokens, frames)
        return score_tokens(self.classifier, self.norm(tokens))
