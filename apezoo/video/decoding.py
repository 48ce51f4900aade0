"""Decoding with PyAV: by time stamp, upright, in square pixels, and one frame at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import av
import numpy as np

from apezoo.errors import VideoError
from apezoo.video.deinterlacing import deinterlaced
from apezoo.video.packets import has_true_stamps, packets, stamp_of, without_second_fields
from apezoo.video.truncation import is_cut_short, written_size

_SUFFIXES = """264 265 3g2 3gp asf avi dav divx dv f4v flv h264 h265 hevc m1v m2t m2ts m2v m4v mjpeg
    mjpg mkv mod mov mp4 mpe mpeg mpg mts mxf ogv qt tlv tod ts vob vro webm wmv y4m"""
VIDEO_SUFFIXES = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())
MAX_SIDE = 8192
MAX_HOURS = 24
MAX_FRAMES = MAX_HOURS * 3600 * 60
# Containers whose index gives exact time stamps after a seek.
SEEKABLE_FORMATS = ("mov", "matroska")
# A seek restarts at a key frame, so it pays only across more frames than key frames lie apart.
SEEK_ACROSS = 500
# Sound and picture rarely start on the same tick, and nobody codes behaviour this finely.
SHORTEST_LEAD_S = 0.1


def is_video(path: Path) -> bool:
    """By name alone; hidden files, such as macOS's `._` companions, are not videos."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")


@dataclass(frozen=True, eq=False)
class VideoInfo:
    """A video's upright size and its timeline."""

    path: Path
    width: int
    height: int
    times: np.ndarray
    """Each frame's time on a player's clock: from 0, unless the sound starts earlier."""
    stamps: np.ndarray
    """The same in the file's own units."""
    frame_rate: float
    damage: str = ""
    """Why the file's end is missing, if it is."""
    stretch: tuple[float, float] = (1.0, 1.0)
    """What turns stored pixels, which need not be square, into those of `width` and `height`."""

    @property
    def frames(self) -> int:
        return len(self.times)

    @property
    def start(self) -> float:
        return float(self.times[0])

    @property
    def duration(self) -> float:
        return float(self.times[-1]) + 1 / self.frame_rate

    def frames_at(self, seconds: np.ndarray) -> np.ndarray:
        """The number of the frame nearest to each time."""
        return np.searchsorted(self._midpoints, seconds)

    @cached_property
    def _midpoints(self) -> np.ndarray:
        # The nudge settles exact ties, which are common between 24, 30 and 60 fps.
        return (self.times[1:] + self.times[:-1]) / 2 + 1e-6


@contextmanager
def opened(path: Path) -> Iterator[tuple[Any, Any]]:
    if not path.is_file():
        raise VideoError(f"There is no video {path}; check the path.")
    try:
        if path.stat().st_size == 0:
            raise VideoError(f"{path.name} is empty (0 bytes); copy it from the camera again.")
        # A file object stops FFmpeg from reading a name such as `a:b.mp4` as an address.
        with (
            path.open("rb") as file,
            av.open(file, options={"protocol_whitelist": ""}) as container,
        ):
            stream = container.streams.best("video")
            if stream is None or stream.codec_context is None:
                raise VideoError(f"{path.name} holds no video that can be decoded; leave it out.")
            yield container, stream
    except (av.FFmpegError, OSError) as error:
        raise VideoError(_unreadable(path, error)) from error


def has_sound(path: Path) -> bool:
    """False too for a video that cannot be opened."""
    with suppress(VideoError, OSError), opened(path) as (container, _):
        return bool(container.streams.audio)
    return False


def tags_of(path: Path) -> dict[str, str]:
    with opened(path) as (container, _):
        return dict(container.metadata)


def _unreadable(path: Path, error: Exception) -> str:
    if isinstance(error, PermissionError):
        return f"{path.name} may not be read; check its permissions."
    with path.open("rb") as file:
        if file.read(8)[4:] == b"ftyp":
            return (
                f"{path.name} has no usable index, as when a camera stops while recording; "
                "repair it or leave it out."
            )
    reason = getattr(error, "strerror", None) or error
    return f"{path.name} is not a readable video ({reason}); copy it again or leave it out."


def probe(path: Path) -> VideoInfo:
    """The timeline, from the packets themselves, because headers miscount frames."""
    with opened(path) as (container, stream):
        _check_limits(path, container, stream)
        stamps: list[int] = []
        first: av.VideoFrame | None = None
        damage, broken_off = "", False
        written = written_size(path, stream)
        try:
            for packet in packets(container, stream):
                if (packet.pos or 0) >= written:
                    break
                if packet.is_corrupt:
                    damage, broken_off = "part of the file is missing or damaged", True
                    continue
                if packet.size and not packet.is_discard:
                    broken_off = False
                    stamps.append(stamp_of(packet, stamps))
                if first is None:
                    first = next(iter(_decode(packet) or ()), None)
                if len(stamps) > MAX_FRAMES:
                    raise _too_long(path)
        except av.FFmpegError:
            damage, broken_off = "the file breaks off", True
        if first is None and stream.codec_context is not None:
            first = next(iter(_flush(stream)), None)
        if first is None or not stamps:
            raise VideoError(f"{path.name} has no frame that can be decoded; leave it out.")
        ticks = np.unique(stamps)
        if first.pts in ticks:
            # Frames before the first key frame of a cut recording cannot be decoded.
            ticks = ticks[ticks >= first.pts] if has_true_stamps(container) else ticks
        if not broken_off and is_cut_short(path, container, stream, written, int(ticks[-1])):
            damage, broken_off = "the file breaks off", True
        if first.interlaced_frame:
            ticks = without_second_fields(ticks, stream)
        if broken_off:
            # The last frames are stored out of order, so missing ones may belong between them;
            # and where zeros follow, the very last is only partly there.
            unsure = stream.codec_context.reorder_depth + (written < path.stat().st_size)
            ticks = ticks[: max(len(ticks) - unsure, 1)]
        times = (ticks - ticks[0]) * float(stream.time_base)
        rate = _rate(times, stream)
        if container.start_time is not None:
            lead = float(ticks[0] * stream.time_base) - container.start_time / av.time_base
            times += lead if lead > max(SHORTEST_LEAD_S, 1.5 / rate) else 0
        if times[-1] > MAX_HOURS * 3600:
            raise _too_long(path)
        width, height, stretch = _shown_size(first, stream)
        return VideoInfo(path, width, height, times, ticks, rate, damage, stretch)


def _shown_size(first: av.VideoFrame, stream: Any) -> tuple[int, int, tuple[float, float]]:
    shape = float(stream.sample_aspect_ratio or 1)
    # No camera's pixels are further from square, though a damaged header may say so.
    width = max(round(first.width * shape), 1) if 1 / 3 <= shape <= 3 else first.width
    if round(first.rotation / 90) % 2:
        return first.height, width, (1.0, width / first.width)
    return width, first.height, (width / first.width, 1.0)


def _rate(times: np.ndarray, stream: Any) -> float:
    if len(times) < 2:
        return float(stream.guessed_rate or 25)
    gaps = np.diff(times)
    usual = np.quantile(gaps, 0.5, method="lower")
    # Averaging the usual gaps undoes the rounding of stamps, and ignores dropped frames.
    return round(1 / float(gaps[abs(gaps - usual) <= 0.25 * usual].mean()), 3)


def _check_limits(path: Path, container: Any, stream: Any) -> None:
    width, height = stream.codec_context.width, stream.codec_context.height
    if max(width, height) > MAX_SIDE:
        raise VideoError(
            f"{path.name} is {width}x{height}, over the limit of {MAX_SIDE} pixels a side; "
            "scale it down."
        )
    if (container.duration or 0) / av.time_base > MAX_HOURS * 3600:
        raise _too_long(path)


def _too_long(path: Path) -> VideoError:
    return VideoError(f"{path.name} is over the limit of {MAX_HOURS} hours; cut it into parts.")


def _decode(packet: Any) -> list[av.VideoFrame] | None:
    try:
        return packet.decode()
    except av.FFmpegError:
        return None


def _flush(stream: Any) -> list[av.VideoFrame]:
    try:
        return stream.decode(None)
    except av.FFmpegError:
        return []


class Decoder:
    """One pass through a video. Afterwards, `lost` holds the wanted frames that were missing."""

    def __init__(
        self, info: VideoInfo, size: tuple[int, int] | None = None, *, leap: bool = False
    ) -> None:
        self.info = info
        # Start at a key frame even where there is no index. In a damaged AVI that can miscount
        # frames, so it is for watching and not for scoring.
        self.leap = leap
        self.size = size or (info.width, info.height)
        self.lost: list[int] = []

    def images(self, wanted: Iterable[int]) -> Iterator[tuple[int, np.ndarray]]:
        """Upright RGB for each of these rising frame numbers; a neighbour stands in if lost."""
        reformatter = av.video.reformatter.VideoReformatter()
        with opened(self.info.path) as (container, stream):
            stream.codec_context.thread_type = "SLICE"
            seekable = container.format.name.startswith(SEEKABLE_FORMATS)
            pictures = deinterlaced(self._pictures(container, stream))
            position, picture = -1, None
            for index in wanted:
                if seekable and index - position > SEEK_ACROSS:
                    container.seek(int(self.info.stamps[index]), stream=stream)
                    pictures = deinterlaced(self._pictures(container, stream))
                elif self.leap and picture is None:
                    pictures = deinterlaced(self._pictures(container, stream, index))
                while position < index and (decoded := next(pictures, None)):
                    position, picture = decoded
                if picture is None:
                    raise VideoError(f"{self.info.path.name} cannot be decoded; leave it out.")
                if position != index:
                    self.lost.append(index)
                yield index, self._upright(reformatter, picture)

    def _pictures(
        self, container: Any, stream: Any, first: int = 0
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        stamps, by_stamp = self.info.stamps, has_true_stamps(container)
        position = -1
        for picture in _decoded(container, stream, first):
            if picture is not None and by_stamp and picture.pts is not None:
                position = max(position + 1, int(np.searchsorted(stamps, picture.pts)))
            elif picture is not None or not by_stamp:
                position += 1
            if picture is not None:
                yield position, picture

    def _upright(self, reformatter: Any, picture: av.VideoFrame) -> np.ndarray:
        turns = round(picture.rotation / 90) % 4
        width, height = self.size[::-1] if turns % 2 else self.size
        image = reformatter.reformat(picture, width, height, "rgb24", interpolation="AREA")
        return np.ascontiguousarray(np.rot90(image.to_ndarray(), turns))


def _decoded(container: Any, stream: Any, first: int = 0) -> Iterator[av.VideoFrame | None]:
    """Every picture in order, with None for a packet that fails or that `first` does not need."""
    try:
        rest, needed = packets(container, stream), list[Any]()
        for packet in islice(rest, first):
            if packet.is_keyframe:
                yield from [None] * len(needed)
                needed = []
            needed.append(packet)
        for packet in chain(needed, rest):
            if not packet.is_corrupt:
                pictures = _decode(packet)
                yield from [None] if pictures is None else pictures
    except av.FFmpegError:
        yield from _flush(stream)
