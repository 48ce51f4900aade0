from collections.abc import Sequence

from torch import Tensor

from apezoo.interfaces import pool_grid


def aligned(grids: Sequence[Tensor]) -> list[Tensor]:
    """Grids of different encoders, averaged down to the coarsest along each axis."""
    time, height, width = (min(grid.shape[axis] for grid in grids) for axis in (1, 2, 3))
    return [pool_grid(grid, (time, height, width)) for grid in grids]
