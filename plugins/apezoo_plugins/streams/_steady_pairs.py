"""Grey crops of a frame and the next, less the camera's shake, and how they differ."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from torch import Tensor

from apezoo import Frame
from apezoo.plugin_api import Drift, camera_drift, working_size

# Grey levels. Compression can make the measured noise zero, and 8 bits cannot hold less.
LEAST_NOISE = 0.25
LEAST_CONTRAST = 0.5
# What is left of shake and compression moves an edge by up to this many pixels.
EDGE_JITTER = 0.05
# The largest change that is stored, in units of noise.
MOST_CHANGE = 36


class Pair(NamedTuple):
    """float32 [size, size] each."""

    before: np.ndarray
    after: np.ndarray

    def change(self) -> np.ndarray:
        """The signed difference in units of the noise at each pixel, as `read_change` takes it."""
        difference = cv2.GaussianBlur(self.after - self.before, (0, 0), 0.8)
        # The quietest part of the crop, since an animal can fill most of it.
        noise = np.quantile(cv2.blur(np.abs(difference), (7, 7))[::3, ::3], 0.25)
        slope = cv2.magnitude(cv2.Sobel(self.before, -1, 1, 0), cv2.Sobel(self.before, -1, 0, 1))
        floor = max(float(noise), LEAST_NOISE, 0.01 * float(self.before.std()))
        change = difference / (floor + EDGE_JITTER * cv2.blur(slope, (3, 3)) / 8)
        return to_bytes(127 * np.copysign(np.sqrt(np.abs(change) / MOST_CHANGE), change))

    def equalised(self) -> tuple[np.ndarray, np.ndarray]:
        """Both as uint8, with as much contrast in the shadows as beside the lamp."""
        # One level for both inflates speeds by up to a third, but loses fewer faint animals.
        middle = (self.before + self.after) / 2
        level = cv2.GaussianBlur(middle, (0, 0), 4)
        contrast = np.sqrt(cv2.GaussianBlur((middle - level) ** 2, (0, 0), 4))
        gain = 48 / (contrast + max(LEAST_CONTRAST, contrast.mean() / 2))
        return to_bytes((self.before - level) * gain), to_bytes((self.after - level) * gain)


def to_bytes(signed: np.ndarray) -> np.ndarray:
    return (np.rint(np.clip(signed, -127, 127)) + 128).astype(np.uint8)


def from_roots(stored: Tensor) -> Tensor:
    """Bytes that hold a signed square root, back to -1 to 1."""
    roots = (stored.float() - 128) / 127
    return roots * roots.abs()


def read_change(stored: Tensor) -> Tensor:
    return from_roots(stored) * MOST_CHANGE


def steady_pairs(frame: Frame, size: int) -> Iterator[Pair]:
    """One for each of the frame's regions, in the order of time."""
    greys = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (frame.image, frame.following)]
    height, width = greys[0].shape
    small = working_size(width, height)
    drift = camera_drift(*(resized(grey, small) for grey in greys))
    for (x0, y0, x1, y1), _ in frame.regions:
        own, other = (resized(grey[y0:y1, x0:x1], (size, size)) for grey in greys)
        shift = drift.shift * width / small[0] * size / np.array([x1 - x0, y1 - y0])
        other = Drift(shift, drift.gain).undone(other)
        yield Pair(own, other) if frame.steps >= 0 else Pair(other, own)


def resized(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    # Halving bytes is fast, and the averaging that is left hides its rounding.
    while min(image.shape[1] / size[0], image.shape[0] / size[1]) >= 6:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    # Area averaging is also what removes most of the sensor's noise.
    method = cv2.INTER_AREA if image.shape[1] > size[0] else cv2.INTER_LINEAR
    return cv2.resize(image.astype(np.float32), size, interpolation=method)
