"""The animal's looks, less those of its surroundings."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from apezoo import Extractor, Frame
from apezoo.config.options import Count
from apezoo.interfaces import EncoderFactory, Stream, pool_grid
from apezoo.plugin_api import Compute
from apezoo_plugins._motion_weights import moving_weights
from apezoo_plugins.streams._steady_pairs import (
    LEAST_CONTRAST,
    Pair,
    read_change,
    resized,
    steady_pairs,
    to_bytes,
)

# Stored grey levels for one standard deviation of the crop.
CONTRAST = 50
CHANGE_SIDE = 64
# Crops are centred on the animal, so their middle stands in for one that keeps still.
MIDDLE_WEIGHT = 0.05
MIDDLE_SPREAD = 0.4


class SteadyGrey(Extractor):
    """Grey at one contrast however dark the footage, and change."""

    channels = 2

    def extract(self, frames: Sequence[Frame], size: int, compute: Compute) -> list[np.ndarray]:
        return [np.stack(list(map(_stored, steady_pairs(frame, size)))) for frame in frames]


def _stored(pair: Pair) -> np.ndarray:
    grey = (pair.before - pair.before.mean()) / (pair.before.std() + LEAST_CONTRAST)
    change = Pair(*(resized(image, (CHANGE_SIDE, CHANGE_SIDE)) for image in pair)).change()
    change = cv2.resize(change, grey.shape, interpolation=cv2.INTER_NEAREST)
    return np.dstack([to_bytes(CONTRAST * grey), change])


class PostureStream(Stream):
    """An image encoder's features where the animal moves, minus those of the whole crop.

    The encoder sees `frames` grey frames of each window, and the result is one vector.
    """

    compares_frames = True

    def __init__(self, encoder: EncoderFactory, *, frames: Count = 2) -> None:
        super().__init__(encoder)
        self.frames = frames

    def extractor(self) -> Extractor:
        return SteadyGrey()

    def normalise(self, clip: Tensor) -> Tensor:
        return (clip[..., :1].float().expand(-1, -1, -1, -1, 3) - 128) / CONTRAST

    def forward(self, clip: Tensor) -> Tensor:
        shown = [(2 * n + 1) * clip.shape[1] // (2 * self.frames) for n in range(self.frames)]
        grid = self.encoder(self.normalise(clip[:, shown])).float()
        with torch.autocast(clip.device.type, enabled=False):
            moving = moving_weights(read_change(clip[..., 1]))
        steps, rows, columns = grid.shape[1:4]
        moving = pool_grid(moving[..., None], (steps, rows, columns))
        moving = moving / (moving.amax((2, 3), keepdim=True) + MIDDLE_WEIGHT)
        down, across = (_bell(cells, clip.device) for cells in (rows, columns))
        weights = moving.square() + MIDDLE_WEIGHT * (down[:, None] * across)[..., None]
        weights = weights / weights.mean((1, 2, 3), keepdim=True) - 1
        contrast = (grid * weights).mean((1, 2, 3), keepdim=True)
        return normalize(contrast, dim=-1) * self.dim**0.5


def _bell(cells: int, device: torch.device) -> Tensor:
    places = (2 * torch.arange(cells, device=device) + 1) / cells - 1
    return (-((places / MIDDLE_SPREAD) ** 2) / 2).exp()
