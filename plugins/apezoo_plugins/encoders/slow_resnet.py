"""MMAction2's 3-D ResNet: the Slow pathway, which keeps every frame."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field
from safetensors.torch import load_file
from torch import Tensor, nn

from apezoo.interfaces import ClipShape, Encoder
from apezoo.plugin_api import (
    WeightsError,
    hub_folder,
    load_tensors,
    mmaction_models,
    published_file,
    read_checkpoint,
)
from apezoo_plugins.encoders._fast_resnet import FoldedResNet, use_2d_kernels

_RUN = "slowonly_imagenet-pretrained-r50_8xb16-8x8x1-steplr-150e_kinetics400-rgb"
KINETICS_400 = (
    f"https://download.openmmlab.com/mmaction/v1.0/recognition/slowonly/{_RUN}/"
    f"{_RUN}_20220901-df42dc84.pth"
)
STEM = "conv1.conv.weight"


class SlowResNet(Encoder):
    """Starts from `kinetics400`, an MMAction2 checkpoint, or a timm ResNet inflated to 3-D.

    `width` is the stem's channels. The last `temporal` of the `stages` convolve over time.
    """

    needs_fp32 = True

    def __init__(
        self,
        shape: ClipShape,
        *,
        depth: Literal[18, 34, 50, 101] = 50,
        width: Annotated[int, Field(ge=2, le=128)] = 64,
        stages: Annotated[int, Field(ge=1, le=4)] = 4,
        temporal: Annotated[int, Field(ge=0, le=4)] = 2,
    ) -> None:
        super().__init__(shape)
        self.backbone = mmaction_models().ResNet3dSlowOnly(
            depth=depth,
            pretrained=None,
            in_channels=shape.channels,
            base_channels=width,
            num_stages=stages,
            out_indices=(stages - 1,),
            spatial_strides=(1, 2, 2, 2)[:stages],
            temporal_strides=(1,) * stages,
            dilations=(1,) * stages,
            inflate=tuple(int(stage >= stages - temporal) for stage in range(stages)),
            non_local=(0,) * stages,
        )
        self.dim = self.backbone.feat_dim
        use_2d_kernels(self.backbone)

    def forward(self, clip: Tensor) -> Tensor:
        return self.backbone(clip.permute(0, 4, 1, 2, 3)).permute(0, 2, 3, 4, 1)

    def simplify(self) -> None:
        self.backbone = FoldedResNet(self.backbone)

    def load_pretrained(self, source: str) -> None:
        path = (
            published_file(KINETICS_400) if source == "kinetics400" else Path(source).expanduser()
        )
        if not path.is_file():
            path = hub_folder(source, ["model.safetensors"]) / "model.safetensors"
        if not path.is_file():
            raise WeightsError(f"'{source}' has no model.safetensors; choose a timm ResNet.")
        found = load_file(path) if path.suffix == ".safetensors" else read_checkpoint(path)
        tensors = {_own_name(key): tensor for key, tensor in found.items()}
        for name, module in self.backbone.named_modules():
            if isinstance(module, nn.Conv3d) and (key := f"{name}.weight") in tensors:
                tensors[key] = _inflated(tensors[key], module.kernel_size[0])
        if STEM in tensors and (channels := self.backbone.in_channels) != tensors[STEM].shape[1]:
            tensors[STEM] = tensors[STEM].mean(1, keepdim=True).repeat(1, channels, 1, 1, 1)
        load_tensors(self.backbone, tensors, source)


def _own_name(key: str) -> str:
    """MMAction2's name for a tensor of a torchvision or timm ResNet; its own pass unchanged."""
    key = key.removeprefix("backbone.")
    key = key.replace("downsample.0", "downsample.conv").replace("downsample.1", "downsample.bn")
    return re.sub(r"\b(conv|bn)(\d)\.(\w+)$", r"conv\2.\1.\3", key)


def _inflated(kernel: Tensor, frames: int) -> Tensor:
    """A 2-D kernel spread over time, so that a still clip gives the image network's answer."""
    return kernel if kernel.ndim == 5 else kernel.unsqueeze(2).repeat(1, 1, frames, 1, 1) / frames
