"""Draws one ape into a frame and its part map."""

import cv2
import numpy as np

from apezoo.jobs.generated import poses
from apezoo.jobs.generated.skin import BONE, PARTS, TILE, Skin

_OVERSAMPLE = 2  # smooths edges, and keeps motion of under a pixel
_LEAST_SEEN = 0.3  # square torso lengths, a sixth of the figure; a sliver gets no box


def _limb(
    root: np.ndarray, target: np.ndarray, length: float, bend: int
) -> tuple[np.ndarray, np.ndarray]:
    """The middle and end joints of two bones of equal length that reach for a target."""
    span = np.minimum(abs(target - root), 1.99 * length)
    direction = np.exp(1j * np.angle(target - root))
    middle = root + length * direction * np.exp(1j * bend * np.arccos(span / (2 * length)))
    return middle, root + span * direction


def _bones(pose: np.ndarray, place: str) -> np.ndarray:
    """Both joints of every part: [parts, 2, T]."""
    hip, shoulder, up = pose[poses.HIP], pose[poses.SHOULDER], 1j * pose[poses.GAZE]
    bones = {
        "torso": (hip, shoulder - 0.08 * (shoulder - hip)),
        "head": (pose[poses.HEAD] - 0.24 * up, pose[poses.HEAD] + 0.24 * up),
    }
    toes = {"trunk": 0.05 + 0.26j, "branch": 0.2 - 0.17j}.get(place, 0.27)
    for side, hand, foot, outwards in (
        ("near", poses.NEAR_HAND, poses.NEAR_FOOT, -1),
        ("far", poses.FAR_HAND, poses.FAR_FOOT, 1),
    ):
        apart = 0.36 * outwards * (place == "lens")
        armpit = shoulder + apart - 0.06 * (shoulder - hip)
        elbow, wrist = _limb(armpit, pose[hand], 0.58, 1 if apart else -1)
        knee, ankle = _limb(hip + apart / 2, pose[foot], 0.49, -1 if apart < 0 else 1)
        bones |= {
            f"{side} upper arm": (armpit, elbow),
            f"{side} forearm": (elbow, wrist),
            f"{side} hand": (wrist, wrist + 0.3 * (wrist - elbow)),
            f"{side} thigh": (hip + apart / 2, knee),
            f"{side} shin": (knee, ankle),
            f"{side} foot": (ankle, ankle + toes),
        }
    return np.array([bones[part.name] for part in PARTS])


class Figure:
    """A pose placed in the frame: `origin` [T] is x + iy in pixels, `unit` a torso's length."""

    def __init__(
        self, skin: Skin, pose: np.ndarray, place: str, origin: np.ndarray, unit: float, facing: int
    ) -> None:
        self.skin, self.unit = skin, unit
        start, end = _bones(pose, place).transpose(1, 2, 0)
        widths = np.array([part.half_width for part in PARTS])
        across = -1j * np.exp(1j * np.angle(end - start)) * widths
        along = (end - start) / (2 * BONE)
        # Each is [T, parts, 2], as x and y in oversampled pixels.
        centre, across, along = (
            _OVERSAMPLE * unit * np.stack([facing * vector.real, -vector.imag], axis=-1)
            for vector in ((start + end) / 2, across, along)
        )
        centre += _OVERSAMPLE * np.stack([origin.real, origin.imag], axis=-1)[:, None]
        reach = abs(across) + abs(along)
        self._low = np.floor(centre - reach).astype(int)
        self._high = np.ceil(centre + reach).astype(int) + 1
        step = 2 / (TILE - 1)
        corner = centre - across - along - self._low
        self._warps = np.stack([across * step, along * step, corner], axis=-1)

    def _points(self, frame: int) -> tuple[np.ndarray, int, int]:
        """The skin's point numbers on an oversampled canvas, and its left and top in the frame."""
        low, high = self._low[frame], self._high[frame]
        corner = low.min(axis=0) // _OVERSAMPLE
        width, height = (high.max(axis=0) // _OVERSAMPLE + 1 - corner) * _OVERSAMPLE
        canvas = np.zeros((height, width), np.uint16)
        windows = np.hstack([low - corner * _OVERSAMPLE, high - low]).tolist()
        for tile, warp, (x, y, w, h) in zip(
            self.skin.tiles, self._warps[frame], windows, strict=True
        ):
            window = canvas[y : y + h, x : x + w]
            part = cv2.warpAffine(tile, warp, (w, h), flags=cv2.INTER_NEAREST)
            np.maximum(window, part, out=window)
        return canvas, int(corner[0]), int(corner[1])

    def draw(self, frame: int, image: np.ndarray, iuv: np.ndarray) -> list[float] | None:
        """Paint over `image` and `iuv`; the box x1, y1, x2, y2, or None when out of view."""
        canvas, left, top = self._points(frame)
        x1, x2 = max(left, 0), min(left + canvas.shape[1] // _OVERSAMPLE, image.shape[1])
        y1, y2 = max(top, 0), min(top + canvas.shape[0] // _OVERSAMPLE, image.shape[0])
        if x1 >= x2 or y1 >= y2:
            return None
        canvas = canvas[
            (y1 - top) * _OVERSAMPLE : (y2 - top) * _OVERSAMPLE,
            (x1 - left) * _OVERSAMPLE : (x2 - left) * _OVERSAMPLE,
        ]
        rgba = self.skin.rgba.take(canvas, axis=0)
        rgba = cv2.resize(rgba, (x2 - x1, y2 - y1), interpolation=cv2.INTER_AREA)
        clear = cv2.cvtColor(255 - rgba[..., 3], cv2.COLOR_GRAY2RGB)
        behind = cv2.multiply(image[y1:y2, x1:x2], clear, scale=1 / 255)
        image[y1:y2, x1:x2] = cv2.add(behind, cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB))

        points = canvas[::_OVERSAMPLE, ::_OVERSAMPLE]
        body = (points > 0).view(np.uint8)
        window = iuv[y1:y2, x1:x2]
        window[:] = cv2.copyTo(self.skin.iuv.take(points, axis=0), body, window.copy())
        if np.count_nonzero(body) < _LEAST_SEEN * self.unit**2:
            return None
        x, y, width, height = cv2.boundingRect(body)
        return [float(edge) for edge in (x1 + x, y1 + y, x1 + x + width, y1 + y + height)]
