"""Grey crops of a frame and the next, less the camera's shake, and how they differ."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from apezoo.data.steadying import Drift, camera_drift, working_size
from apezoo.extraction import Frame

# Grey levels. Compression can make the measured noise zero, and 8 bits cannot hold less.
LEAST_NOISE = 0.25
LEAST_CONTRAST = 1.0
# What is left of shake and compression moves an edge by up to this many pixels.
EDGE_JITTER = 0.05


class Pair(NamedTuple):
    """float32 [size, size] each."""

    before: np.ndarray
    after: np.ndarray

    def change(self) -> np.ndarray:
        """The signed difference, in units of the noise at each pixel."""
        difference = cv2.GaussianBlur(self.after - self.before, (0, 0), 0.8)
        # The quietest part of the crop, since an animal can fill most of it.
        noise = np.quantile(cv2.blur(np.abs(difference), (7, 7))[::3, ::3], 0.25)
        slope = cv2.magnitude(cv2.Sobel(self.before, -1, 1, 0), cv2.Sobel(self.before, -1, 0, 1))
        floor = max(float(noise), LEAST_NOISE, 0.01 * float(self.before.std()))
        return difference / (floor + EDGE_JITTER * cv2.blur(slope, (3, 3)) / 8)

    def stretched(self) -> tuple[np.ndarray, np.ndarray]:
        """Both as uint8, with the same contrast however dark the footage."""
        gain = 42 / max(float(self.before.std()), LEAST_CONTRAST)
        level = self.before.mean()
        before, after = (to_bytes((image - level) * gain) for image in self)
        return before, after


def to_bytes(signed: np.ndarray) -> np.ndarray:
    return (np.rint(np.clip(signed, -127, 127)) + 128).astype(np.uint8)


def steady_pairs(frame: Frame, size: int) -> Iterator[Pair]:
    """One for each of the frame's regions, in the order of time."""
    greys = [cv2.cvtColor(x, cv2.COLOR_RGB2GRAY).astype(np.float32) for x in (frame.image, frame.following)]
    height, width = greys[0].shape
    small = working_size(width, height)
    drift = camera_drift(*(_resized(grey, small) for grey in greys))
    greys[1] = Drift(drift.shift * width / small[0], drift.gain).undone(greys[1])
    if frame.steps < 0:
        greys.reverse()
    for (x0, y0, x1, y1), _ in frame.regions:
        yield Pair(*(_resized(grey[y0:y1, x0:x1], (size, size)) for grey in greys))


def _resized(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    # Area averaging is also what removes most of the sensor's noise.
    shrinks = image.shape[1] > size[0]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
