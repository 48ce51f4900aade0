"""Sound: drumming and calls are heard rather than seen."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.fft import rfft
from torch import Tensor
from torch.nn import functional as F

from apezoo import Span, WindowExtractor
from apezoo.interfaces import EncoderFactory, Stream
from apezoo.plugin_api import Compute, VideoInfo, sound_of

RATE = 16_000
FFT = 512
BANDS = 64
# Buttress drumming lies mostly under 200 Hz.
LOWEST_HZ = 20
# Near the noise of 16-bit sound, so that no sound and perfect silence are both 0.
FLOOR = 1e-7
MAX_SECONDS = 120


@cache
def mel_filters() -> np.ndarray:
    """Triangles that are evenly spaced on the mel scale, [frequencies, bands]."""
    low, high = np.log1p(np.array([LOWEST_HZ, RATE / 2]) / 700)
    corners = 700 * np.expm1(np.linspace(low, high, BANDS + 2))
    hertz = np.fft.rfftfreq(FFT, 1 / RATE)
    bands = [np.interp(hertz, corners[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.stack(bands, 1, dtype=np.float32)


def spectrogram(wave: np.ndarray, steps: int) -> np.ndarray:
    """Log mel power, [steps, bands]. A long step averages several spectra, so no beat is missed."""
    each = -(-2 * len(wave) // (FFT * steps))
    starts = np.linspace(0, len(wave) - FFT, steps * each).round().astype(int)
    pieces = np.lib.stride_tricks.sliding_window_view(wave, FFT)[starts]
    power = np.abs(rfft(pieces * np.hanning(FFT + 1)[:-1].astype(np.float32))) ** 2
    return np.log1p(power.reshape(steps, each, -1).mean(1) @ mel_filters() / FLOOR) / 10


class Spectrograms(WindowExtractor):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def shape(self, frames: int, size: int) -> tuple[int, ...]:
        return size, BANDS

    def extract(
        self, video: VideoInfo, spans: Sequence[Span], size: int, compute: Compute
    ) -> Iterator[np.ndarray]:
        stretches = []
        for span in spans:
            half = min(max(span.end_s - span.start_s, self.seconds), MAX_SECONDS) / 2
            middle = (span.start_s + span.end_s) / 2
            stretches.append((middle - half, middle + half))
        return (spectrogram(wave, size) for wave in sound_of(video, stretches, RATE))

    def tally(self, crops: np.ndarray) -> dict[str, int]:
        return {"no sound": int((~crops.any(axis=(1, 2))).sum())}


class AudioStream(Stream):
    """A log-mel spectrogram of the window, or of `seconds` around it if the window is shorter.

    It has 64 bands, and the stream's `size` steps. `series` suits the encoder `sequence`, and
    `image` gives an image encoder one square frame. A file without sound counts as silence.
    """

    def __init__(
        self,
        encoder: EncoderFactory,
        *,
        seconds: Annotated[float, Field(ge=0.05, le=MAX_SECONDS)] = 2.0,
        layout: Literal["series", "image"] = "series",
    ) -> None:
        self.channels = BANDS if layout == "series" else 1
        super().__init__(encoder)
        self.seconds, self.layout = seconds, layout

    @property
    def needs_motion(self) -> bool:
        return False

    def extractor(self) -> WindowExtractor:
        return Spectrograms(self.seconds)

    def normalise(self, clip: Tensor) -> Tensor:
        if self.layout == "series":
            return super().normalise(2 * clip - 2)
        return F.interpolate(2 * clip - 2, clip.shape[1], mode="linear").mT[:, None, ..., None]
