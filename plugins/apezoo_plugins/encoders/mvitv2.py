"""torchvision's MViTv2, without its classifier."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field
from torch import Tensor, nn
from torchvision.models.video.mvit import MSBlockConfig, MViT, MViT_V2_S_Weights

from apezoo.config.options import Depth
from apezoo.interfaces import ClipShape, Encoder
from apezoo.plugin_api import WeightsError, load_tensors, published_file, read_checkpoint
from apezoo_plugins.encoders._memory import within_memory
from apezoo_plugins.encoders._patch_grid import fit_channels


class MViTv2(Encoder):
    """The defaults are MViTv2-S's. `width` is the first stage's, and doubles in each later one.

    Its weights are `kinetics400`, or a file in torchvision's layout.
    """

    mean = (0.45, 0.45, 0.45)
    std = (0.225, 0.225, 0.225)

    def __init__(
        self,
        shape: ClipShape,
        *,
        width: Annotated[int, Field(ge=1, le=1024)] = 96,
        stages: tuple[Depth, Depth, Depth, Depth] = (1, 2, 11, 2),
        drop_path: Annotated[float, Field(ge=0, le=0.9)] = 0.2,
        tokens: Literal["patches", "class"] = "patches",
    ) -> None:
        super().__init__(shape)
        self.dim = 8 * width
        self.tokens = tokens
        # Built for the published clip; its relative positions stretch to any other as it runs.
        self.mvit = MViT(
            spatial_size=(224, 224),
            temporal_size=16,
            block_setting=list(_blocks(width, stages)),
            residual_pool=True,
            residual_with_cls_embed=False,
            rel_pos_embed=True,
            proj_after_attn=True,
            stochastic_depth_prob=drop_path,
        )
        self.mvit.conv_proj = nn.Conv3d(shape.channels, width, (3, 7, 7), (2, 4, 4), (1, 3, 3))
        del self.mvit.head

    def forward(self, clip: Tensor) -> Tensor:
        patches = self.mvit.conv_proj(clip.permute(0, 4, 1, 2, 3))
        tokens, cells = self.mvit.pos_encoding(patches.flatten(2).mT), tuple(patches.shape[2:])
        for block in self.mvit.blocks:
            tokens, cells = within_memory(block, clip)(tokens, cells)
        tokens = self.mvit.norm(tokens)
        if self.tokens == "class":
            return tokens[:, :1, None, None]
        return tokens[:, 1:].unflatten(1, cells)

    def load_pretrained(self, source: str) -> None:
        url = MViT_V2_S_Weights.KINETICS400_V1.url
        path = published_file(url) if source == "kinetics400" else Path(source).expanduser()
        if not path.is_file():
            raise WeightsError(f"There is no file {source}; name a .pth file, or `kinetics400`.")
        tensors = read_checkpoint(path)
        if (stem := "conv_proj.weight") in tensors:
            tensors[stem] = fit_channels(tensors[stem], self.mvit.conv_proj.in_channels)
        load_tensors(self.mvit, tensors, source)


def _blocks(width: int, stages: Sequence[int]) -> Iterator[MSBlockConfig]:
    for stage, depth in enumerate(stages):
        for block in range(depth):
            step = 2 if stage and not block else 1
            yield MSBlockConfig(
                num_heads=1 << stage,
                input_channels=(width << stage) // step,
                output_channels=width << stage,
                kernel_q=[3, 3, 3],
                kernel_kv=[3, 3, 3],
                stride_q=[1, step, step],
                stride_kv=[1, 8 >> stage, 8 >> stage],
            )
