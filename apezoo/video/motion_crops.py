"""With no boxes: cropping each window to the part of the frame in which something moves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from apezoo.config.sampling import Sampling
from apezoo.video.camera_drift import camera_drift, working_size
from apezoo.video.decoding import Decoder, VideoInfo
from apezoo.video.frame_pairs import frame_pairs
from apezoo.video.windows import Window, crop_around

COMPARED_FRAMES = 8
# A change counts when it is this many times the frame's usual one, which is sensor noise.
ABOVE_NOISE = 2.0
LEAST_CHANGE = 0.3
# Compression alone lifts a stray pixel or two past that, in a scene where nothing moves.
LEAST_PIXELS = 8
# What is left of shake and compression moves an edge by up to this many pixels.
EDGE_JITTER = 0.1
# Motion weaker than this share of the strongest, such as leaves in the wind, is ignored.
WEAK_SHARE = 0.2
# This share of the motion may lie outside each edge of the crop.
STRAY_SHARE = 0.02
# Camera traps print a running clock in this share of the frame, at its top or bottom.
CAPTION_SHARE = 0.06
# An arm that moves alone must not fill the crop without its body.
LEAST_SIDE = 0.45


def focus_on_motion(info: VideoInfo, windows: Sequence[Window], sampling: Sampling) -> np.ndarray:
    """A crop for each window, int [windows, 4]; the whole frame where nothing moves."""
    crops = np.tile([0, 0, info.width, info.height], (len(windows), 1))
    least = LEAST_SIDE * min(info.width, info.height)
    for number, images in _small_clips(info, windows, sampling.frame_rate or info.frame_rate):
        if np.count_nonzero(motion := _motion(images)) >= LEAST_PIXELS:
            shares = np.array([_extent(motion.sum(0)), _extent(motion.sum(1))])
            extent = shares * [[info.width], [info.height]]
            centre, side = extent.mean(1), np.maximum(np.ptp(extent, axis=1), least)
            box = np.hstack([centre - side / 2, centre + side / 2])
            crops[number] = crop_around(box[None], info, sampling)[0]
    return crops


def cropped_to(windows: Sequence[Window], crops: np.ndarray) -> list[Window]:
    boxes = (np.broadcast_to(crop, (len(windows[0].frames), 4)) for crop in crops)
    return [replace(w, crops=box, animals=box) for w, box in zip(windows, boxes, strict=True)]


def _small_clips(
    info: VideoInfo, windows: Sequence[Window], rate: float
) -> Iterator[tuple[int, list[np.ndarray]]]:
    """Each window's number, and small grey frames from its start to one step past its end."""
    shown = [np.unique(w.frames[:: -(-len(w.frames) // COMPARED_FRAMES)]) for w in windows]
    decoder = Decoder(info, working_size(info.width, info.height))
    pairs = frame_pairs(decoder, np.unique(np.concatenate(shown)), rate)
    held: dict[int, list[np.ndarray]] = {}
    for number in np.argsort([frames[0] for frames in shown]).tolist():
        frames = shown[number].tolist()
        held = {frame: pair for frame, pair in held.items() if frame >= frames[0]}
        while frames[-1] not in held:
            frame, *pair, _ = next(pairs)
            held[frame] = [cv2.cvtColor(x.astype(np.float32), cv2.COLOR_RGB2GRAY) for x in pair]
        yield number, [*(held[frame][0] for frame in frames), held[frames[-1]][1]]


def _motion(images: list[np.ndarray]) -> np.ndarray:
    """Over a whole window, so that an animal which barely stirs adds up to more than noise."""
    middle = images.pop(len(images) // 2)
    steadied = [middle, *(camera_drift(middle, image).undone(image) for image in images)]
    smooth = np.stack([cv2.GaussianBlur(image, (5, 5), 0) for image in steadied])
    change = smooth.std(0)
    slope = cv2.magnitude(cv2.Sobel(smooth[0], -1, 1, 0), cv2.Sobel(smooth[0], -1, 0, 1)) / 8
    threshold = max(ABOVE_NOISE * float(np.median(change)), LEAST_CHANGE) + EDGE_JITTER * slope
    # On a log scale, so that one bright edge cannot outweigh a dark body.
    moving = np.log(np.maximum(change / threshold, 1))
    caption = round(CAPTION_SHARE * len(moving))
    moving[:caption] = moving[len(moving) - caption :] = 0
    density = cv2.GaussianBlur(moving, (0, 0), max(moving.shape) / 40)
    return moving * (density > WEAK_SHARE * density.max())


def _extent(motion: np.ndarray) -> np.ndarray:
    low, high = np.searchsorted(motion.cumsum() / motion.sum(), [STRAY_SHARE, 1 - STRAY_SHARE])
    return np.array([low, high + 1]) / len(motion)
