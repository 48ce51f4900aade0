"""With no boxes: cropping each window to the part of the frame in which something moves."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from apezoo.config.sampling import Sampling
from apezoo.data.moments import frame_pairs
from apezoo.data.video import Decoder, VideoInfo
from apezoo.data.windows import Window, crop_around

WORKING_SIDE = 160
# A change counts when it is this many times the frame's usual one, which is sensor noise.
ABOVE_NOISE = 5.0
LEAST_CHANGE = 1.5
# This share of the motion may lie outside each edge of the crop.
STRAY_SHARE = 0.02
# An arm that moves alone must not fill the crop without its body.
LEAST_SIDE = 0.45


def focus_on_motion(info: VideoInfo, windows: Sequence[Window], sampling: Sampling) -> np.ndarray:
    """A crop for each window, int [windows, 4]; the whole frame where nothing moves."""
    scale = min(1, WORKING_SIDE / max(info.width, info.height))
    size = max(round(info.width * scale), 1), max(round(info.height * scale), 1)
    frames = np.unique([window.frames for window in windows])
    columns = np.zeros((len(frames), size[0]), np.float32)
    rows = np.zeros((len(frames), size[1]), np.float32)
    pairs = frame_pairs(Decoder(info, size), frames, sampling.frame_rate or info.frame_rate)
    for position, (_, image, following, _) in enumerate(pairs):
        moving = _moving(image, following)
        columns[position], rows[position] = moving.sum(0), moving.sum(1)

    crops = np.tile([0, 0, info.width, info.height], (len(windows), 1))
    least = LEAST_SIDE * min(info.width, info.height)
    for crop, window in zip(crops, windows, strict=True):
        shown = np.searchsorted(frames, window.frames)
        if columns[shown].any():
            extent = np.array([_extent(columns[shown].sum(0)), _extent(rows[shown].sum(0))]) / scale
            centre, side = extent.mean(1), np.maximum(np.ptp(extent, axis=1), least)
            box = np.hstack([centre - side / 2, centre + side / 2])
            crop[:] = crop_around(box[None], info, sampling)[0]
    return crops


def cropped_to(windows: Sequence[Window], crops: np.ndarray) -> list[Window]:
    boxes = (np.broadcast_to(crop, (len(windows[0].frames), 4)) for crop in crops)
    return [replace(w, crops=box, animals=box) for w, box in zip(windows, boxes, strict=True)]


def _moving(image: np.ndarray, following: np.ndarray) -> np.ndarray:
    before, after = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (image, following))
    change = cv2.GaussianBlur(after.astype(np.float32) - before, (5, 5), 0)
    # The median is the camera's own change of exposure.
    change = np.abs(change - np.median(change[::2, ::2]))
    threshold = max(ABOVE_NOISE * float(np.median(change[::2, ::2])), LEAST_CHANGE)
    # Capped, so that one bright edge cannot outweigh a dark body.
    return np.clip(change - threshold, 0, 4 * threshold) / threshold


def _extent(motion: np.ndarray) -> tuple[int, int]:
    low, high = np.searchsorted(motion.cumsum() / motion.sum(), [STRAY_SHARE, 1 - STRAY_SHARE])
    return int(low), int(high) + 1
