"""What the page is told of each video. Times are whole milliseconds, and scores thousandths."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from apezoo.reports.wording import evidence_for
from apezoo.results.bouts import own_seconds
from apezoo.results.corrections import Mark
from apezoo.results.lanes import Lane, Span, without
from apezoo.results.resolution import Answer
from apezoo.results.video_result import VideoResult
from apezoo.video.tracks import Track

Clip = dict[str, Any]

LIKELIEST = 3
# A drawn box strays from the track's own by at most this part of its width or height.
PATH_TOLERANCE = 0.05
PATH_STEP_S = 0.1
_NO_BOXES = np.zeros(0)
_SHOWN = ("start", "end", "labels", "verdict", "at", "species", "earlier")


def describe_clip(answer: Answer, camera: str) -> Clip:
    """All but the boxes, which `describe_paths` gives."""
    video = answer.video
    windows = _Windows(answer)
    clip = {
        "name": video.name,
        "camera": camera,
        "status": video.status,
        "footage": video.footage,
        "length": round(1000 * video.duration_s),
        "size": [video.width, video.height],
        "lanes": [_lane(answer, lane, windows) for lane in answer.lanes],
    }
    return clip | _given(message=video.message, coded=bool(answer.coding and answer.coding.whole))


def describe_paths(answer: Answer) -> dict[str, list]:
    """By lane: rows of time, left, top, right and bottom, between which the box moves evenly."""
    video, paths = answer.video, dict[str, list]()
    for lane in answer.lanes:
        if lane.place is None:
            paths[lane.id] = [
                [time, *mark["box"]]
                for mark in lane.marks
                if mark["box"]
                for time in (mark["start"], mark["end"] - 1)
            ]
        elif lane.place >= 0:
            paths[lane.id] = _path(video.tracks[lane.place], video.times)
    return {name: path for name, path in paths.items() if path}


def doubts(scores: np.ndarray, cutoffs: Sequence[float] | None) -> np.ndarray:
    """For each window: 1 where its label hangs in the balance, and 0 where it is certain."""
    if cutoffs is None:
        ranked = np.sort(np.column_stack([np.zeros(len(scores)), scores]), axis=1)
        return 1 - (ranked[:, -1] - ranked[:, -2])
    limits = np.clip(cutoffs, 1e-6, 1 - 1e-6)
    return np.minimum(scores / limits, (1 - scores) / (1 - limits)).max(1)


class _Windows:
    """A video's scores, summed up for a lane or for one of its runs."""

    def __init__(self, answer: Answer) -> None:
        video, self.labels = answer.video, answer.model.labels
        self.places = video.window_tracks
        if len(self.places):
            own = 1000 * own_seconds(self.places, video.window_seconds)
            self.scores = 1000 * np.nan_to_num(video.scores)
            self.middles, self.weights = own.mean(1), own[:, 1] - own[:, 0] + 1e-6
            self.doubts = 1000 * doubts(self.scores / 1000, answer.model.cutoffs)

    def of_lane(self, place: int) -> dict[str, list]:
        """`peaks` has each class's highest score, and its time."""
        own = slice(*self.places.searchsorted([place, place + 1]))
        scores = self.scores[own]
        peaks = np.column_stack([scores.max(0), self.middles[own][scores.argmax(0)]])
        return {"peaks": _whole(peaks)}

    def of_run(self, place: int, run: Span) -> list:
        """Start, end, classes, state, the likeliest classes with their scores, and doubt."""
        first, after = self.places.searchsorted([place, place + 1])
        begin, end = first + self.middles[first:after].searchsorted([run.start, run.end])
        own = slice(min(begin, after - 1), max(end, begin + 1))
        weights = self.weights[own] / self.weights[own].sum()
        mean, classes = (
            _whole(weights @ self.scores[own]),
            sorted(map(self.labels.index, run.labels)),
        )
        order = sorted(range(len(mean)), key=mean.__getitem__, reverse=True)
        likeliest = [(n, mean[n]) for n in dict.fromkeys((*order[:LIKELIEST], *classes))]
        doubt = 1000 if run.state == "unsure" else round(float(weights @ self.doubts[own]))
        return [run.start, run.end, classes, run.state, likeliest, doubt]


def _lane(answer: Answer, lane: Lane, windows: _Windows) -> dict[str, Any]:
    video, place = answer.video, lane.place
    shown: dict[str, Any] = {"id": lane.id, "runs": []}
    if place is not None and lane.runs:
        shown["runs"] = [windows.of_run(place, run) for run in lane.runs]
        shown |= windows.of_lane(place)
    elif place is not None:
        shown["runs"] = [[*seen, [], "unwatched"] for seen in _in_view(video, place)]
    if tracked := place is not None and place >= 0:
        # Without its boxes, which are slow to read.
        name, category, confidence = video.track_names[place or 0]
        shown["evidence"] = evidence_for(Track(name, _NO_BOXES, _NO_BOXES, category, confidence))
    if naming := lane.naming:
        shown["naming"] = naming._replace(score=round(1000 * naming.score))._asdict()
    return shown | _given(
        tracked=tracked,
        marks=[_mark(mark) for mark in lane.marks],
        coded=[span[:3] for span in lane.spans if span.source == "coding"],
        overruled=_overruled(lane),
    )


def _overruled(lane: Lane) -> list[tuple[int, int]]:
    """Time for which the user's own coding, or a decision on another lane, speaks instead."""
    marked = [Span(m["start"], m["end"]) for m in lane.marks if m["verdict"] != "withdrawn"]
    guessed, corrected = (
        [s for s in lane.spans if s.source == by] for by in ("model", "correction")
    )
    lost = without(lane.runs, marked + guessed) + without(marked, corrected)
    return [span[:2] for span in lost]


def _mark(mark: Mark) -> dict[str, object]:
    return {key: value for key, value in mark.items() if key in _SHOWN}


def _given(**facts: object) -> dict[str, object]:
    return {key: value for key, value in facts.items() if value}


def _in_view(video: VideoResult, place: int) -> list[list[int]]:
    edges = np.append(video.times, video.duration_s)
    return _whole(1000 * edges[np.add(video.tracks[place].stretches(), [0, 1])])


def _path(track: Track, times: np.ndarray) -> list[list[int]]:
    """Douglas and Peucker's rule: keep the box that is furthest off, until none is far off."""
    seconds = times[track.frames]
    _, steps = np.unique((seconds + 1e-6) // PATH_STEP_S, return_index=True)
    steps = np.union1d(steps, [len(seconds) - 1])
    seconds, boxes = seconds[steps], track.boxes[steps]
    allowed = PATH_TOLERANCE * np.tile(np.maximum(boxes[:, 2:] - boxes[:, :2], 1), 2)
    kept, waiting = {0, len(boxes) - 1}, [(0, len(boxes) - 1)]
    while waiting:
        first, last = waiting.pop()
        if last - first > 1:
            between = slice(first + 1, last)
            along = (seconds[between, None] - seconds[first]) / (seconds[last] - seconds[first])
            drawn = boxes[first] + along * (boxes[last] - boxes[first])
            off = (np.abs(drawn - boxes[between]) / allowed[between]).max(1)
            if off.max() > 1:
                kept.add(worst := first + 1 + int(off.argmax()))
                waiting += (first, worst), (worst, last)
    near = np.floor(boxes[:, :2])
    far = np.maximum(np.ceil(boxes[:, 2:]), near + 1)
    return _whole(np.column_stack([1000 * seconds, near, far])[sorted(kept)])


def _whole(values: np.ndarray) -> Any:
    return np.rint(values).astype(int).tolist()
