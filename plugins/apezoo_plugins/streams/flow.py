"""Motion, as Dual TV-L1 optical flow."""

from collections.abc import Sequence
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from apezoo import Extractor, Frame
from apezoo.config.options import Positive
from apezoo.flow import optical_flows
from apezoo.interfaces import EncoderFactory, Stream
from apezoo.plugin_api import Box, Compute

Backend = Literal["numba", "opencv"]
Curve = Literal["linear", "sqrt"]
# Flow near an edge is poor, so it is computed this many pixels beyond each crop.
MARGIN = 16
STILL = 128


class Flow(Extractor):
    """Travel per step as a share of the crop's side, so resolution and frame rate drop out."""

    channels = 2

    def __init__(self, backend: Backend, bound: float, curve: Curve, resolution: int) -> None:
        self.backend = backend
        self.bound = bound
        self.curve = curve
        self.resolution = resolution

    def extract(self, frames: Sequence[Frame], size: int, compute: Compute) -> list[np.ndarray]:
        scaled = [self._scaled(frame) for frame in frames]
        # The same fixed area of both frames: a box that moved would cancel the animal's travel.
        areas = [covering(crops, before.shape) for before, _, crops in scaled]
        pairs = [
            (before[y0:y1, x0:x1], after[y0:y1, x0:x1])
            for (before, after, _), boxes in zip(scaled, areas, strict=True)
            for x0, y0, x1, y1 in boxes
        ]
        # On the CPU even beside a GPU: crops of many sizes would reach it one pair at a time.
        flows = iter(optical_flows(pairs, backend=self.backend))
        results = []
        for frame, (before, _, crops), boxes in zip(frames, scaled, areas, strict=True):
            field = np.empty((*before.shape, 2), np.float32)
            for x0, y0, x1, y1 in boxes:
                field[y0:y1, x0:x1] = next(flows)
            results.append(
                np.stack([self._encode(field, crop, frame.steps, size) for crop in crops])
            )
        return results

    def _scaled(self, frame: Frame) -> tuple[np.ndarray, np.ndarray, list[Box]]:
        before, after = (
            cv2.cvtColor(x, cv2.COLOR_RGB2GRAY) for x in (frame.image, frame.following)
        )
        crops = np.array([region.crop for region in frame.regions])
        if (scale := self.resolution / min(before.shape)) < 1:
            width, height = (max(round(side * scale), 1) for side in before.shape[::-1])
            before, after = (
                cv2.resize(x, (width, height), interpolation=cv2.INTER_AREA)
                for x in (before, after)
            )
            corners = np.minimum(np.rint(crops[:, :2] * scale), [width - 1, height - 1])
            ends = np.clip(np.rint(crops[:, 2:] * scale), corners + 1, [width, height])
            crops = np.hstack([corners, ends]).astype(int)
        return before, after, [tuple(crop) for crop in crops.tolist()]

    def _encode(self, field: np.ndarray, crop: Box, steps: float, size: int) -> np.ndarray:
        x0, y0, x1, y1 = crop
        per_step = 1 / steps if steps else 0.0
        units = np.array([x1 - x0, y1 - y0], np.float32) * self.bound
        travel = self.resize(field[y0:y1, x0:x1], size) * (per_step / units)
        if self.curve == "sqrt":
            travel = np.copysign(np.sqrt(np.abs(travel)), travel)
        return (np.rint(np.clip(travel, -1, 1) * 127) + STILL).astype(np.uint8)

    def mirror(self, clip: np.ndarray) -> np.ndarray:
        mirrored = super().mirror(clip)
        # Values lie in 1-255 around 128, so uint8 wrap-around negates them exactly.
        np.negative(mirrored[..., 0], out=mirrored[..., 0])
        return mirrored

    def preview(self, image: np.ndarray) -> np.ndarray:
        """Hue is direction, and saturation is speed."""
        across, down = np.moveaxis(image.astype(np.float32) - STILL, -1, 0)
        hue = np.degrees(np.arctan2(down, across)) % 360
        speed = np.hypot(across, down) / 127
        saturation = np.clip(speed if self.curve == "sqrt" else np.sqrt(speed), 0, 1)
        colours = cv2.cvtColor(np.dstack([hue, saturation, np.ones_like(hue)]), cv2.COLOR_HSV2RGB)
        return (colours * 255).astype(np.uint8)


def covering(crops: Sequence[Box], shape: tuple[int, ...]) -> list[Box]:
    """Areas that hold every crop with its margin, and do not overlap."""
    areas: list[Box] = []
    for x0, y0, x1, y1 in crops:
        x0, y0 = max(x0 - MARGIN, 0), max(y0 - MARGIN, 0)
        x1, y1 = min(x1 + MARGIN, shape[1]), min(y1 + MARGIN, shape[0])
        while met := [a for a in areas if a[0] < x1 and x0 < a[2] and a[1] < y1 and y0 < a[3]]:
            areas = [area for area in areas if area not in met]
            lefts, tops, rights, bottoms = zip(*met, (x0, y0, x1, y1), strict=True)
            x0, y0, x1, y1 = min(lefts), min(tops), max(rights), max(bottoms)
        areas.append((x0, y0, x1, y1))
    return areas


class FlowStream(Stream):
    """Dual TV-L1 optical flow, computed in fixed frame coordinates and then cropped.

    `bound` is the fastest travel kept, as a share of the crop's side per step; the `sqrt` curve
    spends more of the range on slow motion. Frames are scaled down to `resolution` pixels on
    their short side first. The `opencv` backend is the slow reference.
    """

    compares_frames = True

    channels = 2

    def __init__(
        self,
        encoder: EncoderFactory,
        *,
        backend: Backend = "numba",
        bound: Positive = 0.1,
        curve: Curve = "linear",
        resolution: Annotated[int, Field(ge=16, le=2160)] = 480,
    ) -> None:
        super().__init__(encoder)
        self._extractor = Flow(backend, bound, curve, resolution)

    def extractor(self) -> Extractor:
        return self._extractor
