"""The figure's body parts as square tiles of colour and of DensePose's I, U and V."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

TILE = 48
BONE = 0.6  # a part's two joints lie at -BONE and BONE along a tile that spans -1 to 1

_ALONG, _ACROSS = np.meshgrid(*[np.linspace(-1, 1, TILE)] * 2, indexing="ij")


@dataclass(frozen=True)
class Part:
    name: str
    half_width: float  # torso lengths
    indices: tuple[int, int]  # DensePose's, for its two sides, when the figure faces right
    taper: float = 0.2
    bare: float = 0  # how much skin shows through the fur


# From back to front. A figure that faces right shows the camera its right side.
PARTS = (
    Part("far thigh", 0.21, (10, 8), 0.3),
    Part("far shin", 0.14, (14, 12)),
    Part("far foot", 0.09, (5, 5), bare=0.45),
    Part("far upper arm", 0.17, (15, 17)),
    Part("far forearm", 0.14, (19, 21)),
    Part("far hand", 0.1, (4, 4), bare=0.45),
    Part("torso", 0.44, (1, 2), -0.22),
    Part("near thigh", 0.23, (9, 7), 0.3),
    Part("near shin", 0.15, (13, 11)),
    Part("near foot", 0.09, (6, 6), bare=0.55),
    Part("near upper arm", 0.18, (16, 18)),
    Part("head", 0.42, (23, 24)),
    Part("near forearm", 0.15, (20, 22)),
    Part("near hand", 0.1, (3, 3), bare=0.55),
)
_OTHER_SIDE = np.array([0, 1, 2, *(index + (1 if index % 2 else -1) for index in range(3, 25))])

# Ellipses of (across, along, half-width, half-height, bare skin, brightness), painted in order.
_PROFILE = (
    (-0.08, 0.0, 0.68, 0.74, 0, 1),
    (0.34, 0.02, 0.3, 0.38, 0.8, 0.85),
    (0.55, -0.34, 0.4, 0.33, 1, 1),
    (0.44, 0.32, 0.27, 0.09, 0.6, 0.7),
    (-0.25, 0.05, 0.16, 0.22, 0.9, 0.9),
    (0.44, 0.14, 0.1, 0.09, 0, 0.15),
    (0.68, -0.42, 0.27, 0.04, 0.3, 0.4),
)
_FACE = (
    *((side * 0.76, 0.12, 0.19, 0.26, 0.9, 0.85) for side in (-1, 1)),
    (0, 0.02, 0.68, 0.82, 0, 1),
    *((side * 0.2, 0.18, 0.27, 0.28, 0.8, 0.85) for side in (-1, 1)),
    (0, -0.33, 0.42, 0.42, 1, 1),
    *((side * 0.21, 0.19, 0.11, 0.09, 0, 0.15) for side in (-1, 1)),
    *((side * 0.08, -0.14, 0.05, 0.05, 0, 0.4) for side in (-1, 1)),
    (0, -0.45, 0.29, 0.04, 0.2, 0.4),
)


@dataclass(frozen=True)
class Skin:
    """Tiles number their points from back to front; 0 is empty, and the tables hold the rest."""

    tiles: np.ndarray  # uint16 [parts, TILE, TILE]
    rgba: np.ndarray  # uint8 [points, 4]
    iuv: np.ndarray  # uint8 [points, 3]


def _head(frontal: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    inside, bare, light = np.zeros((TILE, TILE), bool), *np.zeros((2, TILE, TILE))
    for across, along, width, height, skin, brightness in _FACE if frontal else _PROFILE:
        radius = np.hypot((_ACROSS - across) / width, (_ALONG - along) / height)
        patch = radius < 1
        inside |= patch
        bare[patch] = skin
        light[patch] = brightness * (1.2 - 0.35 * radius[patch] ** 2)
    return inside, bare, light


def _limb(part: Part) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    girth = 1 - abs(part.taper) / 2 - part.taper * _ALONG / 2
    beyond_joint = np.clip((abs(_ALONG) - 0.5) / 0.48, 0, None)
    radius = np.hypot(_ACROSS / girth, beyond_joint)
    shaggy = np.random.default_rng(0).uniform(0.92, 1.04, radius.shape)
    light = (1.3 - 0.6 * radius**2) * (0.72 if part.name.startswith("far") else 1)
    return radius < shaggy, np.full_like(radius, part.bare), light


@cache
def _template(frontal: bool) -> tuple[np.ndarray, ...]:
    shapes = [_head(frontal) if part.name == "head" else _limb(part) for part in PARTS]
    inside, bare, light = (np.stack(layer) for layer in zip(*shapes, strict=True))
    tiles = (np.arange(inside.size).reshape(inside.shape) * inside).astype(np.uint16)
    index = np.stack([np.where(_ACROSS < 0, *part.indices) for part in PARTS])
    u, v = (np.broadcast_to(255 * axis, index.shape) for axis in (abs(_ACROSS), (_ALONG + 1) / 2))
    iuv = np.stack([index, u, v], axis=-1) * inside[..., None]
    return tiles, bare.reshape(-1, 1), light.reshape(-1, 1), iuv.reshape(-1, 3).astype(np.uint8)


def random_skin(rng: np.random.Generator, *, frontal: bool, facing: int) -> Skin:
    """A coat from black through brown to grey, and a face from pale to dark."""
    tiles, bare, light, iuv = _template(frontal)
    warmth = rng.uniform(0, 0.3)
    coat = rng.uniform(30, 62) * np.array([1 + warmth, 1, 1 - warmth])
    face = rng.uniform(0.55, 1) * np.array([196, 156, 128])
    hairs = rng.normal(1, 0.22, (len(PARTS) * TILE // 8, TILE // 4)).astype(np.float32)
    fur = cv2.resize(hairs, (TILE, len(PARTS) * TILE)).reshape(-1, 1)
    rgba = np.full((tiles.size, 4), 255, np.uint8)
    rgba[:, :3] = np.clip(light * (bare * face + (1 - bare) * fur * coat), 0, 255)
    rgba[0] = 0
    if facing < 0:
        iuv = iuv.copy()
        iuv[:, 0] = _OTHER_SIDE[iuv[:, 0]]
    return Skin(tiles, rgba, iuv)
