"""How fast the animal travels against its surroundings, in its own lengths."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil

import cv2
import numpy as np

from apezoo import Span, Stream, Track, WindowExtractor
from apezoo.interfaces import EncoderFactory
from apezoo.plugin_api import Compute, VideoInfo, reel_of
from apezoo_plugins.zero_shot.cues import Travel

SIDE = 96
# The crop is this many body lengths wide, so that it holds some of the surroundings.
REACH = 2.0
# The animal's own flow is taken within this share of its box, and that of the ground beyond this.
CORE, CLEAR = 0.6, 1.15
LEAST_GROUND = 0.05
# Grey levels. Ground that changes by no more than this has not moved.
SENSOR_NOISE = 2
# The ground is sought this many of the crop's pixels away, in steps of this many.
FURTHEST_PAN, COARSER = 27, 3
# Flow cannot bridge a longer gap between frames; then only the boxes tell.
LONGEST_STEP_S = 0.35
# A clip that is cropped to its animal is taken to be filled by it this far.
FILLED = 0.7

_ACROSS, _DOWN = np.meshgrid(*[np.arange(SIDE, dtype=np.float32) - (SIDE - 1) / 2] * 2)


class Travelling(WindowExtractor):
    def shape(self, frames: int, size: int) -> tuple[int, ...]:
        return 1, len(Travel._fields)

    def extract(
        self, video: VideoInfo, spans: Sequence[Span], size: int, compute: Compute
    ) -> Iterator[np.ndarray]:
        frames = reel_of(video).frames
        bounds = np.searchsorted(
            video.times[frames], [(s.start_s - 1e-3, s.end_s + 1e-3) for s in spans]
        )
        seen = [
            _in_view(frames[a:b], span.track) for (a, b), span in zip(bounds, spans, strict=True)
        ]
        wanted: dict[tuple[int, int], set[Track | None]] = defaultdict(set)
        for span, own in zip(spans, seen, strict=True):
            for pair in pairwise(own):
                wanted[pair].add(span.track)
        steps = dict(_steps(video, wanted))
        for span, own in zip(spans, seen, strict=True):
            known = [
                step for pair in pairwise(own) if (step := steps[pair, span.track]) is not None
            ]
            # The median, since a cut or a passer-by spoils a step or two.
            across, down, growth = np.median(known, axis=0) if known else np.zeros(3)
            box = span.track.boxes_at(span.frames).mean(0) if span.track else np.zeros(4)
            near = (box[2:] - box[:2]).max() / min(video.width, video.height)
            yield np.array([Travel(across, -down, growth, bool(known), near)])

    def mirror(self, clip: np.ndarray) -> np.ndarray:
        return clip * np.array(
            [-1 if name == "across" else 1 for name in Travel._fields], clip.dtype
        )


def _in_view(frames: np.ndarray, track: Track | None) -> list[int]:
    within = (track.frames[0] <= frames) & (frames <= track.frames[-1]) if track else slice(None)
    return frames[within].tolist()


def _steps(
    video: VideoInfo, wanted: dict[tuple[int, int], set[Track | None]]
) -> Iterator[tuple[tuple[tuple[int, int], Track | None], np.ndarray | None]]:
    """For each pair of frames and each animal: its travel and growth, a second."""
    reel = reel_of(video)
    solver = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    solver.setFinestScale(0)
    solver.setVariationalRefinementIterations(0)
    images = reel.images(sorted({frame for pair in wanted for frame in pair}))
    greys = ((frame, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)) for frame, image in images)
    for (first, before), (second, after) in pairwise(greys):
        seconds = video.times[second] - video.times[first]
        for track in wanted.get(pair := (first, second), ()):
            if track:
                boxes = track.boxes_at(np.array(pair)) * reel.scale
            else:
                boxes = np.tile(np.outer([1 - FILLED, 1 + FILLED], reel.size).ravel() / 2, (2, 1))
            centres, sides = (
                (boxes[:, :2] + boxes[:, 2:]) / 2,
                (boxes[:, 2:] - boxes[:, :2]).mean(0),
            )
            body = max(sides.max() if track else np.sqrt(sides.prod()), 1)
            step: np.ndarray | None
            if seconds <= LONGEST_STEP_S:
                step = _step(solver, (before, after), centres, sides, body)
            else:
                step = np.array([*_shared_shift(boxes) / body, 0]) if track else None
            yield (pair, track), None if step is None else step / seconds


def _shared_shift(boxes: np.ndarray) -> np.ndarray:
    """As far as both edges have gone, since one alone moves when an arm is stretched out."""
    near, far = (boxes[1] - boxes[0]).reshape(2, 2)
    return np.where(near * far > 0, np.sign(near) * np.minimum(abs(near), abs(far)), 0)


def _step(
    solver: cv2.DISOpticalFlow,
    greys: Sequence[np.ndarray],
    centres: np.ndarray,
    sides: np.ndarray,
    body: float,
) -> np.ndarray:
    """In body lengths. Flow reaches only a short way, so animal and ground each get a
    second crop that has moved about as they have."""
    pixel = REACH * body / SIDE
    x, y = _ACROSS * pixel, _DOWN * pixel
    core = np.hypot(x / sides[0], y / sides[1]) <= max(CORE / 2, pixel / sides.min())
    height, width = greys[0].shape
    in_frame = (abs(x + centres[0, 0] - width / 2) < width / 2) & (
        abs(y + centres[0, 1] - height / 2) < height / 2
    )
    ground = in_frame & (np.maximum(abs(x) / sides[0], abs(y) / sides[1]) > CLEAR / 2)
    before = _crop(greys[0], centres[0], pixel)

    def flow_within(region: np.ndarray, moved: np.ndarray) -> np.ndarray:
        flow = solver.calc(before, _crop(greys[1], centres[0] + moved, pixel), None)
        return (flow[region] * pixel + moved) / body

    own = flow_within(core, centres[1] - centres[0])
    shift, places = np.median(own, 0), np.column_stack([x[core], y[core]]) / body
    growth = ((own - shift) * places).sum() / max((places**2).sum(), 1e-9)
    # With no ground in sight, the camera is taken to be still.
    if ground.mean() > LEAST_GROUND:
        around = _crop(greys[1], centres[0], pixel, SIDE + 2 * FURTHEST_PAN)
        after = around[FURTHEST_PAN:-FURTHEST_PAN, FURTHEST_PAN:-FURTHEST_PAN]
        if np.quantile(cv2.absdiff(before, after)[ground], 0.75) > SENSOR_NOISE:
            shift = shift - np.median(flow_within(ground, pixel * _pan(before, ground, around)), 0)
    return np.array([*shift, growth])


def _pan(before: np.ndarray, ground: np.ndarray, around: np.ndarray) -> np.ndarray:
    """About how far the ground has moved, in the crop's pixels; 0 if that fits nearly as well."""
    patch, mask, scene = (
        cv2.resize(
            each.astype(np.float32),
            None,
            fx=1 / COARSER,
            fy=1 / COARSER,
            interpolation=cv2.INTER_AREA,
        )
        for each in (before, ground, around)
    )
    misfit = cv2.matchTemplate(scene, patch, cv2.TM_SQDIFF, mask=(mask == 1).astype(np.float32))
    least, _, best, _ = cv2.minMaxLoc(misfit)
    middle = FURTHEST_PAN // COARSER
    return (np.array(best) - middle) * COARSER * (least < 0.8 * misfit[middle, middle])


def _crop(grey: np.ndarray, centre: np.ndarray, pixel: float, side: int = SIDE) -> np.ndarray:
    # An exact scale and centre, since a rounded one would pass for motion.
    corner = centre - 0.5 - pixel * (side - 1) / 2
    matrix = np.column_stack([pixel * np.eye(2), corner])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    finer = min(ceil(pixel), 4)
    matrix[:, :2] /= finer
    fine = cv2.warpAffine(
        grey, matrix, (finer * side,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA)


class TravelStream(Stream):
    """The animal's speed across and up, in body lengths a second, and how near it is.

    Speed is measured against the animal's surroundings, so the camera may move, and the clip may
    be cropped to the animal.
    """

    def __init__(self, encoder: EncoderFactory) -> None:
        self.channels = len(Travel._fields)
        super().__init__(encoder)

    def extractor(self) -> WindowExtractor:
        return Travelling()
