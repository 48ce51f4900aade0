"""A video's sound, on the clock of its frames."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

import av
import numpy as np

from apezoo.video.decoding import VideoInfo, opened
from apezoo.video.packets import packets

# Time stamps that stray less than this from the count of samples are only rounded.
LEAST_GAP_S = 0.05


def sound_of(
    video: VideoInfo, stretches: Sequence[tuple[float, float]], rate: int
) -> Iterator[np.ndarray]:
    """Mono samples at this rate for each start and end in seconds; zeros where there is none."""
    # The file is read once, and only the sound that a later stretch needs is held.
    places = np.rint(np.reshape(stretches, (-1, 2)) * rate).astype(int)
    needed_from = np.minimum.accumulate(places[::-1, 0])[::-1]
    held: deque[tuple[int, np.ndarray]] = deque()
    with closing(_blocks(video, rate)) as blocks:
        for (start, end), oldest in zip(places.tolist(), needed_from.tolist(), strict=True):
            while (not held or held[-1][0] < end) and (block := next(blocks, None)):
                held.append(block)
                while held and held[0][0] + len(held[0][1]) <= oldest:
                    held.popleft()
            wave = np.zeros(end - start, np.float32)
            for at, samples in held:
                first, last = max(at, start), min(at + len(samples), end)
                if first < last:
                    wave[first - start : last - start] = samples[first - at : last - at]
            yield wave


def _blocks(video: VideoInfo, rate: int) -> Generator[tuple[int, np.ndarray], None, None]:
    """Each run of samples, with the number of its first."""
    with opened(video.path) as (container, pictures):
        stream = container.streams.best("audio")
        if stream is None or stream.codec_context is None:
            return
        zero = float(video.stamps[0] * pictures.time_base) - video.start
        resampler, form, at = None, None, None
        for frame in _frames(container, stream):
            if form != (form := (frame.format.name, frame.layout.name, frame.rate)):
                resampler = av.AudioResampler("flt", "mono", rate)
            stamped = round((frame.time - zero) * rate) if frame.time is not None else at or 0
            if at is None or stamped - at > LEAST_GAP_S * rate:
                at = stamped
            frame.pts = None
            assert resampler
            for resampled in resampler.resample(frame):
                samples = np.nan_to_num(resampled.to_ndarray()[0]).clip(-1, 1)
                yield at, samples
                at += len(samples)


def _frames(container: Any, stream: Any) -> Iterator[Any]:
    """Damaged sound is passed over, so that the pictures are still scored."""
    with suppress(av.FFmpegError):
        for packet in packets(container, stream):
            with suppress(av.FFmpegError):
                yield from packet.decode()
