"""Labelled footage, whatever file it was read from."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from apezoo.ethogram import NONE_OF_THESE, Behaviour, Ethogram
from apezoo.video.tracks import Track

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")


@dataclass
class Video:
    """A labelled video, with its camera, split and boxes."""

    name: str
    """As the labels call it, with forward slashes; unique within the data."""
    path: Path | None
    """None when no file was found."""
    group: str | None = None
    """A camera, site or individual. A group is never on both sides of a split."""
    split: Split | None = None
    tracks: dict[str, Track] = field(default_factory=dict)
    view: str | None = None
    """Shared by videos whose pictures show one place; None if they show too little to tell."""
    scene: str | None = None
    """Shared by videos that a camera's name, a view or a copy ties together."""
    aliases: frozenset[str] = frozenset()
    """What other columns call its camera or place; another file may know it by that alone."""


@dataclass(frozen=True, slots=True)
class Item:
    """One labelled thing: a whole clip, a bout, a point event, or a tracked animal's run."""

    video: str
    behaviours: tuple[str, ...]
    """Several, or none, only in multi-label data."""
    seconds: tuple[float, float] | None = None
    """Start and end within the video; equal for a point, which labels the window around it."""
    track: str | None = None
    frames: tuple[int, int] | None = None
    """With `track`: the run's first and last frame, from 0."""
    subject: str = ""
    """Who does it, where the labels say; only `events` keep it."""


@dataclass(frozen=True)
class Problem:
    """Something about the labels that the user should know."""

    message: str
    fatal: bool = False
    """Training and evaluation refuse the data until it is mended."""


@dataclass
class Annotations:
    videos: dict[str, Video]
    items: list[Item]
    """What is trained on. Items of one animal, or of one unboxed video, do not overlap."""
    multi_label: bool = False
    ethogram: Ethogram | None = None
    """Descriptions that came with the labels."""
    problems: list[Problem] = field(default_factory=list)
    coded: Counter[str] | None = None
    """Events per behaviour as the file has them, where cutting overlaps made `items` differ."""
    source: str = ""
    """A public data set's name ("panaf500", "panaf20k") or "generated"; never a path."""
    split_remarks: list[str] | None = None
    """What `assign_splits` said; None until it has run."""
    splits_given: frozenset[Split | None] = frozenset()
    """Those that `assign_splits` found in the labels or folders, rather than made."""
    events: list[Item] = field(default_factory=list)
    """The labels as they were coded: not cut where they overlap, and with no gaps filled."""
    watched: dict[str, Video] = field(default_factory=dict)
    """Videos that were coded from start to end, though perhaps nothing happened in them."""
    observed: list[Item] = field(default_factory=list)
    """From a reader: stretches in which time with no label is time with no behaviour."""
    unsure: list[Item] = field(default_factory=list)
    """From a reader: stretches in which something went on that it gives no label for."""
    columns: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """For each table, the headings that were taken for each role, and those that were `unread`."""

    @property
    def labels(self) -> list[str]:
        return sorted({name for item in self.items for name in item.behaviours})

    @property
    def boxed(self) -> bool:
        """Whether most labels are of an animal's box, and not of the whole frame."""
        return 2 * sum(item.track is not None for item in self.items) > len(self.items)

    def counts(self) -> Counter[str]:
        if self.coded is not None:
            return self.coded
        return Counter(name for item in self.items for name in item.behaviours)

    def marked(self, ethogram: Ethogram) -> Ethogram:
        """The ethogram, saying which of its behaviours these labels hold only as point events."""
        points, lasting = set[str](), set[str]()
        for item in self.events:
            is_point = item.seconds and item.seconds[0] == item.seconds[1]
            (points if is_point else lasting).update(item.behaviours)
        points -= lasting

        def marked(behaviour: Behaviour) -> Behaviour:
            if behaviour.name == NONE_OF_THESE:
                return replace(behaviour, kind="none")
            return replace(behaviour, kind="point") if behaviour.name in points else behaviour

        return replace(ethogram, behaviours=tuple(map(marked, ethogram)))

    def of_split(self, split: Split) -> list[Item]:
        return [item for item in self.items if self.videos[item.video].split == split]
