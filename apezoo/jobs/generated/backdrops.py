"""Forest backgrounds. Each has trunks to climb and a bough to hang from, used or not."""

import colorsys
from dataclasses import dataclass

import cv2
import numpy as np

LANES = 3  # the frame's thirds: each has a trunk, and starts at most one ape

_CANVAS = np.array([384, 256])  # painted at one size, so that a seed is one place at any size


@dataclass(frozen=True)
class Scene:
    images: tuple[np.ndarray, np.ndarray]  # uint8 [H,W,3], with the leaves blown left and right
    trunks: np.ndarray  # their x, as shares of the width
    bough: np.ndarray  # its y at the left and right edges, as shares of the height


def _colour(hue: float, saturation: float, value: float) -> np.ndarray:
    return 255 * np.array(colorsys.hsv_to_rgb(hue, saturation, value), np.float32)


def _mottle(rng: np.random.Generator, columns: int, rows: int, depth: float) -> np.ndarray:
    coarse = rng.normal(1, depth, (rows, columns)).astype(np.float32)
    return cv2.resize(coarse, _CANVAS.tolist(), interpolation=cv2.INTER_CUBIC)[..., None]


def _limb(image: np.ndarray, ends: list, width: float, bark: np.ndarray) -> None:
    start, end = (np.array(ends) * _CANVAS).astype(int)
    for shade, share, shift in ((0.7, 1, 0), (1, 0.6, -0.1), (1.2, 0.2, -0.2)):
        offset = round(shift * width)
        line = (start + offset).tolist(), (end + offset).tolist()
        cv2.line(image, *line, (bark * shade).tolist(), max(1, round(width * share)))


def _leaves(
    rng: np.random.Generator, count: int, top: float, bottom: float, colour: np.ndarray
) -> list:
    centres = (rng.uniform((0, top), (1, bottom), (count, 2)) * _CANVAS).astype(int).tolist()
    lengths = (rng.uniform(0.5, 1.4, count) * rng.uniform(5, 11)).astype(int).tolist()
    colours = colour * rng.uniform(0.65, 1.4, (count, 1)) * rng.uniform(0.9, 1.1, (count, 3))
    angles = rng.normal(rng.uniform(0, 180), 40, count).tolist()
    return list(zip(centres, lengths, angles, colours.tolist(), strict=True))


def _paint_leaves(image: np.ndarray, leaves: list, wind: int = 0) -> np.ndarray:
    for (x, y), length, angle, colour in leaves:
        cv2.ellipse(image, (x + wind, y), (length, length * 2 // 5), angle, 0, 360, colour, -1)
    return image


def random_scene(rng: np.random.Generator, size: tuple[int, int]) -> Scene:
    foliage = _colour(rng.uniform(0.13, 0.43), rng.uniform(0.25, 0.7), rng.uniform(0.42, 0.7))
    soil = _colour(rng.uniform(0.03, 0.2), rng.uniform(0.2, 0.6), rng.uniform(0.42, 0.72))
    bark = _colour(rng.uniform(0.05, 0.14), rng.uniform(0.1, 0.5), rng.uniform(0.42, 0.68))
    horizon = rng.uniform(0.55, 0.72)
    trunks = (np.arange(LANES) + rng.uniform(0.25, 0.75, LANES)) / LANES
    bough = rng.uniform(0.05, 0.2, 2)

    heights = np.linspace(0, 1, _CANVAS[1], dtype=np.float32)[:, None, None]
    earth = np.clip((heights - horizon) * 25 + 0.5, 0, 1)
    wash = (foliage + 50 * (horizon - heights)) * (1 - earth) + soil * earth
    image = cv2.convertScaleAbs(wash * _mottle(rng, 12, 8, 0.14))
    for x, lean in rng.uniform((0, -0.06), (1, 0.06), (rng.integers(3, 12), 2)):
        _limb(image, [(x + lean, 0), (x, horizon)], rng.uniform(3, 9), (bark + foliage) / 2)
    _paint_leaves(image, _leaves(rng, int(rng.integers(80, 260)), 0, horizon + 0.03, foliage))
    _paint_leaves(image, _leaves(rng, int(rng.integers(30, 120)), horizon + 0.05, 1, soil))
    for x in trunks:
        _limb(image, [(x, 0), (x, rng.uniform(0.74, 0.82))], rng.uniform(13, 22), bark)
    _limb(image, [(0, bough[0]), (1, bough[1])], rng.uniform(6, 10), bark)
    image = cv2.convertScaleAbs(image * _mottle(rng, 128, 64, 0.07))

    loose = _leaves(rng, 25, 0, 0.3, foliage) + _leaves(rng, 12, 0.9, 1, foliage)
    left, right = (
        cv2.resize(_paint_leaves(image.copy(), loose, wind), size, interpolation=cv2.INTER_AREA)
        for wind in (-1, 1)
    )
    return Scene((left, right), trunks, bough)
