"""A video's packets on one clock, and the time stamps of the frames among them."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import av
import numpy as np

Flags = av.format.Flags
# As in FFmpeg's own tool, a longer leap of the clock is another recording rather than a gap.
LONGEST_GAP_S = 10
# The demuxer notices a join this many packets before its time stamps show it.
JOIN_WARNING = 3


def packets(container: Any, stream: Any) -> Iterator[Any]:
    """Camcorder recordings can be joined end to end, and each then restarts the clock."""
    if container.format.flags & Flags.ts_discont.value:
        return _joined(container.demux(stream), 1 / stream.time_base)
    return container.demux(stream)


def _joined(demuxed: Iterator[Any], second: float) -> Iterator[Any]:
    held: deque[Any] = deque()
    shift = step = 0
    last_decoded = last_shown = None
    try:
        for packet in demuxed:
            if (decoded := packet.dts) is not None:
                shown = decoded if packet.pts is None else packet.pts
                if last_decoded is not None and last_shown is not None:
                    leap = decoded + shift - last_decoded
                    restarts = leap < -step or (leap <= 0 and packet.is_keyframe)
                    if restarts or (0 < step < second and leap > LONGEST_GAP_S * second):
                        shift = max(last_decoded - decoded, last_shown - shown) + step
                        for earlier in held if packet.is_keyframe else ():
                            earlier.is_corrupt = False
                    elif leap > 0:
                        step = leap
                packet.dts = last_decoded = decoded + shift
                last_shown = max(shown + shift, shown + shift if last_shown is None else last_shown)
            if packet.pts is not None:
                packet.pts += shift
            held.append(packet)
            if len(held) > JOIN_WARNING:
                yield held.popleft()
    except av.FFmpegError:
        yield from held
        raise
    yield from held


def has_true_stamps(container: Any) -> bool:
    # AVI and ASF store decoding order alone, so their stamps count frames but do not name them.
    return container.format.name not in ("avi", "asf")


def stamp_of(packet: Any, earlier: list[int]) -> int:
    """A bare stream has no stamps, so its frames follow one another at its own rate."""
    if (stamp := packet.pts if packet.pts is not None else packet.dts) is not None:
        return stamp
    stream = packet.stream
    step = packet.duration or round(1 / (stream.time_base * (stream.guessed_rate or 25)))
    return earlier[-1] + max(step, 1) if earlier else 0


def without_second_fields(ticks: np.ndarray, stream: Any) -> np.ndarray:
    """Interlaced H.264 may hold a frame's two fields in a packet each, half a frame apart."""
    codec = stream.codec_context
    if codec.name != "h264" or not codec.framerate:
        return ticks
    frame = 1 / float(codec.framerate * stream.time_base)
    kept = [ticks[0]]
    for tick in ticks[1:].tolist():
        if not 0.4 * frame < tick - kept[-1] < 0.6 * frame:
            kept.append(tick)
    return np.array(kept)
