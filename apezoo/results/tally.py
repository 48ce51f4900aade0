"""From answers to bouts, and to the time that each behaviour takes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from apezoo.results.lanes import Lane, Span
from apezoo.results.resolution import Answer


class Bout(NamedTuple):
    """One animal's unbroken stretch of a behaviour, or a point event, which ends as it starts."""

    track: str
    """Blank for the whole frame."""
    start: float
    end: float
    behaviour: str
    score: float | None
    """The model's, unless a person has decided all of the bout."""
    species: str
    source: str
    """`coding`, `correction` or `model`, or `mixed` where its parts differ."""

    @property
    def reviewed(self) -> bool:
        return self.score is None


def one_source(sources: Iterable[str]) -> str:
    distinct = set(sources)
    return "mixed" if len(distinct) > 1 else next(iter(distinct), "model")


def bouts_of(answer: Answer) -> list[Bout]:
    """A video's bouts, by track and time."""
    labels, stored = answer.model.labels, answer.video.bouts
    scored = defaultdict(list)
    for place, seconds, label, score in zip(*(array.tolist() for array in stored), strict=True):
        scored[place, labels[label]].append((*seconds, score))
    found = []
    for lane in answer.lanes:
        species = lane.species or answer.study_species
        for label, spans in _stretches(answer, lane):
            start, end = answer.seconds(spans[0].start), answer.seconds(spans[-1].end)
            score = None
            if guessed := next((span for span in spans if span.source == "model"), None):
                middle = (guessed.start + guessed.end) / 2000
                score = next((s for _, e, s in scored[lane.place, label] if e >= middle), 0.0)
            if answer.model.kinds.get(label) == "point":
                # The model marks the windows around an event.
                start = end = (start + end) / 2
            source = one_source(span.source for span in spans)
            found.append(Bout(lane.id, start, end, label, score, species, source))
    return found


def _stretches(answer: Answer, lane: Lane) -> Iterator[tuple[str, list[Span]]]:
    stretches: list[tuple[str, list[Span]]] = []
    latest: dict[str, list[Span]] = {}
    for span in lane.spans:
        for label in span.labels:
            if span.start == span.end:
                stretches.append((label, [span]))
            elif label in latest and latest[label][-1].end == span.start:
                latest[label].append(span)
            else:
                latest[label] = [span]
                stretches.append((label, latest[label]))
    place = answer.model.places
    stretches.sort(key=lambda s: (s[1][0].start, s[1][-1].end, place.get(s[0], len(place))))
    return (each for each in stretches if answer.model.kinds.get(each[0]) != "none")


@dataclass
class Tally:
    """Time spent on each behaviour, out of the time for which animals were watched."""

    bouts: Counter[str] = field(default_factory=Counter)
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    observed: float = 0.0
    unsure: float = 0.0
    reviewed: float = 0.0
    """Of the observed time."""
    footage: float = 0.0
    videos: int = 0
    failed: int = 0
    sources: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, answer: Answer, bouts: Iterable[Bout]) -> "Tally":
        tally = cls(footage=answer.video.duration_s, videos=1, failed=answer.status == "failed")
        for bout in bouts:
            tally.bouts[bout.behaviour] += 1
            tally.seconds[bout.behaviour] += bout.end - bout.start
        idle = answer.model.none_class
        for span in (span for lane in answer.lanes for span in lane.spans):
            length = answer.length(span)
            tally.sources.add(span.source)
            if span.state == "unsure":
                tally.unsure += length
            elif span.state == "observed":
                tally.observed += length
                tally.reviewed += length * (span.source != "model")
                if idle and all(answer.model.kinds.get(n, "state") != "state" for n in span.labels):
                    tally.seconds[idle] += length
        return tally

    def add(self, other: "Tally") -> None:
        self.bouts += other.bouts
        self.sources |= other.sources
        for label, seconds in other.seconds.items():
            self.seconds[label] += seconds
        for name in ("observed", "unsure", "reviewed", "footage", "videos", "failed"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
