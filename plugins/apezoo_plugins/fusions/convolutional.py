from collections.abc import Mapping

import torch
from torch import Tensor, nn

from apezoo.config.options import GridShape, Width
from apezoo.interfaces import Fusion, pool_grid
from apezoo_plugins.fusions.grids import aligned


class Convolutional(Fusion):
    """Concatenates the feature maps, mixes them cell by cell, pools to `grid`, projects to `dim`.

    The mix is a 1x1x1 convolution to `hidden` channels, by default the widest stream's, and a ReLU.
    """

    def __init__(
        self,
        dims: Mapping[str, int],
        *,
        dim: Width = 128,
        grid: GridShape = (1, 1, 1),
        hidden: Width | None = None,
    ) -> None:
        super().__init__(dims)
        self.dim = dim
        self.grid = grid
        self.names = list(dims)
        hidden = hidden or max(dims.values())
        self.mix = nn.Linear(sum(dims.values()), hidden)
        self.projection = nn.Linear(hidden, dim)

    def forward(self, grids: Mapping[str, Tensor]) -> Tensor:
        stacked = torch.cat(aligned([grids[name] for name in self.names]), -1)
        return self.projection(pool_grid(self.mix(stacked).relu(), self.grid))
