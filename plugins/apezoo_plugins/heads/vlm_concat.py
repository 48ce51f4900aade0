"""ChimpVLM's CLIP-style baseline: video and text features side by side, through an MLP."""

import torch
from torch import Tensor, nn

from apezoo.config.options import Width
from apezoo.interfaces import Head, Labels, Output
from apezoo_plugins.heads._class_tokens import new_queries, score_tokens


class VlmConcat(Head):
    """Pairs the clip with every class's text, which stays fixed, and scores each pair."""

    queries: Tensor

    def __init__(
        self, dim: int, labels: Labels, *, text_width: Width = 512, width: Width = 512
    ) -> None:
        super().__init__(dim, labels)
        self.queries = new_queries(len(labels.names), text_width).requires_grad_(False)
        self.video_norm = nn.LayerNorm(dim)
        self.text_norm = nn.LayerNorm(text_width)
        self.mlp = nn.Sequential(
            nn.Linear(dim + text_width, width), nn.GELU(), nn.Linear(width, width), nn.GELU()
        )
        self.classifier = nn.Linear(width, len(labels.names))

    def forward(self, grid: Tensor) -> Output:
        video = self.video_norm(grid.mean((1, 2, 3)))
        texts = self.text_norm(self.queries).expand(len(grid), -1, -1)
        pairs = torch.cat([video[:, None].expand(-1, len(self.queries), -1), texts], -1)
        return Output(score_tokens(self.classifier, self.mlp(pairs)).logits, video)
