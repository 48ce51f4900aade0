"""The animal's looks at a moment of the window."""

from torch import Tensor

from apezoo.config.options import Count, Fraction
from apezoo.interfaces import EncoderFactory
from apezoo_plugins.streams.rgb import RgbStream


class StillsStream(RgbStream):
    """An image encoder's view of `frames` evenly spaced frames of each window, as one vector.

    Only the `middle` share of the grid's rows and columns counts, which is where a crop has its
    animal. With `either_way` every other frame is mirrored, so that left and right are alike.
    """

    def __init__(
        self,
        encoder: EncoderFactory,
        *,
        frames: Count = 1,
        middle: Fraction = 1.0,
        either_way: bool = False,
    ) -> None:
        super().__init__(encoder)
        self.frames = frames
        self.middle = middle
        self.either_way = either_way

    def forward(self, clip: Tensor) -> Tensor:
        shown = [(2 * n + 1) * clip.shape[1] // (2 * self.frames) for n in range(self.frames)]
        stills = clip[:, shown]
        if self.either_way:
            stills[:, 1::2] = stills[:, 1::2].flip(3)
        grid = super().forward(stills).float()
        for axis, cells in enumerate(grid.shape[2:4], start=2):
            margin = min(round(cells * (1 - self.middle) / 2), (cells - 1) // 2)
            grid = grid.narrow(axis, margin, cells - 2 * margin)
        return grid.mean((1, 2, 3), keepdim=True)
