"""What a picture of the animal shows, in the space that SigLIP shares with text."""

from collections.abc import Iterator, Sequence

import numpy as np

from apezoo import Span, Stream, WindowExtractor
from apezoo.interfaces import EncoderFactory
from apezoo.plugin_api import Compute, VideoInfo
from apezoo_plugins.siglip import SIGLIP, WIDTH
from apezoo_plugins.siglip.looks import looks_at

# One look is often mistaken, and a posture lasts, so a window draws on the looks around it.
SPREAD_S = 1.5


class Embedded(WindowExtractor):
    neural = True

    def shape(self, frames: int, size: int) -> tuple[int, ...]:
        return 1, WIDTH

    def extract(
        self, video: VideoInfo, spans: Sequence[Span], size: int, compute: Compute
    ) -> Iterator[np.ndarray]:
        for span in spans:
            looks = looks_at(video, span.track, SIGLIP, compute)
            distance = (
                (video.times[looks.frames] - (span.start_s + span.end_s) / 2) / SPREAD_S
            ) ** 2
            weights = np.exp((distance.min() - distance) / 2)
            near = np.flatnonzero(weights > 0.05).tolist()
            mean = np.sum([weights[place] * looks.vector(place) for place in near], 0)
            yield mean[None] / np.linalg.norm(mean)


class AppearanceStream(Stream):
    """SigLIP 2's vector for the animal, from a crop every few seconds."""

    def __init__(self, encoder: EncoderFactory) -> None:
        self.channels = WIDTH
        super().__init__(encoder)

    @property
    def sources(self) -> list[str]:
        return [SIGLIP]

    def extractor(self) -> WindowExtractor:
        return Embedded()
