"""What is true of IUV maps, wherever they come from."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from apezoo.extraction import Box, Extractor, Region

PARTS = 24
# 0 is background, 1 and 2 are the torso's back and front, and the rest are left/right pairs.
OTHER_SIDE = np.array([0, 1, 2, *(i + 1 if i % 2 else i - 1 for i in range(3, PARTS + 1))], "u1")
# Degrees of hue between consecutive parts; the golden angle keeps neighbours far apart.
HUE_STEP = 137.5


class IuvExtractor(Extractor):
    """Channels: the part index I, 0 to 24, then U and V on that part, 0 to 255."""

    def paste(
        self, bodies: Mapping[Box, np.ndarray], regions: Sequence[Region], size: int
    ) -> np.ndarray:
        """Each region's crop, blank but for the map of its own animal's box."""
        crops = np.zeros((len(regions), size, size, 3), np.uint8)
        for crop, ((left, top, right, bottom), animal) in zip(crops, regions, strict=True):
            x0, y0 = max(left, animal[0]), max(top, animal[1])
            x1, y1 = min(right, animal[2]), min(bottom, animal[3])
            if x0 < x1 and y0 < y1:
                canvas = np.zeros((bottom - top, right - left, 3), np.uint8)
                shown = bodies[animal][y0 - animal[1] :, x0 - animal[0] :][: y1 - y0, : x1 - x0]
                canvas[y0 - top : y1 - top, x0 - left : x1 - left] = shown
                crop[:] = self.resize(canvas, size)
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
