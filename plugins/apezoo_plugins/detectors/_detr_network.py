"""Running transformers' DETR quickly."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights
from torchvision.ops import box_convert
from transformers import DetrForObjectDetection
from transformers.models.detr.modeling_detr import DetrFrozenBatchNorm2d

from apezoo.interfaces import Encoder
from apezoo.plugin_api import DTYPES, Compute, autocast, load_model

FROZEN_NORM_EPS = 1e-5


class DetrNetwork:
    def __init__(self, source: str, compute: Compute) -> None:
        self.compute = compute
        self.detr = load_model(DetrForObjectDetection, source).eval().requires_grad_(False)
        self.names = [name for _, name in sorted(self.detr.config.id2label.items())]
        _fold_norms(self.detr.model.backbone)
        self.detr.to(compute.device, memory_format=torch.channels_last)
        # Cast once, where autocast would cast every weight again for each batch.
        for layer in self.detr.model.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear):
                layer.to(DTYPES[compute.precision])
        self.mean, self.std = 255 * torch.tensor([Encoder.mean, Encoder.std], device=compute.device)

    @torch.inference_mode()
    def __call__(self, images: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Each query's chance of each class, [B, Q, C], and its box in pixels, [B, Q, 4]."""
        # On a CPU, a batch falls out of the caches and is slower than its images one by one.
        step = 1 if self.compute.device == "cpu" else len(images)
        batches = torch.from_numpy(np.stack(images)).split(step)
        hidden = torch.cat([self._queries(batch) for batch in batches])
        # The heads stay in fp32: bf16 would put a box's edges on a grid of several pixels.
        chances = self.detr.class_labels_classifier(hidden).softmax(-1)[..., :-1]
        boxes = box_convert(self.detr.bbox_predictor(hidden).sigmoid(), "cxcywh", "xyxy")
        height, width = images[0].shape[:2]
        return chances.cpu().numpy(), boxes.cpu().numpy() * [width, height, width, height]

    def _queries(self, images: Tensor) -> Tensor:
        pixels = ((images.to(self.compute.device) - self.mean) / self.std).permute(0, 3, 1, 2)
        with autocast(self.compute):
            return self.detr.model(pixel_values=pixels).last_hidden_state.float()


def _fold_norms(backbone: nn.Module) -> None:
    """Fold each frozen BatchNorm into the convolution that is registered just before it."""
    for parent in list(backbone.modules()):
        children = list(parent.named_children())
        for (_, conv), (name, norm) in zip(children, children[1:], strict=False):  # noqa: RUF007
            if isinstance(conv, nn.Conv2d) and isinstance(norm, DetrFrozenBatchNorm2d):
                statistics = norm.running_mean, norm.running_var, FROZEN_NORM_EPS
                conv.weight, conv.bias = fuse_conv_bn_weights(
                    conv.weight, conv.bias, *statistics, norm.weight, norm.bias
                )
                setattr(parent, name, nn.Identity())
