"""The 8-bit trial of `networks.py`: linear layers on oneDNN's integer kernels."""

from typing import TypeGuard

import torch
from torch import Tensor, nn

# Processors without VNNI add pairs of products in 16 bits, which full-range weights overflow.
WEIGHT_LEVELS = 63
NARROWEST = 256


class Int8Linear(nn.Module):
    """Each token is scaled by its own range, so no calibration data is needed and an answer does
    not depend on what else is in the batch."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        self.steps = layer.weight.abs().amax(1).clamp_min(1e-12) / WEIGHT_LEVELS
        levels = (layer.weight / self.steps[:, None]).round().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(levels, None)
        self.totals = levels.sum(1) * self.steps
        self.zeros = torch.zeros_like(self.steps, dtype=torch.int64)

    @staticmethod
    def suits(layer: nn.Module) -> TypeGuard[nn.Linear]:
        return type(layer) is nn.Linear and min(layer.weight.shape) >= NARROWEST

    def forward(self, tokens: Tensor) -> Tensor:
        rows = tokens.flatten(0, -2)
        low, high = rows.amin(1, keepdim=True), rows.amax(1, keepdim=True)
        step = (high - low).clamp_min(1e-12) / 255
        levels = torch.addcmul(0.5 - low / step, rows, 1 / step).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            *(levels, 1.0, 0), *(self.packed, self.steps, self.zeros), None,
            *(1.0, 0, torch.float32), *("none", [], ""),
        )  # fmt: skip
        product.mul_(step).addcmul_(low, self.totals)
        if self.bias is not None:
            product += self.bias
        return product.unflatten(0, tokens.shape[:-1])


def quantise(model: nn.Module) -> nn.Module:
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if Int8Linear.suits(layer):
                setattr(parent, name, Int8Linear(layer))
    return model
