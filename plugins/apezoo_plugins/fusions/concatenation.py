from collections.abc import Mapping

import torch
from torch import Tensor

from apezoo.config.options import GridShape
from apezoo.interfaces import Fusion, pool_grid
from apezoo_plugins.fusions.grids import aligned


class Concatenation(Fusion):
    """The streams side by side, each pooled to `grid`; it has no weights."""

    def __init__(self, dims: Mapping[str, int], *, grid: GridShape = (1, 1, 1)) -> None:
        super().__init__(dims)
        self.dim = sum(dims.values())
        self.grid = grid
        self.names = list(dims)

    def forward(self, grids: Mapping[str, Tensor]) -> Tensor:
        return torch.cat(aligned([pool_grid(grids[name], self.grid) for name in self.names]), -1)
