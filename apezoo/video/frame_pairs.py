"""Decoded frames, each with the frame one step later that motion is measured against."""

from collections.abc import Iterator

import numpy as np

from apezoo.video.decoding import Decoder, VideoInfo

BACKGROUND_FRAMES = 9


def frame_pairs(
    decoder: Decoder, frames: np.ndarray, rate: float
) -> Iterator[tuple[int, np.ndarray, np.ndarray, float]]:
    """For rising frame numbers: the number, its image, the following image, and steps between."""
    info = decoder.info
    partners = np.maximum(info.frames_at(info.times[frames] + 1 / rate), frames + 1)
    partners = np.where(partners < info.frames, partners, np.maximum(frames - 1, 0))
    steps = (info.times[partners] - info.times[frames]) * rate
    images = decoder.images(np.union1d(frames, partners).tolist())
    held: dict[int, np.ndarray] = {}
    for frame, partner, apart in zip(frames.tolist(), partners.tolist(), steps, strict=True):
        while max(frame, partner) not in held:
            index, image = next(images)
            held[index] = image
        yield frame, held[frame], held[partner], float(apart)
        held = {index: image for index, image in held.items() if index >= frame}


def median_image(info: VideoInfo) -> np.ndarray:
    """The scene without whatever moves through it."""
    spread = np.unique(np.linspace(0, info.frames - 1, BACKGROUND_FRAMES).astype(int))
    images = np.stack([image for _, image in Decoder(info).images(spread.tolist())])
    return np.partition(images, len(images) // 2, axis=0)[len(images) // 2]
