"""Hiding part of the animal."""

from collections.abc import Mapping

import numpy as np

from apezoo import Augmenter
from apezoo.config.options import Fraction


class Erase(Augmenter):
    """In this `share` of windows, one rectangle is filled in every frame of every picture stream.

    Each of its sides is up to `side` of the crop's. It takes the values of the pixel at its corner.
    """

    def __init__(self, *, share: Fraction = 0.5, side: Fraction = 0.5) -> None:
        self.share = share
        self.side = side

    def __call__(
        self, clips: Mapping[str, np.ndarray], random: np.random.Generator
    ) -> Mapping[str, np.ndarray]:
        if random.random() >= self.share:
            return {}
        sides = self.side * random.uniform(0.3, 1, 2)
        corner = random.random(2) * (1 - sides)
        erased = {name: clip.copy() for name, clip in clips.items() if clip.dtype == np.uint8}
        for clip in erased.values():
            shares = np.array([corner, corner + sides])
            (top, left), (bottom, right) = (shares * clip.shape[1:3]).astype(int)
            # A value from the clip itself is valid in any stream, be it flow or a part's number.
            clip[:, top:bottom, left:right] = clip[0, top, left]
        return erased
