"""From a DensePose network's outputs for one box to I, U and V."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from apezoo.plugin_api import Box


class Chart(NamedTuple):
    """Outputs on a grid that spans the box, each float32 [channels, cells, cells]."""

    coarse: Tensor
    """Logits of background (0) and body (the rest)."""
    fine: Tensor
    """Logits of background and the 24 parts."""
    u: Tensor
    v: Tensor

    def sample(self, box: Box, rows: np.ndarray, columns: np.ndarray) -> tuple[Tensor, Tensor]:
        """Parts [rows, columns] and UV [rows, columns, 2] of the grid resized to the box.

        Resizing all 77 channels would cost gigabytes for a large box. So only the pixels asked
        for are interpolated, and of U and V only the channel of the winning part.
        """
        above, below, down = self._neighbours(rows, box[3] - box[1])
        left, right, across = self._neighbours(columns, box[2] - box[0])
        grids = (output.permute(1, 2, 0) for output in self)
        coarse, fine, u, v = (grid[above].lerp(grid[below], down[:, None, None]) for grid in grids)

        def winner(logits: Tensor) -> Tensor:
            before, after = logits.index_select(1, left), logits.index_select(1, right)
            return before.lerp_(after, across[:, None]).max(-1).indices

        parts = winner(fine) * (winner(coarse) > 0)
        row = torch.arange(len(rows), device=parts.device)[:, None]
        uv = [each[row, left, parts].lerp(each[row, right, parts], across) for each in (u, v)]
        return parts, torch.stack(uv, -1) * (parts > 0)[..., None]

    def iuv(self, box: Box, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The same as uint8 [rows, columns, 3], rounded down as DensePose stores its results."""
        parts, uv = self.sample(box, rows, columns)
        return torch.dstack([parts.byte(), (uv * 255).clamp(0, 255).byte()]).cpu().numpy()

    def _neighbours(self, pixels: np.ndarray, length: int) -> tuple[Tensor, Tensor, Tensor]:
        cells = self.fine.shape[-1]
        position = ((pixels + 0.5) * cells / length - 0.5).clip(0, cells - 1)
        place = torch.from_numpy(position.astype(np.float32)).to(self.fine.device)
        return place.floor().long(), place.ceil().long(), place.frac()
