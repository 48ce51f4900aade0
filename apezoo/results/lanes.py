"""A lane is one animal's timeline: the model's runs underneath, and a person's marks on top.

A mark names footage, times and a box, never a run, so it outlives the results it was made on.
Times are whole milliseconds.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np

from apezoo.results.bouts import own_seconds
from apezoo.results.corrections import LABELLING, Mark
from apezoo.results.video_result import VideoResult
from apezoo.video.tracks import NOTHING, Naming, Track

Source = Literal["coding", "correction", "model"]

LEAST_OVERLAP = 0.6
LEAST_INSIDE = 0.8


class Span(NamedTuple):
    start: int
    end: int
    labels: tuple[str, ...] = ()
    source: Source = "model"
    state: Literal["observed", "unsure", "excluded"] = "observed"


@dataclass
class Lane:
    """One animal's timeline in a video, or the whole frame's."""

    id: str
    """Blank for the whole frame."""
    place: int | None = None
    """In the video's tracks, or -1 for its whole frame; None if only a person saw this animal."""
    runs: list[Span] = field(default_factory=list)
    """The model's own answer."""
    naming: Naming | None = None
    """What the model took it for."""
    marks: list[Mark] = field(default_factory=list)
    """In order, each cut to what later ones left of it. Withdrawn ones keep a split's edges."""
    spans: list[Span] = field(default_factory=list)
    """The answer: coding, then corrections, then the model."""

    @property
    def tracked(self) -> bool:
        return self.place is not None and self.place >= 0

    @property
    def study(self) -> bool:
        """Whether it is the study animal. To give it a behaviour is to say that it is."""
        if self.spans:
            return any(span.state != "excluded" for span in self.spans)
        return self.naming is None or self.naming.study

    @property
    def named(self) -> str:
        """The species that a reviewer last gave it, if any."""
        latest = sorted(self.marks, key=itemgetter("at"), reverse=True)
        return next((mark["species"] for mark in latest if mark.get("species")), "")

    @property
    def species(self) -> str:
        """Blank if unknown. A track that was rejected, and not named, is NOTHING."""
        if self.named:
            return self.named
        if self.naming and self.naming.study == self.study:
            return self.naming.name
        return "" if self.study else NOTHING

    @property
    def species_score(self) -> float | None:
        """The model's, while its name stands."""
        stands = self.naming and not self.named and self.naming.name == self.species
        return self.naming.score if self.naming and stands else None


def painted(marks: Iterable[Mark]) -> list[Mark]:
    """What stands of one animal's marks. Of two from one moment, the later in the table wins."""
    kept: list[Mark] = []
    for top in sorted(marks, key=itemgetter("at")):
        first = bisect_right(kept, top["start"], key=itemgetter("end"))
        after = bisect_left(kept, top["end"], key=itemgetter("start"))
        pieces = [top]
        if first < after and kept[first]["start"] < top["start"]:
            pieces.insert(0, {**kept[first], "end": top["start"]})
        if first < after and kept[after - 1]["end"] > top["end"]:
            pieces.append({**kept[after - 1], "start": top["end"]})
        kept[first:after] = pieces
    return kept


def standing_labels(marks: Iterable[Mark]) -> list[Mark]:
    """The labels that stand among these corrections, once later decisions have had their say."""
    groups = defaultdict(list)
    for mark in marks:
        groups[mark["video"], mark["footage"], mark["track"]].append(mark)
    return [m for group in groups.values() for m in painted(group) if m["verdict"] in LABELLING]


def without(spans: Iterable[Span], covers: Iterable[Span]) -> list[Span]:
    """What is left of `spans` outside the time of `covers`."""
    edges: list[int] = []
    for start, end, *_ in sorted(covers):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        elif start < end:
            edges += start, end
    left = []
    for span in spans:
        # An even place among the edges lies outside every cover.
        first, after = bisect_right(edges, span.start), bisect_left(edges, span.end)
        for place, (start, end) in enumerate(
            pairwise([span.start, *edges[first:after], span.end]), first
        ):
            if not place % 2:
                left.append(span._replace(start=start, end=end))
    return left


def model_lanes(video: VideoResult, labels: Sequence[str]) -> list[Lane]:
    """A lane for each track, the study animal or not, or one for the whole frame."""
    lanes = {
        place: Lane(name, place, naming=video.track_species.get(name))
        for place, (name, _, _) in enumerate(video.track_names)
    }
    if not len(places := video.window_tracks):
        return list(lanes.values())
    own = milliseconds(own_seconds(places, video.window_seconds))
    unsure, bouts = video.unsure, video.bouts
    doing = defaultdict(list)
    for place, (start, end), label in zip(
        bouts.tracks.tolist(), milliseconds(bouts.seconds).tolist(), bouts.classes, strict=True
    ):
        doing[place].append((start, end, labels[label]))
    # A stretch is unbroken time of one animal that is all sure, or all unsure.
    breaks = (places[1:] != places[:-1]) | (own[1:, 0] != own[:-1, 1]) | (unsure[1:] != unsure[:-1])
    for first, after in pairwise([0, *(np.flatnonzero(breaks) + 1).tolist(), len(places)]):
        place, start, end = int(places[first]), int(own[first, 0]), int(own[after - 1, 1])
        runs = lanes.setdefault(place, Lane("", place)).runs
        if unsure[first]:
            runs.append(Span(start, end, state="unsure"))
        else:
            runs += flattened([(start, end), *doing[place]], start, end)
    return list(lanes.values())


def flattened(bouts: Iterable[tuple], start: int, end: int) -> list[Span]:
    """Bouts of start, end and behaviours, which may overlap, as spans from `start` to `end`."""
    opening, closing = defaultdict(list), defaultdict(list)
    for bout in bouts:
        if (first := max(bout[0], start)) < (last := min(bout[1], end)):
            opening[first].append(bout)
            closing[last].append(bout)
    spans: list[Span] = []
    going: list[tuple] = []
    for first, last in pairwise(sorted({*opening, *closing})):
        going = [bout for bout in going if bout not in closing[first]] + opening[first]
        if going:
            spans.append(Span(first, last, tuple(sorted({n for b in going for n in b[2:]}))))
    return spans


def milliseconds(seconds: np.ndarray) -> np.ndarray:
    return np.rint(1000 * seconds.astype(float)).astype(int)


def share_out(video: VideoResult, lanes: list[Lane], marks: Sequence[Mark]) -> None:
    """Give each mark to its animal's lane, adding lanes for animals that the model lacks."""
    by_id = {lane.id: lane for lane in lanes}
    given = defaultdict(list)
    if any(mark["box"] for mark in marks):
        tracks, times = {t.id: t for t in video.tracks}, milliseconds(video.times).tolist()
    for mark in marks:
        name = mark["track"]
        if box := mark["box"]:
            frames = bisect_left(times, mark["start"]) - 1, bisect_left(times, mark["end"]) + 1
            name = _owner(tracks, name, box, frames)
        given[name].append(mark)
    for name, own in given.items():
        if name not in by_id:
            lanes.append(by_id.setdefault(name, Lane(name)))
        by_id[name].marks = painted(own)


def _owner(tracks: dict[str, Track], name: str, box: list[float], frames: tuple[int, int]) -> str:
    """Another run may number its animals differently, so the box says whose mark it is."""
    if name in tracks:
        # A box made from this very track may span more time than is left of the mark, or less.
        marked, own, shared = _areas(box, tracks[name], frames)
        if own and shared >= LEAST_INSIDE * min(marked, own):
            return name
    fits = {}
    for other, track in tracks.items():
        marked, own, shared = _areas(box, track, frames)
        fits[other] = shared / max(marked + own - shared, 1e-9)
    if max(fits.values(), default=0) >= LEAST_OVERLAP:
        return max(fits, key=fits.__getitem__)
    return f"earlier {name.removeprefix('earlier ')}"


def _areas(box: list[float], track: Track, frames: tuple[int, int]) -> tuple[float, ...]:
    """Of the box, of the track's extent over these frames, and of what they share."""
    boxes = track.boxes[slice(*track.frames.searchsorted(frames))]
    extent = [*boxes.min(0)[:2].tolist(), *boxes.max(0)[2:].tolist()] if len(boxes) else [0] * 4
    both = [*map(max, box[:2], extent[:2]), *map(min, box[2:], extent[2:])]
    return tuple(max(b[2] - b[0], 0) * max(b[3] - b[1], 0) for b in (box, extent, both))
