"""A 3-D ResNet for inference: BatchNorm folded away, and 2-D kernels wherever they suffice."""

from itertools import takewhile
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import fuse_conv_bn_eval

# Early activations of more pixels than this for each thread fall out of a processor's caches.
PIXELS_AT_ONCE = 2 * 224 * 224


def _as_images(grid: Tensor) -> Tensor:
    return grid.flatten(0, 1).permute(0, 3, 1, 2)


def _as_grid(images: Tensor, clips: int) -> Tensor:
    return images.permute(0, 2, 3, 1).unflatten(0, (clips, -1))


class _Convolution(nn.Module):
    """From grid to grid. Every reshape is free, as a grid is channels-last."""

    def __init__(self, module: Any) -> None:
        super().__init__()
        self.conv = fuse_conv_bn_eval(module.conv, module.norm)
        self.conv.to(memory_format=torch.channels_last_3d)
        self.rectify = module.with_activation
        self.over_time = self.conv.kernel_size[0] > 1

    def forward(self, grid: Tensor) -> Tensor:
        conv = self.conv
        if not self.over_time:
            kernel, geometry = conv.weight[:, :, 0], (conv.stride[1:], conv.padding[1:])
            grid = _as_grid(F.conv2d(_as_images(grid), kernel, conv.bias, *geometry), len(grid))
        elif conv.kernel_size[1:] == conv.stride[1:] == (1, 1):
            rows = grid.flatten(2, 3).permute(0, 3, 1, 2)
            rows = F.conv2d(rows, conv.weight[..., 0], conv.bias, 1, conv.padding[:2])
            grid = rows.permute(0, 2, 3, 1).unflatten(2, grid.shape[2:4])
        else:
            grid = conv(grid.permute(0, 4, 1, 2, 3)).permute(0, 2, 3, 4, 1)
        return grid.relu_() if self.rectify else grid


class _Stem(nn.Module):
    over_time = False

    def __init__(self, backbone: Any) -> None:
        super().__init__()
        self.conv = _Convolution(backbone.conv1)
        pool = backbone.maxpool
        self.pool = nn.MaxPool2d(pool.kernel_size[1:], pool.stride[1:], pool.padding[1:])

    def forward(self, clip: Tensor) -> Tensor:
        return _as_grid(self.pool(_as_images(self.conv(clip))), len(clip))


class _Block(nn.Module):
    def __init__(self, block: Any) -> None:
        super().__init__()
        parts = [_Convolution(part) for name, part in block.named_children() if "conv" in name]
        self.residual = nn.Sequential(*parts)
        self.shortcut = _Convolution(block.downsample) if block.downsample else nn.Identity()
        self.over_time = any(part.over_time for part in parts)

    def forward(self, grid: Tensor) -> Tensor:
        return self.residual(grid).add_(self.shortcut(grid)).relu_()


class FoldedResNet(nn.Module):
    """Takes and gives what the ResNet3dSlowOnly that it is made from does."""

    def __init__(self, backbone: Any) -> None:
        super().__init__()
        stages = (getattr(backbone, name) for name in backbone.res_layers)
        parts = [_Stem(backbone), *(_Block(block) for stage in stages for block in stage)]
        self.by_frame = nn.Sequential(*takewhile(lambda part: not part.over_time, parts))
        self.by_clip = nn.Sequential(*parts[len(self.by_frame) :])

    def forward(self, clip: Tensor) -> Tensor:
        clip = clip.permute(0, 2, 3, 4, 1)
        frames = clip.flatten(0, 1)[:, None]
        fitting = PIXELS_AT_ONCE * torch.get_num_threads() // clip.shape[2:4].numel()
        chunks = frames.split(max(fitting, 1)) if clip.is_cpu else [frames]
        early = torch.cat([self.by_frame(chunk) for chunk in chunks])
        return self.by_clip(early[:, 0].unflatten(0, clip.shape[:2])).permute(0, 4, 1, 2, 3)
