"""The one answer for a video: the user's own coding first, then corrections, then the model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from apezoo.results.corrections import Mark
from apezoo.results.lanes import Lane, Span, model_lanes, share_out, without
from apezoo.results.model_description import ModelDescription
from apezoo.results.video_result import VideoResult


@dataclass(frozen=True)
class Coding:
    """What the user's own files say of one video."""

    lanes: Mapping[str, Sequence[Span]]
    """By subject."""
    whole: bool
    """All of the video was watched, so what is not coded did not happen."""


@dataclass(frozen=True, eq=False)
class Answer:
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


def resolve(
    video: VideoResult,
    model: ModelDescription,
    marks: Sequence[Mark] = (),
    coding: Coding | None = None,
) -> Answer:
    """`marks` are this video's. With none, and no coding, it is the model's own answer."""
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
        _lay_coding(lanes, coding)
    return Answer(video, model, lanes, coding)


def _span(mark: Mark) -> Span:
    span = Span(mark["start"], mark["end"], tuple(mark["labels"]), "correction")
    return span._replace(state="excluded") if mark["verdict"] == "excluded" else span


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
