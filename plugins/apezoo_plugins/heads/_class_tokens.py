"""What the heads that keep one token for each class share."""

import math

import torch
from torch import Tensor, nn

from apezoo.interfaces import Output

# About the spread of BERT's embeddings, so that random and text queries differ in content alone.
QUERY_STD = 0.35


def new_queries(classes: int, width: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(classes, width) * QUERY_STD)


def score_tokens(classifier: nn.Linear | None, tokens: Tensor) -> Output:
    """Row c of the classifier scores token c of [B, C, width]; the embedding is their mean."""
    assert classifier is not None
    return Output((tokens * classifier.weight).sum(-1) + classifier.bias, tokens.mean(1))


def with_times(grid: Tensor) -> Tensor:
    """Add sinusoids that mark each time step. Unlike learned ones, they fit any clip length."""
    steps, width = grid.shape[1], grid.shape[-1]
    channel = torch.arange(width, device=grid.device)
    rates = 10_000 ** -(channel // 2 * 2 / width)
    angles = torch.arange(steps, device=grid.device)[:, None] * rates + channel % 2 * torch.pi / 2
    return grid + angles.sin()[:, None, None]


def present_from_even_odds(logits: Tensor) -> Tensor:
    """Similarities to texts as multi-label logits: present from about twice an even share.

    Only their differences mean anything, and a sigmoid of each would be 1.
    """
    return logits.softmax(-1).logit(eps=1e-7) + math.log(logits.shape[-1] / 2)
