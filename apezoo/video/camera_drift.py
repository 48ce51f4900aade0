"""Telling the camera's own shake and flicker from what moves in front of it."""

from typing import NamedTuple

import cv2
import numpy as np

WORKING_SIDE = 160
_GRID = np.stack(np.meshgrid(np.linspace(0.1, 0.9, 7), np.linspace(0.12, 0.88, 5)), -1)
# Keeps the ratio of two nearly black pixels near 1.
_BLACK = 4.0


class Drift(NamedTuple):
    """How the whole picture changed between two frames."""

    shift: np.ndarray
    """Pixels right and down."""
    gain: float

    def undone(self, image: np.ndarray) -> np.ndarray:
        """The later frame, float32 grey, as a steady camera would have filmed it."""
        if self.shift.any():
            matrix = np.hstack([np.eye(2), -self.shift[:, None]])
            image = cv2.warpAffine(
                image, matrix, image.shape[::-1], borderMode=cv2.BORDER_REPLICATE
            )
        return (image + _BLACK) / self.gain - _BLACK


def working_size(width: int, height: int) -> tuple[int, int]:
    """The size at which `camera_drift` takes frames."""
    scale = min(1, WORKING_SIDE / max(width, height))
    return max(round(width * scale), 1), max(round(height * scale), 1)


def camera_drift(before: np.ndarray, after: np.ndarray) -> Drift:
    """From two float32 grey frames of the working size."""
    before, after = (cv2.GaussianBlur(each, (3, 3), 0) for each in (before, after))
    ratios = (after[::3, ::3] + _BLACK) / (before[::3, ::3] + _BLACK)
    steady = Drift(np.zeros(2), float(np.median(ratios)))
    level = steady.undone(after)
    shaken = steady._replace(shift=_voted_shift(before, level))
    # Noise alone votes for a small shift, which would make every sharp edge seem to move.
    helps = cv2.norm(shaken.undone(after), before, cv2.NORM_L1) < 0.9 * cv2.norm(
        level, before, cv2.NORM_L1
    )
    return shaken if helps else steady


def _voted_shift(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The median over a grid of patches. Blank ones vote for none, so an animal cannot win."""
    gain = 40 / max(float(before.std()), 1)
    images = [
        cv2.addWeighted(x, gain, x, 0, 128 - gain * before.mean(), dtype=cv2.CV_8U)
        for x in (before, after)
    ]
    starts = (_GRID.reshape(-1, 2) * before.shape[::-1]).astype(np.float32)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(*images, starts, None, winSize=(15, 15), maxLevel=2)
    return np.median(np.where(found.reshape(-1, 1), ends.reshape(-1, 2) - starts, 0), axis=0)
