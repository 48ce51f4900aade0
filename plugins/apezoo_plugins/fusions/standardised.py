from collections.abc import Mapping

import torch
from torch import Tensor, nn

from apezoo.config.options import Positive
from apezoo.interfaces import Fusion
from apezoo.plugin_api import ConfigError, did_you_mean

# Keeps a feature that hardly varies in training from being magnified.
LEAST_VARIANCE = 0.01


class Standardised(Fusion):
    """Each stream's mean vector, standardised, side by side.

    The streams share a total variance of 1, whatever their widths: equally, or with one share for
    `lead` and `others` for each other. Under SGD, a linear head leans on each about that much.
    """

    def __init__(
        self, dims: Mapping[str, int], *, lead: str | None = None, others: Positive = 1.0
    ) -> None:
        super().__init__(dims)
        if lead is not None and lead not in dims:
            raise ConfigError(
                f"fusion.lead is '{lead}', which is no stream; {did_you_mean(lead, dims)}"
            )
        shares = {name: 1.0 if name == lead else others for name in dims}
        self.dim = sum(dims.values())
        self.widths = list(dims.values())
        self.scales = {n: (shares[n] / sum(shares.values()) / dims[n]) ** 0.5 for n in dims}
        self.norm = nn.BatchNorm1d(self.dim, eps=LEAST_VARIANCE, affine=False)

    def forward(self, grids: Mapping[str, Tensor]) -> Tensor:
        vectors = torch.cat([grids[name].mean((1, 2, 3)) for name in self.scales], 1)
        if self.training and len(vectors) < 2:
            raise ConfigError(
                "The fusion 'standardised' cannot learn from one window at a time; raise "
                "train.batch_size."
            )
        parts = zip(self.norm(vectors).split(self.widths, 1), self.scales.values(), strict=True)
        return torch.cat([part * scale for part, scale in parts], 1)[:, None, None, None]
