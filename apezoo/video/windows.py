"""Cutting a stretch of video, or of one animal's track, into the windows that a model sees."""

from dataclasses import dataclass

import numpy as np

from apezoo.config.sampling import Sampling
from apezoo.video.decoding import VideoInfo
from apezoo.video.tracks import Track


@dataclass(frozen=True, eq=False, slots=True)
class Window:
    frames: np.ndarray
    """Frame numbers, [T]; they repeat where the footage is slower or shorter than the window."""
    crops: np.ndarray
    """int [T, 4]"""
    animals: np.ndarray
    """int [T, 4]"""
    start_s: float
    end_s: float
    track: str | None = None
    followed: Track | None = None
    """The track itself."""


def seconds_of(info: VideoInfo, first: int, last: int) -> tuple[float, float]:
    """When these frames are on screen."""
    end = info.times[last + 1] if last + 1 < info.frames else info.duration
    return float(info.times[first]), float(end)


def cut_windows(
    info: VideoInfo,
    sampling: Sampling,
    seconds: tuple[float, float],
    track: Track | None = None,
    *,
    hop: int | None = None,
    most: int | None = None,
    cover: bool = False,
) -> list[Window]:
    """At least one window. With `cover`, a last one is added that ends where the stretch ends."""
    start, end = seconds = max(seconds[0], info.start), max(seconds[1], info.start)
    rate = sampling.frame_rate or info.frame_rate
    if sampling.spread:
        times = start + (np.arange(sampling.frames) + 0.5) * (end - start) / sampling.frames
        return [_window(info, sampling, times - 0.5 / info.frame_rate, seconds, track)]
    # In footage slower than the model's, a shorter hop would show the same frames again.
    slowest = int(rate / info.frame_rate)
    hop = max(hop or sampling.hop or sampling.span, slowest)
    shown = max(sampling.span, slowest)
    spare = round((end - start) * rate) - shown
    offsets = np.arange(sampling.frames) * sampling.stride / rate
    last_time = max(start, end - 1 / info.frame_rate)
    if spare < 0:
        if track is not None:
            # Boxes end with the track, so its last frame is held.
            return [_window(info, sampling, np.minimum(start + offsets, last_time), seconds, track)]
        latest = max(info.duration - shown / rate, info.start)
        around = np.clip((start + end - shown / rate) / 2, info.start, latest)
        return [_window(info, sampling, around + offsets, seconds, None)]
    steps = np.arange(0, spare + 1, hop)
    if cover and steps[-1] < spare:
        steps = np.append(steps, spare)
    if most and len(steps) > most:
        steps = steps[((np.arange(most) + 0.5) * len(steps) / most).astype(int)]
    return [
        _window(
            info,
            sampling,
            np.minimum(start + step / rate + offsets, last_time),
            (start + step / rate, end if step == spare else start + (step + shown) / rate),
            track,
        )
        for step in steps
    ]


def following(window: Window, track: Track, info: VideoInfo, sampling: Sampling) -> Window:
    """The same frames, cropped to this track."""
    return _window(info, sampling, info.times[window.frames], (window.start_s, window.end_s), track)


def _window(
    info: VideoInfo,
    sampling: Sampling,
    times: np.ndarray,
    seconds: tuple[float, float],
    track: Track | None,
) -> Window:
    frames = info.frames_at(times)
    start, end = map(float, seconds)
    if track is None:
        whole = np.broadcast_to([0, 0, info.width, info.height], (len(frames), 4))
        return Window(frames, whole, whole, start, end)
    boxes = track.boxes_at(frames)
    framed = boxes
    if sampling.crop == "union":
        framed = np.broadcast_to([*boxes[:, :2].min(0), *boxes[:, 2:].max(0)], boxes.shape)
    crops = crop_around(framed, info, sampling)
    return Window(frames, crops, _inside(boxes, info), start, end, track.id, track)


def crop_around(boxes: np.ndarray, info: VideoInfo, sampling: Sampling) -> np.ndarray:
    frame = np.array([info.width, info.height])
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    sides = (boxes[:, 2:] - boxes[:, :2]) * (1 + 2 * sampling.context)
    if sampling.square:
        sides = np.minimum(sides.max(1, keepdims=True), frame)
        # Slid inwards rather than cut, so that it stays square at the frame's edge.
        centres = np.clip(centres, sides / 2, frame - sides / 2)
    return _inside(np.hstack([centres - sides / 2, centres + sides / 2]), info)


def _inside(boxes: np.ndarray, info: VideoInfo) -> np.ndarray:
    frame = np.array([info.width, info.height])
    corners = np.clip(np.rint(boxes[:, :2]), 0, frame - 1)
    return np.hstack([corners, np.clip(np.rint(boxes[:, 2:]), corners + 1, frame)]).astype(int)
