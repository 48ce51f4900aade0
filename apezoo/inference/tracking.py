"""Linking boxes from frames that lie far apart into tracks, with Norfair."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from apezoo.data.tracks import Track, longest_gap
from apezoo.data.video import VideoInfo
from apezoo.inference.detector import Detections

# A box this sure starts a track; one that is this share as sure may continue it.
DOUBTFUL_SHARE = 0.5
# Of two boxes that overlap this much, the less sure is taken for the same animal.
SAME_ANIMAL_IOU = 0.5
# The most that a box may differ from the expected one: body lengths, plus log size.
REACH = 1.5
# An animal that is missed for up to this long counts as in view meanwhile.
BRIDGE_S = 1.5
# It keeps its track's id if it reappears within this long.
MEMORY_S = 3.0


class Sighting(NamedTuple):
    step: int
    """Which of the examined frames it is on."""
    box: np.ndarray
    confidence: float
    category: str


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union of boxes [..., 4], which broadcast."""
    inner = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(
        first[..., :2], second[..., :2]
    )
    shared = inner.clip(0).prod(-1)
    areas = sum((boxes[..., 2:] - boxes[..., :2]).prod(-1) for boxes in (first, second))
    return shared / np.maximum(areas - shared, 1e-9)


def distinct(found: Detections, size: tuple[int, int], threshold: float) -> Detections:
    """The boxes worth tracking, cut to the frame: sure enough, and one for each animal."""
    boxes = np.asarray(found.boxes, float).reshape(-1, 4).clip(0, [*size, *size])
    confidences = np.asarray(found.confidences, float)
    usable = (confidences >= DOUBTFUL_SHARE * threshold) & (boxes[:, 2:] > boxes[:, :2]).all(1)
    waiting = np.flatnonzero(usable)[np.argsort(-confidences[usable], kind="stable")]
    kept = []
    while len(waiting):
        kept.append(waiting[0])
        waiting = waiting[1:][overlaps(boxes[waiting[0]], boxes[waiting[1:]]) < SAME_ANIMAL_IOU]
    return Detections(boxes, confidences, found.classes).only(np.array(kept, int))


def link(info: VideoInfo, found: Mapping[int, Detections], threshold: float) -> list[Track]:
    """Tracks from `distinct` boxes. `found` has every frame that was examined, blank or not."""
    frames = np.array(sorted(found), int)
    if not any(len(each.boxes) for each in found.values()):
        return []
    gaps = np.diff(frames)
    interval = float(np.median(gaps)) / info.frame_rate if len(gaps) else 1.0
    chains = _chains([found[frame] for frame in frames], interval, threshold)
    # Each examined frame stands for the frames that are nearer to it than to any other.
    edges = np.concatenate([frames[:1], frames[:-1] + gaps // 2 + 1, frames[-1:] + 1])
    reach = max(round(interval * info.frame_rate), 1)
    edges[0] = 0 if edges[0] < reach else edges[0]
    edges[-1] = info.frames if info.frames - edges[-1] < reach else edges[-1]
    bridge = round(BRIDGE_S / interval)
    return [
        _track(str(number), chain, frames, edges, bridge, longest_gap(info.frame_rate))
        for number, chain in enumerate(chains, 1)
    ]


def _chains(found: list[Detections], interval: float, threshold: float) -> Iterator[list[Sighting]]:
    import norfair
    from norfair.distances import VectorizedDistance

    tracker = norfair.Tracker(
        "iou",
        REACH,
        hit_counter_max=max(round(MEMORY_S / interval), 1),
        initialization_delay=0,
        past_detections_length=0,
        # Between such distant frames an animal may turn, so the newest box counts for most.
        filter_factory=norfair.OptimizedKalmanFilterFactory(R=1.0, Q=0.1),
    )
    # Its constructor takes only names, or functions of one pair, which are slow.
    tracker.distance_function = VectorizedDistance(_distances)
    chains: dict[int | None, list[Sighting]] = defaultdict(list)
    for step, detections in enumerate(found):
        sightings = [Sighting(step, *each) for each in zip(*detections, strict=True)]
        for animal in tracker.update([norfair.Detection(_shape(s.box), data=s) for s in sightings]):
            if (sighting := animal.last_detection.data).step == step:
                chains[animal.id].append(sighting)
    for chain in chains.values():
        if max(sighting.confidence for sighting in chain) >= threshold:
            yield chain


def _shape(box: np.ndarray) -> np.ndarray:
    """Centre and log size, in which no forecast can turn a box inside out."""
    return np.array([(box[:2] + box[2:]) / 2, np.log(box[2:] - box[:2])])


def _distances(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    change = seen[:, None] - expected
    body = np.exp((seen[:, None, 2:] + expected[:, 2:]).mean(-1) / 2)
    return np.linalg.norm(change[..., :2], axis=-1) / body + np.abs(change[..., 2:]).mean(-1)


def _track(
    name: str, chain: list[Sighting], frames: np.ndarray, edges: np.ndarray, bridge: int, gap: int
) -> Track:
    steps = np.array([sighting.step for sighting in chain])
    seen = Track(name, frames[steps], np.array([sighting.box for sighting in chain]))
    kept, boxes = [], []
    for part in np.split(np.arange(len(steps)), np.flatnonzero(np.diff(steps) > bridge + 1) + 1):
        first, last = edges[steps[part[0]]], edges[steps[part[-1]] + 1] - 1
        # Boxes no further than `gap` apart mark the whole part as in view.
        kept.append(np.union1d(seen.frames[part], [*range(first, last, gap), last]))
        boxes.append(Track(name, seen.frames[part], seen.boxes[part]).boxes_at(kept[-1]))
    votes: Counter[str] = Counter()
    for sighting in chain:
        votes[sighting.category] += sighting.confidence  # type: ignore[assignment]
    return replace(
        seen,
        frames=np.concatenate(kept),
        boxes=np.concatenate(boxes),
        category=votes.most_common(1)[0][0],
        confidence=float(votes.total() / len(chain)),
    )
