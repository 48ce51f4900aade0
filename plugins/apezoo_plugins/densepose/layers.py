"""The layers of DensePose R50-FPN with the DeepLab head, named as in its checkpoints.

The architecture is that of detectron2's DensePose project (Apache-2.0), for inference only.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_weights
from torchvision.ops import FrozenBatchNorm2d

from apezoo_plugins.densepose.charts import Chart
from apezoo_plugins.densepose.patches import Area, Patch

# Level n has cells 2**n pixels wide.
LEVELS = (2, 3, 4, 5)
BLOCKS = (3, 4, 6, 3)
WIDTH = 256
HEAD_WIDTH = 512
POOLED = 28
OUTPUTS = {
    "ann_index": 2,
    "index_uv": 25,
    "u": 25,
    "v": 25,
    "coarse_segm_confidence": 1,
    "fine_segm_confidence": 1,
}


def doubled(values: Tensor, mode: str = "bilinear") -> Tensor:
    return functional.interpolate(values, scale_factor=2.0, mode=mode)


class Conv(nn.Conv2d):
    """A convolution that keeps its map's size, with its normalisation under `.norm`."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int, stride: int = 1, norm: nn.Module | None = None
    ) -> None:
        super().__init__(inputs, outputs, kernel, stride, kernel // 2, bias=norm is None)
        self.norm = norm or nn.Identity()

    def forward(self, values: Tensor) -> Tensor:
        return self.norm(super().forward(values))

    def simplify(self) -> None:
        if isinstance(norm := self.norm, FrozenBatchNorm2d):
            statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
            self.weight, self.bias = fuse_conv_bn_weights(self.weight, None, *statistics)
            self.norm = nn.Identity()


def _frozen(inputs: int, outputs: int, kernel: int, stride: int = 1) -> Conv:
    return Conv(inputs, outputs, kernel, stride, FrozenBatchNorm2d(outputs, eps=1e-5))


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.shortcut = _frozen(inputs, outputs, 1, stride) if inputs != outputs else nn.Identity()
        self.conv1 = _frozen(inputs, outputs // 4, 1, stride)
        self.conv2 = _frozen(outputs // 4, outputs // 4, 3)
        self.conv3 = _frozen(outputs // 4, outputs, 1)

    def forward(self, values: Tensor) -> Tensor:
        inner = self.conv2(self.conv1(values).relu_()).relu_()
        return self.conv3(inner).add_(self.shortcut(values)).relu_()


class ResNet(nn.ModuleDict):
    def __init__(self) -> None:
        super().__init__({"stem": nn.ModuleDict({"conv1": _frozen(3, 64, 7, 2)})})
        inputs = 64
        for level, blocks in zip(LEVELS, BLOCKS, strict=True):
            outputs = 64 << level
            first = Bottleneck(inputs, outputs, stride=1 if level == 2 else 2)
            rest = (Bottleneck(outputs, outputs, 1) for _ in range(blocks - 1))
            self[f"res{level}"] = nn.Sequential(first, *rest)
            inputs = outputs

    def forward(self, image: Patch) -> dict[int, Patch]:
        # Pooling first leaves the ReLU a quarter of the values, and gives the same result.
        values = self.get_submodule("stem.conv1")(image.values)
        values = functional.max_pool2d(values, 3, 2, 1).relu_()
        stages = {}
        for level in LEVELS:
            values = self[f"res{level}"](values)
            stages[level] = image.holding(values)
        return stages


def _reach(area: Area, level: int) -> Area:
    """The cells of a pyramid level that can affect `area` of the decoder's output."""
    return area.coarser(1 << level - 2, margin=level)


class Pyramid(nn.ModuleDict):
    def __init__(self) -> None:
        super().__init__({"bottom_up": ResNet()})
        for level in LEVELS:
            self[f"fpn_lateral{level}"] = Conv(64 << level, WIDTH, 1)
            self[f"fpn_output{level}"] = Conv(WIDTH, WIDTH, 3)

    def forward(self, stages: dict[int, Patch], area: Area) -> dict[int, Patch]:
        levels, above = {}, None
        for level in reversed(LEVELS):
            stage = stages[level].cut(_reach(area, level))
            merged = self[f"fpn_lateral{level}"](stage.values)
            if above is not None:
                merged += above.holding(doubled(above.values, "nearest")).cut(stage.area).values
            above = stage.holding(merged)
            levels[level] = stage.holding(self[f"fpn_output{level}"](merged))
        return levels


class Decoder(nn.ModuleDict):
    """Brings every level to level 2's resolution, and sums them."""

    def __init__(self) -> None:
        super().__init__({"predictor": Conv(WIDTH, WIDTH, 1)})
        for level in LEVELS:
            steps = range(max(1, level - 2))
            self[f"p{level}"] = nn.ModuleDict({str(2 * n): Conv(WIDTH, WIDTH, 3) for n in steps})

    def forward(self, levels: dict[int, Patch], area: Area) -> Patch:
        """`predictor` is left to the caller: it is linear, so it can follow the pooling."""
        total = None
        for level, patch in levels.items():
            for step, conv in enumerate(self[f"p{level}"].children()):
                now = level - step
                patch = patch.cut(area.coarser(1 << now - 2, margin=now - 1))
                values = conv(patch.values).relu_()
                patch = patch.holding(doubled(values) if now > 2 else values)
            patch = patch.cut(area)
            total = patch.values if total is None else total.add_(patch.values)
        assert total is not None
        return patch.holding(total)


class Aspp(nn.Module):
    def __init__(self) -> None:
        super().__init__()

        def branch(kernel: int, dilation: int = 1) -> list[nn.Module]:
            conv = nn.Conv2d(WIDTH, WIDTH, kernel, 1, kernel // 2 * dilation, dilation, bias=False)
            return [conv, nn.GroupNorm(32, WIDTH), nn.ReLU(inplace=True)]

        local = (branch(1), *(branch(3, dilation) for dilation in (6, 12, 56)))
        overall = nn.Sequential(nn.AdaptiveAvgPool2d(1), *branch(1))
        self.convs = nn.ModuleList([*(nn.Sequential(*layers) for layers in local), overall])
        self.project = nn.Sequential(nn.Conv2d(5 * WIDTH, WIDTH, 1, bias=False), nn.ReLU())

    def forward(self, values: Tensor) -> Tensor:
        branches = [branch(values).expand_as(values).permute(0, 2, 3, 1) for branch in self.convs]
        # Joined along the last axis, since an expanded branch would lose channels-last.
        return self.project(torch.cat(branches, -1).permute(0, 3, 1, 2))

    def simplify(self) -> None:
        """Where the dilation exceeds the pooled map, all taps but the centre see only padding."""
        for conv in self.convs.modules():
            if isinstance(conv, nn.Conv2d) and conv.dilation[0] >= POOLED:
                conv.weight = nn.Parameter(conv.weight[..., 1:2, 1:2].clone())
                conv.kernel_size, conv.dilation, conv.padding = (1, 1), (1, 1), (0, 0)


class Head(nn.Sequential):
    def __init__(self) -> None:
        super().__init__()
        self.add_module("ASPP", Aspp())
        for number in range(1, 9):
            inputs = WIDTH if number == 1 else HEAD_WIDTH
            conv = Conv(inputs, HEAD_WIDTH, 3, norm=nn.GroupNorm(32, HEAD_WIDTH))
            self.add_module(f"body_conv_fcn{number}", conv)
            self.add_module(f"relu{number}", nn.ReLU(inplace=True))


def _upsampler(channels: int) -> nn.ConvTranspose2d:
    return nn.ConvTranspose2d(HEAD_WIDTH, channels, 4, stride=2, padding=1)


class Predictor(nn.ModuleDict):
    """The checkpoint's UV confidence does not affect IUV, so it is left out."""

    def __init__(self) -> None:
        super().__init__({f"{name}_lowres": _upsampler(n) for name, n in OUTPUTS.items()})

    def forward(self, values: Tensor) -> list[Chart]:
        outputs = torch.cat([layer(values) for layer in self.values()], 1)
        coarse, fine, u, v, *sureness = doubled(outputs.float()).split([*OUTPUTS.values()], 1)
        coarse_weight, fine_weight = (functional.softplus(each) + 0.01 for each in sureness)
        return list(map(Chart, coarse * coarse_weight, fine * fine_weight, u, v))

    def simplify(self) -> None:
        """One layer for all outputs: a layer with one channel is nearly as slow as one with 25."""
        layers = [layer for layer in self.values() if isinstance(layer, nn.ConvTranspose2d)]
        merged = layers[0]
        merged.weight = nn.Parameter(torch.cat([layer.weight for layer in layers], 1))
        merged.bias = nn.Parameter(torch.cat([layer.get_parameter("bias") for layer in layers]))
        merged.out_channels = sum(OUTPUTS.values())
        self.clear()
        self["merged"] = merged
