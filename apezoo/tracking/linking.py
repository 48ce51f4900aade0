"""Linking boxes from frames that lie far apart into tracks, with ByteTrack."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from apezoo.tracking.box_overlap import overlaps
from apezoo.tracking.detector import Detections
from apezoo.tracking.stillness import Stillness
from apezoo.video.decoding import VideoInfo
from apezoo.video.tracks import Track, longest_gap

# A box as sure as the threshold starts a track; one that is this share as sure may continue it.
DOUBTFUL_SHARE = 0.5
# Of two boxes that overlap this much, the less sure is taken for the same animal.
SAME_ANIMAL_IOU = 0.5
# Before boxes are matched, each side grows by this share of their size, since they lie far apart.
WIDENING = 0.5
LEAST_WIDENED_IOU = 0.15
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


def link(
    info: VideoInfo,
    found: Mapping[int, Detections],
    threshold: float,
    stillness: Stillness | None = None,
) -> list[Track]:
    """Tracks from `distinct` boxes. `found` has every frame that was examined, blank or not."""
    if not any(len(each.boxes) for each in found.values()):
        return []
    frames = np.array(sorted(found), int)
    gaps = np.diff(frames)
    usual = int(np.median(gaps)) if len(gaps) else longest_gap(info.frame_rate)
    times = info.times[frames]
    chained = partial(_chains, times=times, interval=usual / info.frame_rate, threshold=threshold)
    found = stillness.with_missed(found) if stillness else found
    steps = [found[frame] for frame in frames]
    chains = chained(steps)
    if stillness and len(fixtures := _passed_by(chains, frames, stillness)):
        # Linked apart, so that a walker's track is not left on a tree or on a sitter.
        fixed = [(overlaps(s.boxes[:, None], fixtures) >= SAME_ANIMAL_IOU).any(1) for s in steps]
        chains = [
            chain
            for side in (False, True)
            for chain in chained(
                [s.only(np.flatnonzero(f == side)) for s, f in zip(steps, fixed, strict=True)]
            )
        ]
    # Each examined frame stands for the frames that are nearer to it than to any other.
    edges = np.concatenate([frames[:1], frames[:-1] + gaps // 2 + 1, frames[-1:] + 1])
    edges[0] = 0 if edges[0] < usual else edges[0]
    edges[-1] = info.frames if info.frames - edges[-1] < usual else edges[-1]
    tracks: list[Track] = []
    for chain in sorted(chains, key=lambda chain: chain[0].step):
        lifeless = bool(stillness and stillness.is_lifeless(*_sightings(chain, frames)))
        # With no movement to speak for it, a box must be halfway from the threshold to certain.
        if not lifeless or max(each.confidence for each in chain) >= (threshold + 1) / 2:
            track = _track(str(len(tracks) + 1), chain, info, frames, edges)
            tracks.append(replace(track, lifeless=lifeless))
    return tracks


def _sightings(chain: list[Sighting], examined: np.ndarray) -> tuple[list[int], np.ndarray]:
    return [examined[each.step] for each in chain], np.array([each.box for each in chain])


def _passed_by(
    chains: list[list[Sighting]], frames: np.ndarray, stillness: Stillness
) -> np.ndarray:
    """Boxes that a track took from something which had been there all along."""
    seen = (_sightings(chain, frames) for chain in chains)
    return np.vstack([np.zeros((0, 4)), *(b[stillness.bystanders(at, b)] for at, b in seen)])


def _chains(
    found: list[Detections], times: np.ndarray, interval: float, threshold: float
) -> list[list[Sighting]]:
    import supervision
    from trackers import BIoU, ByteTrackTracker

    tracker = ByteTrackTracker(
        # It counts its memory in thirtieths of a second, whatever the rate.
        lost_track_buffer=round(30 * (MEMORY_S + interval)),
        frame_rate=1 / interval,
        track_activation_threshold=threshold,
        high_conf_det_threshold=threshold,
        minimum_consecutive_frames=1,
        minimum_iou_threshold=LEAST_WIDENED_IOU,
        iou=BIoU(WIDENING),
    )
    chains: dict[object, list[Sighting]] = defaultdict(list)
    for step, (detections, time) in enumerate(zip(found, times.tolist(), strict=True)):
        sightings = [Sighting(step, *each) for each in zip(*detections, strict=True)]
        places: dict[str, Any] = {"place": np.arange(len(sightings))}
        given = supervision.Detections(detections.boxes, None, detections.confidences, data=places)
        linked: Any = tracker.update(given, timestamp=time)
        by_id = {animal.tracker_id: animal for animal in tracker.tracks}
        for place, name in zip(linked.data.get("place", ()), linked.tracker_id, strict=True):
            if name != -1:
                chains[by_id[name]].append(sightings[place])
        # An id comes only with the second sighting, but an animal seen once counts too.
        for animal in tracker.tracks:
            if animal not in chains:
                first = overlaps(animal.get_state_bbox(), detections.boxes).argmax()
                chains[animal].append(sightings[first])
    return list(chains.values())


def _track(
    name: str, chain: list[Sighting], info: VideoInfo, examined: np.ndarray, edges: np.ndarray
) -> Track:
    steps = np.array([sighting.step for sighting in chain])
    boxes = np.array([sighting.box for sighting in chain])
    missed_s = (edges[steps[1:]] - edges[steps[:-1] + 1]) / info.frame_rate
    kept, filled = [], []
    for part in np.split(np.arange(len(steps)), np.flatnonzero(missed_s > BRIDGE_S) + 1):
        seen = Track(name, examined[steps[part]], boxes[part])
        first, last = edges[steps[part[0]]], edges[steps[part[-1]] + 1] - 1
        # Boxes no further apart than the longest gap mark the whole part as in view.
        marks = [*range(first, last, longest_gap(info.frame_rate)), last]
        kept.append(np.union1d(seen.frames, marks))
        filled.append(seen.boxes_at(kept[-1]))
    votes: dict[str, float] = defaultdict(float)
    for sighting in chain:
        votes[sighting.category] += float(sighting.confidence)
    category, confidence = max(votes, key=votes.__getitem__), sum(votes.values()) / len(chain)
    return Track(name, np.concatenate(kept), np.concatenate(filled), category, confidence)
