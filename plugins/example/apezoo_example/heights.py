from collections.abc import Iterator, Sequence

import numpy as np

from apezoo import Span, Stream, WindowExtractor
from apezoo.plugin_api import Compute, VideoInfo


class Heights(WindowExtractor):
    def shape(self, frames: int, size: int) -> tuple[int, ...]:
        return frames, 2

    def extract(
        self, video: VideoInfo, spans: Sequence[Span], size: int, compute: Compute
    ) -> Iterator[np.ndarray]:
        for span in spans:
            if span.track is None:
                yield np.zeros((len(span.frames), 2))
            else:
                yield span.track.boxes_at(span.frames)[:, [1, 3]] / video.height


class HeightStream(Stream):
    """The top and bottom of the animal's box in each frame, as shares of the frame's height."""

    channels = 2

    def extractor(self) -> WindowExtractor:
        return Heights()
