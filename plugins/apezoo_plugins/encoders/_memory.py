"""Keeping a large training batch within one machine's memory."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

# Four clips of 16 frames at 224 px. The recipes' batch is 64, which the paper spread over 8 GPUs.
RECOMPUTE_ABOVE = 4 * 16 * 224 * 224


def within_memory(layer: nn.Module, clip: Tensor) -> Callable[..., Any]:
    """For a large batch, the layer runs again in the backward pass instead of keeping its work."""
    if torch.is_grad_enabled() and clip.shape[:-1].numel() > RECOMPUTE_ABOVE:
        return partial(checkpoint, layer, use_reentrant=False)
    return layer
