"""A few tiny frames of a video, by which its view and its footage are known again."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile

import cv2
import numpy as np

from apezoo.storage import atomic_path, cache_dir, digest, fingerprint
from apezoo.video.decoding import Decoder, probe

# Raise it when what is kept changes.
VERSION = 1
SIZE = (96, 64)
SMALL = (24, 16)
# Frames come from the start, since decoding cannot skip ahead, but after the lamp has come on.
WITHIN_S = 3.0
MOMENTS = (0.15, 0.55, 0.95)
# Cameras of one make print the same banner in this many rows, at the top or bottom.
BANNER = 6
# Grey levels. Fainter detail than this is the encoder's, not the scene's.
FAINTEST = 0.5
# A camera that was touched between visits points this many pixels to one side.
NUDGE = 6
# A picture shows a place if at least this share of it has detail.
LEAST_DETAIL = 0.25


@dataclass(frozen=True, eq=False)
class Glimpse:
    scene: np.ndarray
    """uint8 grey, less whatever moved."""
    moments: np.ndarray
    """uint8 [3, H, W, 3], smaller still."""
    steadiness: float
    """The `likeness` of its first and last frame; NaN if they have too little detail."""


def glimpse(video: Path) -> Glimpse:
    path = cache_dir("glimpses", (key := digest(VERSION, fingerprint(video)))[:2], f"{key}.npz")
    try:
        with np.load(path) as saved:
            return Glimpse(saved["scene"], saved["moments"], float(saved["steadiness"]))
    except (OSError, ValueError, EOFError, BadZipFile):
        taken = _take(video)
    np.savez(content := BytesIO(), **vars(taken))
    with atomic_path(path, durable=False) as scratch:
        scratch.write_bytes(content.getvalue())
    return taken


def _take(video: Path) -> Glimpse:
    info = probe(video)
    wanted = info.frames_at(np.array(MOMENTS) * min(info.times[-1], WITHIN_S)).tolist()
    decoded = dict(Decoder(info, SIZE).images(sorted(set(wanted))))
    images = [decoded[frame] for frame in wanted]
    greys = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in images]
    first, last = detail(greys[0]), detail(greys[-1])
    return Glimpse(
        np.median(greys, axis=0).astype(np.uint8),
        np.stack([cv2.resize(image, SMALL, interpolation=cv2.INTER_AREA) for image in images]),
        likeness(first, last) if shows_a_place(first) else np.nan,
    )


def detail(grey: np.ndarray, grain: float = 0.7) -> np.ndarray:
    """Edges at one contrast everywhere, so that neither the light nor one animal decides."""
    image = grey[BANNER:-BANNER].astype(np.float32)
    edges = cv2.GaussianBlur(image, (0, 0), grain) - cv2.GaussianBlur(image, (0, 0), 2.5 * grain)
    return edges / np.sqrt(cv2.GaussianBlur(edges**2, (0, 0), 4 * grain) + FAINTEST**2)


def shows_a_place(edges: np.ndarray) -> bool:
    return float(np.mean(edges**2)) >= LEAST_DETAIL


def likeness(first: np.ndarray, second: np.ndarray) -> float:
    """The correlation of two pictures' `detail`, at the best small shift."""
    middle = second[NUDGE:-NUDGE, NUDGE:-NUDGE]
    return float(cv2.matchTemplate(first, middle, cv2.TM_CCOEFF_NORMED).max())
