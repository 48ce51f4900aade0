"""The animal's looks at a moment of the window."""

from torch import Tensor

from apezoo.config.options import Count, Fraction
from apezoo.interfaces import EncoderFactory
from apezoo_plugins.streams.rgb import RgbStream


class StillsStream(RgbStream):
    """An image encoder's view of `frames` evenly spaced frames of each window, as one vector.

    Only the `middle` share of the grid's rows and columns counts, which is where a crop has its
    animal.
    """

    def __init__(
        self, encoder: EncoderFactory, *, frames: Count = 1, middle: Fraction = 1.0
    ) -> None:
        super().__init__(encoder)
        self.frames = frames
        self.middle = middle

    def forward(self, clip: Tensor) -> Tensor:
        shown = [(2 * n + 1) * clip.shape[1] // (2 * self.frames) for n in range(self.frames)]
        grid = super().forward(clip[:, shown]).float()
        for axis, cells in enumerate(grid.shape[2:4], start=2):
            margin = min(round(cells * (1 - self.middle) / 2), (cells - 1) // 2)
            grid = grid.narrow(axis, margin, cells - 2 * margin)
        return grid.mean((1, 2, 3), keepdim=True)
