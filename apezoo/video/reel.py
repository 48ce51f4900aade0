"""A video's frames at a modest size and rate, decoded once for all who look at them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from apezoo.video.decoding import Decoder, VideoInfo

SHORT_SIDE = 404
RATE = 8
# About half a minute. The rest of a longer video is decoded each time that it is asked for.
KEPT_BYTES = 256 << 20


class Reel:
    """A video's frames, shrunk to 404 px. Those in `frames`, 8 a second, are decoded only once."""

    def __init__(self, info: VideoInfo) -> None:
        self.info = info
        self.scale = min(1.0, SHORT_SIDE / min(info.width, info.height))
        self.size = max(round(info.width * self.scale), 1), max(round(info.height * self.scale), 1)
        self.frames = np.unique(info.frames_at(np.arange(0, info.duration, 1 / RATE)))
        self.lost: set[int] = set()
        self._room = self.frames[: KEPT_BYTES // (3 * self.size[0] * self.size[1])].tolist()
        self._kept: dict[int, np.ndarray] = {}

    def images(self, wanted: Iterable[int]) -> Iterator[tuple[int, np.ndarray]]:
        """Read-only RGB for each of these rising frame numbers."""
        kept, wanted = dict(self._kept), list(wanted)
        missing = [frame for frame in wanted if frame not in kept]
        # Those on the way cost only their conversion, and spare a later pass.
        passed = {n for n in self._room if missing and n <= missing[-1] and n not in kept}
        decoder = Decoder(self.info, self.size)
        decoded = decoder.images(sorted({*missing, *passed}))
        for frame in wanted:
            number, image = frame, kept.get(frame)
            while image is None or number < frame:
                number, image = next(decoded)
                image.flags.writeable = False
                if number in passed:
                    self._kept[number] = image
                self.lost.update(decoder.lost[-1:])
            yield frame, image


@lru_cache(maxsize=1)
def reel_of(info: VideoInfo) -> Reel:
    """The one reel of the video that is being worked on."""
    return Reel(info)
