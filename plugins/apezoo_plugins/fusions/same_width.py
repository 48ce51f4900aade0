"""Fusions that project each stream to one width, and then combine them value by value."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from apezoo.config.options import GridShape, Width
from apezoo.interfaces import Fusion, pool_grid
from apezoo_plugins.fusions.grids import aligned


class Projected(Fusion):
    def __init__(
        self, dims: Mapping[str, int], *, dim: Width = 128, grid: GridShape = (1, 1, 1)
    ) -> None:
        super().__init__(dims)
        self.dim = dim
        self.grid = grid
        self.projections = nn.ModuleDict({name: nn.Linear(d, dim) for name, d in dims.items()})

    def project(self, grids: Mapping[str, Tensor]) -> Tensor:
        pooled = aligned([pool_grid(grids[name], self.grid) for name in self.projections])
        layers = self.projections.values()
        return torch.stack([layer(grid) for layer, grid in zip(layers, pooled, strict=True)])


class Average(Projected):
    """The mean of the streams, each pooled to `grid` and projected to `dim`."""

    def forward(self, grids: Mapping[str, Tensor]) -> Tensor:
        return self.project(grids).mean(0)


class Elementwise(Projected):
    """The L2-normalised product of the streams, each pooled to `grid` and projected to `dim`."""

    def forward(self, grids: Mapping[str, Tensor]) -> Tensor:
        return nn.functional.normalize(self.project(grids).float().prod(0), dim=-1)
