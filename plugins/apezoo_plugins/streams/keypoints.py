"""Posture as points on the body, from DeepLabCut or SLEAP."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from apezoo import Span, WindowExtractor
from apezoo.config.options import Fraction
from apezoo.interfaces import EncoderFactory, Stream
from apezoo.plugin_api import Compute, VideoInfo
from apezoo_plugins.streams._pose_files import pose_file, read_poses

Name = Annotated[str, Field(max_length=100)]
# In body lengths from the middle. A point that jumps to another animal goes no further.
FURTHEST = 5


class Keypoints(WindowExtractor):
    """For each frame and point: x and y in body lengths from the window's middle, and 1 if seen."""

    # Only their names, in any language, would say which points are each other's mirror image.
    mirrorable = False

    def __init__(self, points: list[str], confidence: float, ending: str) -> None:
        self.points, self.confidence, self.ending = points, confidence, ending

    def shape(self, frames: int, size: int) -> tuple[int, ...]:
        return frames, 3 * len(self.points)

    def files(self, video: Path) -> list[Path]:
        return [pose_file(video, self.ending)]

    def extract(
        self, video: VideoInfo, spans: Sequence[Span], size: int, compute: Compute
    ) -> Iterator[np.ndarray]:
        poses = read_poses(pose_file(video.path, self.ending), self.points, video)
        seen = np.isfinite(poses).all(-1) & (poses[..., 2] >= self.confidence)
        places = np.where(seen[..., None], poses[..., :2], np.nan)
        for span in spans:
            yield _centred(_followed(places[span.frames], span)).reshape(len(span.frames), -1)

    def tally(self, crops: np.ndarray) -> dict[str, int]:
        return {"no points found": int((~crops.any(axis=(1, 2))).sum())}


def _followed(places: np.ndarray, span: Span) -> np.ndarray:
    """One animal's points, [T, points, 2], out of [T, animals, points, 2].

    Pose files name animals differently from box files, so they are matched by place.
    """
    seen = np.isfinite(places[..., 0])
    counts = seen.sum(-1)
    middles = np.nansum(places, 2) / np.maximum(counts, 1)[..., None]
    if span.track is None:
        # The animal of which most is seen in any one frame, and in the others whoever is nearest.
        aim = middles.reshape(-1, 2)[counts.argmax()]
        fits = counts > 0
    else:
        boxes = span.track.boxes_at(span.frames)[:, None]
        inside = ((places >= boxes[..., None, :2]) & (places <= boxes[..., None, 2:])).all(-1)
        aim = (boxes[..., :2] + boxes[..., 2:]) / 2
        fits = 2 * inside.sum(-1) > counts
    distances = np.where(fits, np.linalg.norm(middles - aim, axis=-1), np.inf)
    chosen = places[np.arange(len(places)), distances.argmin(1)]
    return np.where(fits.any(1)[:, None, None], chosen, np.nan)


def _centred(places: np.ndarray) -> np.ndarray:
    """One middle and one scale serve the whole window, so that the animal's travel is kept."""
    seen = np.isfinite(places[..., :1])
    if not seen.any():
        return np.zeros((*places.shape[:2], 3))
    shown = places[seen.any((1, 2))]
    length = np.median(np.linalg.norm(np.nanmax(shown, 1) - np.nanmin(shown, 1), axis=-1))
    scaled = (places - np.nanmean(shown, (0, 1))) / max(length, 1)
    return np.concatenate([np.nan_to_num(scaled).clip(-FURTHEST, FURTHEST), seen], -1)


class KeypointsStream(Stream):
    """The `points` of these names, from a DeepLabCut or SLEAP file beside each video.

    A point under `confidence` counts as unseen. `ending`, such as `_filtered`, chooses among a
    video's files. It suits the encoder `sequence`.
    """

    def __init__(
        self,
        encoder: EncoderFactory,
        *,
        points: Annotated[list[Name], Field(min_length=2, max_length=256)],
        confidence: Fraction = 0.3,
        ending: Name = "",
    ) -> None:
        self.channels = 3 * len(points)
        super().__init__(encoder)
        self._extractor = Keypoints(points, confidence, ending)

    def extractor(self) -> WindowExtractor:
        return self._extractor
