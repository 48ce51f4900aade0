"""Motion that looks the same by day and by night."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from apezoo import Extractor, Frame
from apezoo.flow import optical_flows
from apezoo.interfaces import EncoderFactory, Stream
from apezoo.plugin_api import Compute
from apezoo_plugins.streams._steady_pairs import from_roots, read_change, steady_pairs
from apezoo_plugins.streams.flow import STILL, Flow

BOUND = 0.15
# Enough for a small crop, and many times faster than OpenCV's defaults.
SOLVER = {
    "scale_step": 0.6,
    "nscales": 3,
    "warps": 3,
    "outer_iterations": 2,
    "inner_iterations": 15,
    "median_filtering": 3,
}


class SteadyFlow(Flow):
    """Flow across, flow down, and change."""

    channels = 3

    def __init__(self) -> None:
        self.bound, self.curve = BOUND, "sqrt"

    def extract(self, frames: Sequence[Frame], size: int, compute: Compute) -> list[np.ndarray]:
        pairs = [list(steady_pairs(frame, size)) for frame in frames]
        images = [pair.equalised() for each in pairs for pair in each]
        flows = iter(optical_flows(images, **SOLVER))  # type: ignore[arg-type]
        whole = (0, 0, size, size)
        return [
            np.stack(
                [
                    np.dstack([self._encode(next(flows), whole, abs(frame.steps), size), change])
                    for change in (pair.change() for pair in each)
                ]
            )
            for frame, each in zip(frames, pairs, strict=True)
        ]

    def preview(self, image: np.ndarray) -> np.ndarray:
        """The flow's colours, dark where nothing changes."""
        brightness = np.minimum(np.abs(image[..., 2:].astype(np.float32) - STILL) / 48, 1) ** 4
        return (super().preview(image[..., :2]) * brightness).astype(np.uint8)


class MotionStream(Stream):
    """Optical flow, and how far each pixel's change exceeds the sensor's noise.

    Both come from grey crops, after removing the camera's shake and flicker and evening out the
    contrast. It is made for small crops, of about 64 pixels. With `either_way`, it gives the mean
    of the window and its mirror image, so that left and right are alike.
    """

    compares_frames = True

    def __init__(self, encoder: EncoderFactory, *, either_way: bool = False) -> None:
        super().__init__(encoder)
        self.either_way = either_way

    def extractor(self) -> Extractor:
        return SteadyFlow()

    def normalise(self, clip: Tensor) -> Tensor:
        return torch.cat([from_roots(clip[..., :2]), read_change(clip[..., 2:])], -1)

    def forward(self, clip: Tensor) -> Tensor:
        motion = self.normalise(clip)
        if not self.either_way:
            return self.encoder(motion)
        mirrored = motion.flip(3) * motion.new_tensor([-1, 1, 1])
        return (self.encoder(motion) + self.encoder(mirrored)) / 2
