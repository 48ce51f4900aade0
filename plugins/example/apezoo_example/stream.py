import numpy as np

from apezoo import Extractor, Frame, Stream
from apezoo.config.options import Positive
from apezoo.interfaces import EncoderFactory


class Difference(Extractor):
    def __init__(self, gain: float) -> None:
        self.gain = gain

    def render(self, frame: Frame) -> np.ndarray:
        change = (frame.following.astype(np.float32) - frame.image) / (frame.steps or 1)
        return np.clip(128 + self.gain * change, 0, 255).astype(np.uint8)


class DifferenceStream(Stream):
    """How each pixel changes in one step, times `gain`. Mid-grey is no change."""

    def __init__(self, encoder: EncoderFactory, *, gain: Positive = 2.0) -> None:
        super().__init__(encoder)
        self.gain = gain

    def extractor(self) -> Extractor:
        return Difference(self.gain)
