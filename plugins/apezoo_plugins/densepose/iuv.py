"""What is true of IUV maps, wherever they come from."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from apezoo import Extractor, Frame
from apezoo.plugin_api import Box, Compute

PARTS = 24
# 0 is background, 1 and 2 are the torso's back and front, and the rest are left/right pairs.
OTHER_SIDE = np.array([0, 1, 2, *(i + 1 if i % 2 else i - 1 for i in range(3, PARTS + 1))], "u1")
# Degrees of hue between consecutive parts; the golden angle keeps neighbours far apart.
HUE_STEP = 137.5

# A box's map, asked only for the rows and columns that a crop keeps: uint8 [rows, columns, 3].
Body = Callable[[np.ndarray, np.ndarray], np.ndarray]


class IuvExtractor(Extractor):
    """Channels: the part index I, 0 to 24, then U and V on that part, 0 to 255."""

    mirrorable = False

    def bodies(self, frame: Frame, boxes: Sequence[Box], compute: Compute) -> Sequence[Body]:
        """The map of each box. The boxes are distinct, not empty, and inside the frame."""
        raise NotImplementedError

    def extract(self, frames: Sequence[Frame], size: int, compute: Compute) -> list[np.ndarray]:
        return [self._crops(frame, size, compute) for frame in frames]

    def _crops(self, frame: Frame, size: int, compute: Compute) -> np.ndarray:
        """Each region's crop, blank but for the map of its own animal's box."""
        height, width = frame.image.shape[:2]
        regions_of: dict[Box, list[int]] = {}
        for number, (_, (x0, y0, x1, y1)) in enumerate(frame.regions):
            box = max(x0, 0), max(y0, 0), min(x1, width), min(y1, height)
            if box[0] < box[2] and box[1] < box[3]:
                regions_of.setdefault(box, []).append(number)
        crops = np.zeros((len(frame.regions), size, size, 3), np.uint8)
        bodies = self.bodies(frame, list(regions_of), compute) if regions_of else []
        for body, (box, numbers) in zip(bodies, regions_of.items(), strict=True):
            crops[numbers] = _paste(body, box, [frame.regions[n].crop for n in numbers], size)
        return crops

    def resize(self, image: np.ndarray, size: int) -> np.ndarray:
        # U and V jump at the borders between parts, so they are not blended either.
        return cv2.resize(image, (size, size), interpolation=cv2.INTER_NEAREST_EXACT)

    def mirror(self, clip: np.ndarray) -> np.ndarray:
        """Flip the image and swap left and right parts. Each pixel keeps its U and V.

        The exact U and V of the opposite body point need tables made from the SMPL body model.
        """
        mirrored = clip[..., ::-1, :].copy()
        mirrored[..., 0] = OTHER_SIDE[mirrored[..., 0]]
        return mirrored

    def preview(self, image: np.ndarray) -> np.ndarray:
        """A hue for each part, paler where U is low and darker where V is low."""
        part, u, v = np.moveaxis(image.astype(np.float32), -1, 0)
        hsv = np.dstack([part * HUE_STEP % 360, 0.6 + 0.4 * u / 255, (140 + 0.45 * v) * (part > 0)])
        return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB).astype(np.uint8)

    def tally(self, crops: np.ndarray) -> dict[str, int]:
        return {"no body found": int((~crops[..., 0].any(axis=(-2, -1))).sum())}


def _paste(body: Body, box: Box, crops: Sequence[Box], size: int) -> np.ndarray:
    left, top, right, bottom = np.array(crops).T
    rows, row_places = _nearest(top, bottom, box[1], box[3], size)
    columns, column_places = _nearest(left, right, box[0], box[2], size)
    table = np.zeros((1 + len(rows), 1 + len(columns), 3), np.uint8)
    if len(rows) and len(columns):
        table[1:, 1:] = body(rows, columns)
    places = zip(row_places, column_places, strict=True)
    return np.stack([table.take(down, axis=0).take(across, axis=1) for down, across in places])


def _nearest(
    starts: np.ndarray, stops: np.ndarray, box_start: int, box_stop: int, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Along one axis, the box's pixels that resizing the crops picks, and where each lands.

    The second is [crops, size]: a place among the first, counted from 1, or 0 outside the box.
    """
    picked = starts[:, None] + np.outer(stops - starts, 2 * np.arange(size) + 1) // (2 * size)
    inside = (box_start <= picked) & (picked < box_stop)
    pixels = np.unique(picked[inside])
    return pixels - box_start, (np.searchsorted(pixels, picked) + 1) * inside
