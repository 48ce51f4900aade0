"""DensePose on given boxes, computing only the features that those boxes depend on."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import roi_align

from apezoo.plugin_api import Box
from apezoo_plugins.densepose import layers
from apezoo_plugins.densepose.charts import Chart
from apezoo_plugins.densepose.patches import Area, Patch, union

SHORT_EDGE, LONG_EDGE = 800, 1333
MEAN_BGR = (103.53, 116.28, 123.675)
COARSEST_STRIDE = 32
POOLER_STRIDE = 4
# Pixels that can affect a box lie within this many of the coarsest cells: 5 for the pyramid
# and decoder, and 8 for the ResNet, whose receptive field has a radius of 241 pixels.
CONTEXT_CELLS = 13


class DensePoseNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = layers.Pyramid()
        self.roi_heads = nn.ModuleDict(
            {
                "decoder": layers.Decoder(),
                "densepose_head": layers.Head(),
                "densepose_predictor": layers.Predictor(),
            }
        )

    def for_inference(self, device: str, dtype: torch.dtype) -> Self:
        """Once the weights are in: fold and trim layers, leaving the checkpoint's layout."""
        for module in list(self.modules()):
            if isinstance(module, layers.Conv | layers.Aspp | layers.Predictor):
                module.simplify()
        self.requires_grad_(False).eval()
        return self.to(device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.inference_mode()
    def forward(
        self, image: np.ndarray, boxes: Sequence[Box], short_edge: int = SHORT_EDGE
    ) -> list[Chart]:
        """A chart for each box of a uint8 RGB frame. The boxes lie inside the frame."""
        resized = _resize(image, short_edge)
        corners = scaled_boxes(boxes, image.shape, resized.shape) / POOLER_STRIDE
        # Pooling interpolates, so it reads one cell beyond a box's right and bottom edges.
        areas = [Area(int(x0), int(y0), int(x1) + 2, int(y1) + 2) for x0, y0, x1, y1 in corners]
        whole = union(areas)
        stages = self.backbone["bottom_up"](self._context(resized, whole))
        if sum(area.cells for area in areas) < whole.cells:
            apart = zip(areas, corners.split(1), strict=True)
            pooled = torch.cat([self._pool(stages, area, box) for area, box in apart])
        else:
            pooled = self._pool(stages, whole, corners)
        pooled = self.roi_heads.get_submodule("decoder.predictor")(pooled)
        return self.roi_heads["densepose_predictor"](self.roi_heads["densepose_head"](pooled))

    def _context(self, image: np.ndarray, area: Area) -> Patch:
        """The normalised, padded pixels that can affect `area` of the decoder's output."""
        cells = area.coarser(COARSEST_STRIDE // POOLER_STRIDE, CONTEXT_CELLS)
        left, top, right, bottom = (max(edge, 0) * COARSEST_STRIDE for edge in cells)
        weight = next(self.parameters())
        bgr = torch.tensor(image[top:bottom, left:right], device=weight.device).flip(-1).float()
        bgr = bgr.sub_(bgr.new_tensor(MEAN_BGR)).to(weight.dtype)
        below, beside = (-side % COARSEST_STRIDE for side in bgr.shape[:2])
        padded = functional.pad(bgr, (0, 0, 0, beside, 0, below))
        return Patch(padded[None].permute(0, 3, 1, 2), left, top)

    def _pool(self, stages: dict[int, Patch], area: Area, corners: Tensor) -> Tensor:
        decoded, left, top = self.roi_heads["decoder"](self.backbone(stages, area), area)
        within = (corners - corners.new_tensor([left, top, left, top])).to(decoded.device)
        # In float32, since bfloat16 cannot hold a box's coordinates.
        pooled = roi_align(decoded.float(), [within], layers.POOLED, 1, 2, aligned=False)
        return pooled.to(decoded.dtype, memory_format=torch.channels_last)


def scaled_boxes(boxes: Sequence[Box], shape: Sequence[int], resized: Sequence[int]) -> Tensor:
    """float32 [boxes, 4], in pixels of the resized frame."""
    down, across = (resized[axis] / shape[axis] for axis in (0, 1))
    return torch.from_numpy(np.multiply(boxes, [across, down, across, down])).float()


def _resize(image: np.ndarray, short_edge: int) -> np.ndarray:
    sides = image.shape[:2]
    scale = min(short_edge / min(sides), short_edge * LONG_EDGE / SHORT_EDGE / max(sides))
    height, width = (max(1, int(side * scale + 0.5)) for side in sides)
    # Pillow's filter is the one that the network was trained with.
    return np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling.BILINEAR))
