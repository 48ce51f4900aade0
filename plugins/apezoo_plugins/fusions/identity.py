from collections.abc import Mapping

from torch import Tensor

from apezoo.config.options import GridShape
from apezoo.interfaces import Fusion, pool_grid
from apezoo.plugin_api import ConfigError


class Identity(Fusion):
    """Hands on the only stream's grid, averaged down to `grid`."""

    def __init__(self, dims: Mapping[str, int], *, grid: GridShape = (None, None, None)) -> None:
        super().__init__(dims)
        if len(dims) != 1:
            raise ConfigError(
                f"The identity fusion takes one stream, not {len(dims)}; set fusion to avg or conv."
            )
        (self.dim,) = dims.values()
        self.grid = grid

    def forward(self, grids: Mapping[str, Tensor]) -> Tensor:
        (only,) = grids.values()
        return pool_grid(only, self.grid)
