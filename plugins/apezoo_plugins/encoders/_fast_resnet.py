"""Faster ways to run MMAction2's 3-D ResNet, on channels-last tensors [B, C, T, H, W]."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import fuse_conv_bn_eval

# Early activations of more pixels than this for each thread fall out of a processor's caches.
PIXELS_AT_ONCE = 2 * 224 * 224


def _flattened(work: Callable[[Tensor], Tensor], clip: Tensor, axis: int) -> Tensor:
    """Run 2-D work with one of B, T, H and W merged into the next, which copies nothing."""
    grid = clip.permute(0, 2, 3, 4, 1)
    result = work(grid.flatten(axis, axis + 1).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
    return result.unflatten(axis, grid.shape[axis : axis + 2]).permute(0, 4, 1, 2, 3)


class _FlatConv(nn.Conv3d):
    def forward(self, clip: Tensor) -> Tensor:
        weight, bias, stride, padding = self.weight, self.bias, self.stride, self.padding
        if self.kernel_size == (1, 1, 1):
            # oneDNN's own strided 1x1 kernel overruns a buffer in the backward pass on AVX2.
            clip, stride = clip[..., :: stride[1], :: stride[2]], (1, 1, 1)
        if self.kernel_size[0] == 1:
            in_space: Any = weight.squeeze(2), bias, stride[1:], padding[1:]
            return _flattened(lambda frames: F.conv2d(frames, *in_space), clip, 0)
        if self.kernel_size[1:] == stride[1:] == (1, 1):
            in_time: Any = weight.squeeze(4), bias, 1, padding[:2]
            return _flattened(lambda pixels: F.conv2d(pixels, *in_time), clip, 2)
        return super().forward(clip)


class _FlatPool(nn.MaxPool2d):
    def forward(self, clip: Tensor) -> Tensor:
        return _flattened(super().forward, clip, 0)


def use_2d_kernels(backbone: Any) -> None:
    """Wherever a kernel is flat, since 2-D ones are much better tuned. No weight changes."""
    backbone.to(memory_format=torch.channels_last_3d)
    for module in backbone.modules():
        if isinstance(module, nn.Conv3d):
            module.__class__ = _FlatConv
    pool = backbone.maxpool
    backbone.maxpool = _FlatPool(pool.kernel_size[1:], pool.stride[1:], pool.padding[1:])


class FoldedResNet(nn.Module):
    """For inference: BatchNorm is folded away, and the early stages see few frames at a time."""

    def __init__(self, backbone: Any) -> None:
        super().__init__()
        for unit in [each for each in backbone.modules() if hasattr(each, "norm_name")]:
            unit.conv = fuse_conv_bn_eval(unit.conv, unit.norm)
            setattr(unit, unit.norm_name, nn.Identity())
        blocks = (block for name in backbone.res_layers for block in getattr(backbone, name))
        parts = [backbone.conv1, backbone.maxpool, *blocks]
        self.by_frame = nn.Sequential(*takewhile(_keeps_frames_apart, parts))
        self.by_clip = nn.Sequential(*parts[len(self.by_frame) :])

    def forward(self, clip: Tensor) -> Tensor:
        return self.by_clip(_flattened(self._in_chunks, clip, 0))

    def _in_chunks(self, frames: Tensor) -> Tensor:
        fitting = PIXELS_AT_ONCE * torch.get_num_threads() // frames.shape[2:].numel()
        chunks = frames.split(max(fitting, 1)) if frames.is_cpu else [frames]
        return torch.cat([self.by_frame(chunk.unsqueeze(2)).squeeze(2) for chunk in chunks])


def _keeps_frames_apart(part: nn.Module) -> bool:
    return all(each.kernel_size[0] == 1 for each in part.modules() if isinstance(each, nn.Conv3d))
