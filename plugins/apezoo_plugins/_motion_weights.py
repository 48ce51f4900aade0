"""Where in a window the animal moves, for the parts that look only there."""

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d

SIDE = 32
# A pixel counts from the first of these changes, in units of noise, and fully at the second.
FAINT, CLEAR = 1.8, 4.8
# Patches of motion sparser than this share of the densest, such as leaves, fade out.
STRAY_SHARE = 1 / 3


def shrunk(maps: Tensor) -> Tensor:
    return adaptive_avg_pool2d(maps, SIDE)


def moving_weights(change: Tensor) -> Tensor:
    """From change in units of noise, [B, T, H, W], to weights of 0-1, [B, T, SIDE, SIDE]."""
    strength = _blurred(shrunk(change.square()), 0.6).sqrt()
    weights = ((strength - FAINT) / (CLEAR - FAINT)).clamp(0, 1)
    density = _blurred(weights, 2.5)
    densest = density.amax((1, 2, 3), keepdim=True) + 1e-6
    return weights * (density / (STRAY_SHARE * densest)).clamp(max=1).square()


def _blurred(maps: Tensor, sigma: float) -> Tensor:
    places = torch.arange(SIDE, device=maps.device)
    kernel = (-(((places[:, None] - places) / sigma) ** 2) / 2).softmax(1)
    # Numbers too small for float32's fast path make the product many times slower.
    kernel = kernel * (kernel > 1e-8)
    return kernel @ maps @ kernel.T
