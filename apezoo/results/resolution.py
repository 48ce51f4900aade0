"""The one answer for a video: the user's own coding first, then corrections, then the model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from apezoo.results.bouts import own_seconds
from apezoo.results.corrections import Mark
from apezoo.results.lanes import (
    Lane,
    Source,
    Span,
    flattened,
    milliseconds,
    model_lanes,
    share_out,
    without,
)
from apezoo.results.model_description import ModelDescription
from apezoo.results.video_result import Status, VideoResult
from apezoo.video.tracks import NOTHING


@dataclass(frozen=True)
class Coding:
    """What the user's own files say of one video."""

    lanes: Mapping[str, Sequence[Span]]
    """By subject."""
    whole: bool
    """All of the video was watched, so what is not coded did not happen."""


@dataclass(frozen=True, eq=False)
class Answer:
    """A video's result, with the user's coding and corrections laid over it."""

    video: VideoResult
    model: ModelDescription
    lanes: list[Lane]
    coding: Coding | None = None

    @property
    def complete(self) -> bool:
        """Nothing in it rests on the model alone, so it can serve in the random sample."""
        if self.coding and self.coding.whole:
            return True
        sources = {span.source for lane in self.lanes for span in lane.spans}
        return bool(sources) and "model" not in sources

    @property
    def status(self) -> Status:
        """The video's own, unless a person has found an animal in it, or rejected them all."""
        spans = [span for lane in self.lanes for span in lane.spans]
        if self.video.status in ("failed", "partial") or all(s.source == "model" for s in spans):
            return self.video.status
        if any(span.state != "excluded" for span in spans):
            return "ok"
        return "other_animals" if self.foremost else "no_animals"

    @property
    def foremost(self) -> Lane | None:
        """The study animal if it is in view and named, or else the surest other one."""
        named = [lane for lane in self.lanes if lane.species not in ("", NOTHING)]
        return max(named, key=lambda lane: (lane.study, lane.species_score or 2), default=None)

    @cached_property
    def study_species(self) -> str:
        return lane.species if (lane := self.foremost) and lane.study else ""

    def seconds(self, edge: int) -> float:
        """A span's edge, unrounded where it is a window's, so that sums gather no error."""
        return self._exact.get(edge, edge / 1000)

    def length(self, span: Span) -> float:
        return self.seconds(span.end) - self.seconds(span.start)

    @cached_property
    def _exact(self) -> dict[int, float]:
        edges = own_seconds(self.video.window_tracks, self.video.window_seconds).ravel()
        return dict(zip(milliseconds(edges).tolist(), edges.tolist(), strict=True))


def resolve(
    video: VideoResult,
    model: ModelDescription,
    marks: Sequence[Mark] = (),
    coding: Coding | None = None,
) -> Answer:
    """`marks` are this video's. With none, and no coding, it is the model's own answer."""
    if video.status == "failed":
        return Answer(video, model, [])
    lanes = model_lanes(video, model.labels)
    share_out(video, lanes, marks)
    marked = {
        lane.id: [_span(mark) for mark in lane.marks if mark["verdict"] != "withdrawn"]
        for lane in lanes
    }
    of_animals = [s for name, spans in marked.items() if name for s in spans if s.labels]
    for lane in lanes:
        # Marks of the whole frame speak for every animal, and the reverse, so none counts twice.
        covers = [*marked[lane.id], *(marked.get("", ()) if lane.id else of_animals)]
        lane.spans = sorted(without(lane.runs, covers) + marked[lane.id])
    if coding:
        _lay_coding(lanes, _suited(coding, lanes, model, round(1000 * video.duration_s)))
    if all(span.state == "excluded" for lane in lanes for span in lane.spans):
        # A person says that the clip is blank, so the model's animals in it are rejected.
        source: Source = "coding" if coding else "correction"
        for lane in lanes:
            lane.spans = lane.spans or [Span(*run[:2], (), source, "excluded") for run in lane.runs]
    return Answer(video, model, lanes, coding)


def _span(mark: Mark) -> Span:
    span = Span(mark["start"], mark["end"], tuple(mark["labels"]), "correction")
    return span._replace(state="excluded") if mark["verdict"] == "excluded" else span


def _suited(coding: Coding, lanes: list[Lane], model: ModelDescription, length: int) -> Coding:
    """Coding in the model's own terms, so that coded and predicted time can be added up."""
    coded, runs = dict(coding.lanes), {lane.id: lane.runs for lane in lanes}
    if runs.get(""):
        every = [span for each in coded.values() for span in each]
        merged = flattened([(*span[:2], *span.labels) for span in every], 0, length)
        points = [span for span in every if span.start == span.end]
        coded = {"": [span._replace(source="coding") for span in merged] + points}
    # Time between events is observed only if the ethogram allows an animal to do none of it.
    has_gaps = coding.whole and (model.none_class or model.multi_label)
    for name, spans in coded.items() if has_gaps else ():
        in_view = runs.get(name) or [Span(spans[0].start, max(span.end for span in spans))]
        whole = [Span(*run[:2], (), "coding") for run in (in_view if name else [Span(0, length)])]
        coded[name] = [*spans, *without(whole, spans)]
    return Coding(coded, coding.whole)


def _lay_coding(lanes: list[Lane], coding: Coding) -> None:
    covers = [span for spans in coding.lanes.values() for span in spans]
    known = {lane.id for lane in lanes}
    lanes += [Lane(name) for name in coding.lanes if name not in known]
    for lane in lanes:
        left = [] if coding.whole else without(lane.spans, covers)
        lane.spans = sorted([*left, *coding.lanes.get(lane.id, ())])


def marks_by_video(
    marks: Iterable[Mark], footage: Mapping[str, str]
) -> tuple[dict[str, list[Mark]], list[Mark]]:
    """Each video's marks, and those that fit none. `footage` has the key of each readable video.

    A video that was renamed or copied is still its footage; another under the old name is not.
    """
    copies = defaultdict(list)
    for name, key in footage.items():
        copies[key].append(name)
    found, aside = defaultdict(list), []
    for mark in marks:
        names = copies.get(mark["footage"] or footage.get(mark["video"], ""))
        for name in names or ():
            found[name].append(mark)
        if not names:
            aside.append(mark)
    return dict(found), aside
