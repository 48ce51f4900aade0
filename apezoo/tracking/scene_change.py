"""Where two frames of one view differ, beyond exposure, noise and leaves in the wind."""

from collections import deque

import cv2
import numpy as np

CELLS_ACROSS = 80
# A camera's clock ticks within this share of the frame, at its top or bottom.
CLOCK_SHARE = 0.07
# Grey levels added before taking logarithms, so that noise in the shadows is no change.
BLACK = 12
# Changes of log brightness: one that may be an animal's arrival, and one within a known animal.
ARRIVAL, STIR = 0.12, 0.06
# However restless a place has been, a change this large is looked at.
MOST_TOLERATED = 0.45
LEAST_CELLS = 2
REMEMBERED_VIEWS = 16


def brightness(image: np.ndarray) -> np.ndarray:
    """The log of each cell's grey level."""
    across = min(CELLS_ACROSS, image.shape[1])
    down = max(round(across * image.shape[0] / image.shape[1]), 1)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    # Area averaging is fast only by a whole factor.
    fine = cv2.resize(grey, (8 * across, 8 * down), interpolation=cv2.INTER_LINEAR)
    cells = cv2.resize(fine, (across, down), interpolation=cv2.INTER_AREA)
    return np.log(cells.astype(np.float32) + BLACK)


def difference(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """For each cell, after allowing for the camera's change of exposure."""
    slope = after.std() / max(float(before.std()), 1e-3)
    # An animal that fills much of the view would pass for a change of contrast.
    residuals = (after - gain * before for gain in (1.0, float(np.clip(slope, 0.7, 1.4))))
    change = np.minimum(*(np.abs(each - np.median(each)) for each in residuals))
    clock = round(CLOCK_SHARE * len(change))
    change[:clock] = change[len(change) - clock :] = 0
    return change


def patches(cells: np.ndarray) -> np.ndarray:
    """Without the cells that changed alone."""
    _, labels, sizes, _ = cv2.connectedComponentsWithStats(cells.astype(np.uint8))
    return cells & (sizes[labels, cv2.CC_STAT_AREA] >= LEAST_CELLS)


class Restlessness:
    """How much each cell of a view has been seen to change with no animal there."""

    def __init__(self, shape: tuple[int, ...], size: tuple[int, int]) -> None:
        self.tolerated = np.full(shape, ARRIVAL, np.float32)
        self.cell = np.tile(np.divide(size, shape[::-1]), 2)

    def covered(self, boxes: np.ndarray) -> np.ndarray:
        """The cells in and just around these boxes."""
        cells = np.zeros(self.tolerated.shape, bool)
        for left, top, right, bottom in (boxes / self.cell + [-1, -1, 2, 2]).clip(0).astype(int):
            cells[top:bottom, left:right] = True
        return cells

    def changed(self, change: np.ndarray, animals: np.ndarray) -> np.ndarray:
        return patches(change > np.where(self.covered(animals), STIR, self.tolerated))

    def learn(self, change: np.ndarray, animals: np.ndarray) -> None:
        """From a change that the detector has looked at."""
        nearby = cv2.dilate(change * ~self.covered(animals), np.ones((3, 3), np.uint8))
        self.tolerated = np.maximum(self.tolerated, np.minimum(1.4 * nearby, MOST_TOLERATED))

    def extent(self, cells: np.ndarray) -> np.ndarray:
        """The box round these cells, in the video's pixels."""
        left, top, width, height = cv2.boundingRect(cells.astype(np.uint8))
        return np.array([left, top, left + width, top + height]) * self.cell


class EmptyViews:
    """The latest views in which a detector found nothing at all. Wind sets a trap off again."""

    def __init__(self) -> None:
        self._views: deque[np.ndarray] = deque(maxlen=REMEMBERED_VIEWS)

    def add(self, view: np.ndarray) -> None:
        self._views.append(view)

    def has(self, view: np.ndarray) -> bool:
        alike = (each for each in list(self._views) if each.shape == view.shape)
        return any(not patches(difference(each, view) > ARRIVAL).any() for each in alike)
