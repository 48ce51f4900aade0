"""SigLIP's view of an animal every few seconds. Species and posture share each look."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from math import ceil

import cv2
import numpy as np
from torch import nn

from apezoo import Track
from apezoo.plugin_api import (
    Compute,
    Decoder,
    VideoInfo,
    fixed_network,
    longest_gap,
    reel_of,
)
from apezoo_plugins._model_names import model_key

SIDE = 224
EVERY_S = 2.5
MARGIN = 0.15
# A blurred blob is taken for anything, so a small animal is shown smaller, in more of its scene.
LEAST_CROP = 90
MOST_CONTEXT = 3.0
# A crop is not looked at again until its coarse outline differs by this many standard deviations.
CHANGED = 0.45
# Raise it when ImageTower changes, so that its compiled copy is made again.
VERSION = 1


@cache
def _tower(source: str, compute: Compute) -> Callable[[np.ndarray], list[np.ndarray]]:
    def build() -> nn.Module:
        from apezoo_plugins.siglip._image_tower import ImageTower

        return ImageTower(source)

    key = "siglip", VERSION, model_key(source)
    return fixed_network(build, key, np.zeros((1, SIDE, SIDE, 3), np.uint8), {0: "crops"}, compute)


class Looks:
    """Evenly spaced looks at one track, or at the whole frame; each is made when first needed."""

    def __init__(
        self, video: VideoInfo, track: Track | None, source: str, compute: Compute
    ) -> None:
        self.video, self.track, self.source, self.compute = video, track, source, compute
        stretches = (
            track.stretches(longest_gap(video.frame_rate)) if track else [(0, video.frames - 1)]
        )
        self.frames = np.hstack([self._moments(*stretch) for stretch in stretches])
        self._vectors: dict[int, np.ndarray] = {}

    def _moments(self, first: int, last: int) -> np.ndarray:
        kept = reel_of(self.video).frames
        kept = kept[(first <= kept) & (kept <= last)]
        kept = kept if len(kept) else np.array([first])
        count = min(max(ceil(np.ptp(self.video.times[kept]) / EVERY_S), 1), len(kept))
        return kept[((np.arange(count) + 0.5) * len(kept) / count).astype(int)]

    def __len__(self) -> int:
        return len(self.frames)

    def vector(self, place: int) -> np.ndarray:
        place = self._alike[place]
        if place not in self._vectors:
            crop = cv2.resize(self._crops[place], (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
            self._vectors[place] = _tower(self.source, self.compute)(crop[None])[0][0]
        return self._vectors[place]

    @cached_property
    def distinct(self) -> list[int]:
        """The looks that differ from the one before."""
        return sorted(set(self._alike))

    @cached_property
    def _alike(self) -> list[int]:
        outlines = [_outline(crop) for crop in self._crops]
        places = [0]
        for place, outline in enumerate(outlines[1:], 1):
            changed = np.sqrt(np.mean((outline - outlines[places[-1]]) ** 2)) > CHANGED
            places.append(place if changed else places[-1])
        return places

    @cached_property
    def _crops(self) -> list[np.ndarray]:
        video, reel = self.video, reel_of(self.video)
        frame = np.array([video.width, video.height])
        if self.track is None:
            return [_shrunk(image) for _, image in reel.images(self.frames.tolist())]
        boxes = self.track.boxes_at(self.frames)
        bodies = (boxes[:, 2:] - boxes[:, :2]).max(1, keepdims=True)
        sides = np.maximum(bodies * (1 + 2 * MARGIN), np.minimum(LEAST_CROP, bodies * MOST_CONTEXT))
        sides = np.minimum(np.maximum(sides, 2), frame)
        corners = np.clip((boxes[:, :2] + boxes[:, 2:] - sides) / 2, 0, frame - sides)
        # Sharp footage is decoded again only for an animal that the reel shows too coarsely.
        coarse = reel.scale < 1 and np.median(sides) * reel.scale < LEAST_CROP
        images = (Decoder(video) if coarse else reel).images(self.frames.tolist())
        places = np.rint(np.hstack([corners, corners + sides]) * (1 if coarse else reel.scale))
        return [
            _shrunk(image[top : max(bottom, top + 1), left : max(right, left + 1)])
            for (_, image), (left, top, right, bottom) in zip(
                images, places.astype(int), strict=True
            )
        ]


def _shrunk(crop: np.ndarray) -> np.ndarray:
    size = np.minimum(crop.shape[1::-1], SIDE)
    return cv2.resize(crop, size, interpolation=cv2.INTER_AREA)


def _outline(crop: np.ndarray) -> np.ndarray:
    grey = cv2.resize(
        cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), (12, 12), interpolation=cv2.INTER_AREA
    )
    return (grey - grey.mean()) / (grey.std() + 1)


def looks_at(video: VideoInfo, track: Track | None, source: str, compute: Compute) -> Looks:
    known = _known(video, source, compute)
    key = track and (track.frames.tobytes(), track.boxes.tobytes())
    if key not in known:
        known[key] = Looks(video, track, source, compute)
    return known[key]


@lru_cache(maxsize=1)
def _known(video: VideoInfo, source: str, compute: Compute) -> dict[object, Looks]:
    return {}
