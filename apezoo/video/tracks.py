"""One animal's boxes through a video."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

# An animal unseen for longer than this is not assumed to have stayed where it was.
MAX_GAP_S = 1.0
NOTHING = "nothing"


def longest_gap(frame_rate: float) -> int:
    """In frames: how far apart two boxes may be with the animal in view between them."""
    return max(round(MAX_GAP_S * frame_rate), 1)


class Naming(NamedTuple):
    """What kind of animal a track shows."""

    name: str
    """A species or a wider group; NOTHING for a rock, a stump or leaves."""
    score: float
    study: bool = True
    """It is the study animal, which alone is given behaviours."""
    doubtful: bool = False
    """Whether it is the study animal was a close call."""


@dataclass(frozen=True, eq=False)
class Track:
    id: str
    frames: np.ndarray
    """Rising frame numbers, from 0; there may be gaps."""
    boxes: np.ndarray
    """float [N, 4]: left, top, right, bottom, in pixels of the upright frame."""
    category: str = ""
    """What its source called it: an annotated species, or a detector's class."""
    confidence: float | None = None
    species: Naming | None = None
    """What it is, where that has been looked into."""
    lifeless: bool = False
    """What its boxes hold looks the same through most of the video."""

    def boxes_at(self, frames: np.ndarray) -> np.ndarray:
        """Interpolated across gaps, and held beyond the ends."""
        return np.stack([np.interp(frames, self.frames, side) for side in self.boxes.T], axis=-1)

    def stretches(self, max_gap: int = 1) -> list[tuple[int, int]]:
        """The first and last frame of each part in which boxes are at most `max_gap` apart."""
        parts = np.split(self.frames, np.flatnonzero(np.diff(self.frames) > max_gap) + 1)
        return [(int(part[0]), int(part[-1])) for part in parts if len(part)]

    def filled(self, max_gap: int) -> "Track":
        """With a box on every frame of each stretch."""
        frames = np.concatenate([np.arange(a, b + 1) for a, b in self.stretches(max_gap)])
        return replace(self, frames=frames, boxes=self.boxes_at(frames))
