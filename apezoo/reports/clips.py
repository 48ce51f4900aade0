"""What the page is told of each video. Times are whole milliseconds, and scores thousandths."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from apezoo.reports.wording import evidence_for
from apezoo.results.bouts import own_seconds
from apezoo.results.corrections import content_key
from apezoo.results.model_description import ModelDescription
from apezoo.results.video_result import VideoResult
from apezoo.video.tracks import Track

Clip = dict[str, Any]

LIKELIEST = 3
# An animal has one box for each such span, and keeps it while it would grow by less than this.
BOX_SECONDS = 2.0
BOX_GROWTH = 1.3


def footage_key(video: VideoResult) -> str:
    """Ties a correction to what was filmed, since a new card brings the same file names."""
    return content_key(video.origin.content or (video.name, video.frames))


def describe_clip(video: VideoResult, model: ModelDescription) -> Clip:
    clip: Clip = {
        "name": video.name,
        "camera": video.camera,
        "status": video.status,
        "footage": footage_key(video),
        "length": round(1000 * video.duration_s),
        "size": [video.width, video.height],
        "lanes": [],
    }
    if video.message:
        clip["message"] = video.message
    if not len(places := video.window_tracks):
        return clip
    scores = np.nan_to_num(video.scores)
    own = own_seconds(places, video.window_seconds)
    weights = own[:, 1] - own[:, 0] + 1e-9
    shown, lanes = np.unique(places, return_inverse=True)
    clip["lanes"] = [{"id": "", "runs": []} for _ in shown]
    for lane, run in _runs(video, lanes, shown, own, scores * weights[:, None], weights):
        clip["lanes"][lane]["runs"].append(run)
    times = video.times
    for lane, place in zip(clip["lanes"], shown, strict=True):
        if place >= 0:
            track = video.tracks[place]
            lane |= {"id": track.id, "evidence": evidence_for(track), "path": _path(track, times)}
    best = scores.argmax(0)
    peaks = _thousandths(scores.max(0)), lanes[best].tolist(), _thousandths(own[best].mean(1))
    clip["peaks"] = list(zip(*peaks, strict=True))
    clip["doubt"] = _thousandths(np.average(doubts(scores, model.cutoffs), weights=weights))
    return clip


def doubts(scores: np.ndarray, cutoffs: Sequence[float] | None) -> np.ndarray:
    """For each window: 1 where its label hangs in the balance, and 0 where it is certain."""
    if cutoffs is None:
        ranked = np.sort(np.pad(scores, ((0, 0), (1, 0))), axis=1)
        return 1 - (ranked[:, -1] - ranked[:, -2])
    limits = np.clip(cutoffs, 1e-6, 1 - 1e-6)
    return np.minimum(scores / limits, (1 - scores) / (1 - limits)).max(1)


def add_rarity(clips: Sequence[Clip], classes: int) -> None:
    """A clip is as rare as its most surprising bout: the score, times log(1 / share of time)."""
    spent, watched = [0] * classes, 0
    for clip in clips:
        for start, end, labels, _ in _all_runs(clip):
            watched += end - start
            for label in labels:
                spent[label] += end - start
    surprise = np.log(max(watched, 1) / np.maximum(spent, 1)).tolist()
    for clip in clips:
        found = [
            (round(score * surprise[label]), label)
            for _, _, labels, likeliest in _all_runs(clip)
            for label, score in likeliest
            if label in labels
        ]
        if found:
            clip["rarity"], clip["rarest"] = max(found)


def _all_runs(clip: Clip) -> Iterator[tuple]:
    return (run for lane in clip["lanes"] for run in lane["runs"])


def _runs(
    video: VideoResult,
    lanes: np.ndarray,
    shown: np.ndarray,
    own: np.ndarray,
    weighted: np.ndarray,
    weights: np.ndarray,
) -> Iterator[tuple[int, tuple]]:
    """Each lane's stretches of unchanging behaviours: start, end, classes, likeliest classes."""
    doing: list[tuple[int, ...]] = [()] * len(own)
    middles, bouts = own.mean(1), video.bouts
    firsts = np.searchsorted(lanes, np.arange(len(shown) + 1))
    for lane, seconds, label in zip(
        np.searchsorted(shown, bouts.tracks), bouts.seconds, bouts.classes.tolist(), strict=True
    ):
        first = firsts[lane]
        for window in range(*first + middles[first : firsts[lane + 1]].searchsorted(seconds)):
            doing[window] = tuple(sorted((*doing[window], label)))
    stretches = np.cumsum(np.append(0, own[1:, 0] != own[:-1, 1])).tolist()
    edges, end = _thousandths(own), 0
    for (lane, _, labels), windows in groupby(zip(lanes.tolist(), stretches, doing, strict=True)):
        begin, end = end, end + len(list(windows))
        mean = _thousandths(weighted[begin:end].sum(0) / weights[begin:end].sum())
        order = sorted(range(len(mean)), key=mean.__getitem__, reverse=True)
        likeliest = [(n, mean[n]) for n in dict.fromkeys((*order[:LIKELIEST], *labels))]
        yield lane, (edges[begin][0], edges[end - 1][1], labels, likeliest)


def _path(track: Track, times: np.ndarray) -> list[list[int]]:
    """Pieces of start, left, top, right, bottom: a box that holds the animal until the next."""
    seconds = times[track.frames]
    _, firsts = np.unique((seconds - seconds[0]) // BOX_SECONDS, return_index=True)
    near = np.floor(np.minimum.reduceat(track.boxes[:, :2], firsts))
    far = np.maximum(np.ceil(np.maximum.reduceat(track.boxes[:, 2:], firsts)), near + 1)
    pieces: list[list[int]] = []
    allowed = 0.0
    for start, box in zip(
        _thousandths(seconds[firsts]), np.hstack([near, far]).astype(int).tolist(), strict=True
    ):
        if pieces:
            both = [*map(min, pieces[-1][1:3], box[:2]), *map(max, pieces[-1][3:], box[2:])]
            if _area(both) <= min(allowed, BOX_GROWTH * _area(box)):
                pieces[-1][1:] = both
                continue
        pieces.append([start, *box])
        allowed = BOX_GROWTH * _area(box)
    return pieces


def _area(box: Sequence[int]) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def _thousandths(values: np.ndarray) -> Any:
    return np.rint(1000 * values).astype(int).tolist()
