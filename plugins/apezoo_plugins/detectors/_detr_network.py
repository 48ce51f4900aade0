"""transformers' DETR, from pixels to each query's classes and box."""

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights
from transformers import DetrForObjectDetection
from transformers.models.detr.modeling_detr import DetrFrozenBatchNorm2d

from apezoo import Encoder
from apezoo.plugin_api import load_model

FROZEN_NORM_EPS = 1e-5


class DetrNetwork(nn.Module):
    def __init__(self, source: str) -> None:
        super().__init__()
        detr = load_model(DetrForObjectDetection, source).eval()
        _fold_norms(detr.model.backbone)
        self.reduced = detr.model
        self.classes, self.boxes = detr.class_labels_classifier, detr.bbox_predictor
        self.scaling = nn.Buffer(255 * torch.tensor([Encoder.mean, Encoder.std]))

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """From uint8 [B, H, W, 3]: chances, [B, Q, C], and corners in shares of the image."""
        pixels = ((images.float() - self.scaling[0]) / self.scaling[1]).permute(0, 3, 1, 2)
        hidden = self.reduced(pixel_values=pixels).last_hidden_state.float()
        # The heads stay in fp32: bf16 would put a box's edges on a grid of several pixels.
        with torch.autocast(images.device.type, enabled=False):
            chances, boxes = self.classes(hidden).softmax(-1), self.boxes(hidden).sigmoid()
        centres, halves = boxes[..., :2], boxes[..., 2:] / 2
        return chances[..., :-1], torch.cat([centres - halves, centres + halves], -1)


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
