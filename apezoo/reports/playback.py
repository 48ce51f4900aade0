"""Any video as one-second parts that every browser plays, each made when it is asked for."""

import io
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from threading import Lock

import av
import numpy as np

from apezoo.errors import VideoError
from apezoo.video.decoding import Decoder, VideoInfo, opened

LONG_SIDE = 1280
TICKS, SAMPLES = 90_000, 24_000
# Sound is decoded from this long before a part, so that its decoder has settled.
RUN_UP_S = 0.5
PARTS_KEPT = 16
# Slower video has its frames repeated, since Firefox stalls with few of them ahead.
FEWEST_FRAMES = 10


class Playback:
    """Pictures come from the decoder that the model saw, so boxes stay on their animals."""

    def __init__(self, info: VideoInfo) -> None:
        self.info = info
        scale = min(LONG_SIDE / max(info.width, info.height), 1)
        # H.264's usual pixel format needs even sides.
        self.size = (
            max(2 * round(info.width * scale / 2), 2),
            max(2 * round(info.height * scale / 2), 2),
        )
        self._lock = Lock()
        self._kept: dict[int, bytes] = {}
        self._images: Iterator[tuple[int, np.ndarray]] | None = None
        self._latest = -1, np.zeros(0)

    def part(self, second: int) -> bytes:
        """A fragmented MP4 file of exactly this second."""
        if not 0 <= second < self.info.duration + 1:
            raise VideoError(f"{self.info.path.name} ends before {second} s.")
        with self._lock:
            if second not in self._kept:
                self._kept = dict(
                    [*self._kept.items(), (second, self._encode(second))][-PARTS_KEPT:]
                )
            return self._kept[second]

    def _encode(self, second: int) -> bytes:
        ticks = np.rint((self.info.times - second) * TICKS).astype(int)
        starts = sorted({0, *ticks[(ticks > 0) & (ticks < TICKS)].tolist()})
        if len(starts) < FEWEST_FRAMES:
            starts = sorted({*starts, *range(0, TICKS, TICKS // FEWEST_FRAMES)})
        numbers = np.maximum(np.searchsorted(ticks, starts, "right") - 1, 0).tolist()
        lasts = dict(zip(starts, np.diff([*starts, TICKS]).tolist(), strict=True))
        file, tick = io.BytesIO(), Fraction(1, TICKS)
        with av.open(
            file, "w", "mp4", {"movflags": "empty_moov+default_base_moof+frag_keyframe"}
        ) as out:
            options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "23"}
            picture = out.add_stream("libx264", 30, options, time_base=tick)
            codec = picture.codec_context
            (codec.width, codec.height), codec.pix_fmt = self.size, "yuv420p"
            # Unlike AAC, FLAC puts no silence before a part.
            sound = out.add_stream("flac", SAMPLES, layout="mono", format="s16")
            packets = []
            for number, start in zip(numbers, starts, strict=True):
                frame = av.VideoFrame.from_ndarray(self._image(number), "rgb24")
                frame.pts, frame.time_base = start, tick
                packets += picture.encode(frame)
            for packet in [*packets, *picture.encode(None)]:
                packet.duration = lasts[packet.pts or 0]
                out.mux(packet)
            wave = av.AudioFrame.from_ndarray(self._sound(second)[None], "s16", "mono")
            wave.pts, wave.sample_rate = 0, SAMPLES
            out.mux(
                [packet for packet in (*sound.encode(wave), *sound.encode(None)) if packet.size]
            )
        return file.getvalue()

    def _image(self, number: int) -> np.ndarray:
        """Decoding goes on from the last part where it can."""
        images, self._images = self._images, None
        if images is None or not 0 <= number - self._latest[0] <= 1:
            images = Decoder(self.info, self.size, leap=True).images(
                range(number, self.info.frames)
            )
            self._latest = next(images)
        elif number > self._latest[0]:
            self._latest = next(images)
        self._images = images
        return self._latest[1]

    def _sound(self, second: int) -> np.ndarray:
        """Silence where the file has none, or none that can be read."""
        samples = np.zeros(SAMPLES, np.int16)
        with suppress(VideoError, ValueError), opened(self.info.path) as (container, video):
            if not container.streams.audio:
                return samples
            begin = float(self.info.stamps[0] * video.time_base) - self.info.times[0] + second
            if second:
                container.seek(round((begin - RUN_UP_S) * av.time_base))
            resampler, at = av.AudioResampler("s16", "mono", SAMPLES), None
            for frame in container.decode(audio=0):
                at = round(((frame.time or 0) - begin) * SAMPLES) if at is None else at
                for block in resampler.resample(frame):
                    wave = block.to_ndarray()[0, max(-at, 0) : max(SAMPLES - at, 0)]
                    samples[max(at, 0) :][: len(wave)] = wave
                    at += block.samples
                if at >= SAMPLES:
                    break
        return samples
