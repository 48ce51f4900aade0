"""What the `boxes` and `detector` arguments mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from apezoo.console import say
from apezoo.errors import ConfigError
from apezoo.extraction import Compute
from apezoo.tracking.box_files import Listed, TrackSource, read_boxes
from apezoo.tracking.detected_boxes import DetectedBoxes, Detecting, DetectorSource
from apezoo.video.tracks import Track

BoxesSource = str | Path | Sequence[Track] | None


@dataclass(frozen=True)
class BoxesChoice:
    """With neither `given` nor `detecting`, whole frames are scored."""

    given: Mapping[str, TrackSource] | None = None
    detecting: Detecting | None = None
    auto: bool = False
    """The model decides; `suiting` settles it."""
    _detected: dict[Compute, DetectedBoxes] = field(default_factory=dict)

    def suiting(self, trained_on: str) -> "BoxesChoice":
        """For a model that was trained on "crops" or on "frames"."""
        if self.auto:
            return BoxesChoice(detecting=Detecting.of(None) if trained_on == "crops" else None)
        if trained_on == "frames" and (self.given or self.detecting):
            say("This model was trained on whole frames, so it may do worse on animals' boxes.")
        return self

    @property
    def detected(self) -> bool:
        return bool(self.detecting) or any(each.detected for each in (self.given or {}).values())

    def boxes_of(self, name: str, compute: Compute) -> TrackSource | None:
        if self.detecting is None:
            return None if self.given is None else self.given[name]
        if compute not in self._detected:
            self._detected[compute] = DetectedBoxes(self.detecting, compute)
        return self._detected[compute]

    def settings(self) -> dict[str, object]:
        if self.detecting:
            return {"boxes": "detect", "detector": self.detecting.settings()}
        return {"boxes": "none" if self.given is None else "file"}


def choose_boxes(
    boxes: BoxesSource, detector: DetectorSource, videos: Mapping[str, Path]
) -> BoxesChoice:
    """It needs no model, so a wrong file or option is refused before one is loaded."""
    word = boxes.lower() if isinstance(boxes, str) else ""
    if word == "detect" or (word == "auto" and detector):
        return BoxesChoice(detecting=Detecting.of(detector))
    if detector:
        raise ConfigError("A detector is of no use with these boxes; set boxes to detect.")
    if boxes is None or word in ("auto", "none"):
        return BoxesChoice(auto=word == "auto")
    if isinstance(boxes, str | Path):
        return BoxesChoice(read_boxes(Path(boxes).expanduser(), videos))
    return BoxesChoice(dict.fromkeys(videos, _listed(boxes)))


def _listed(tracks: object) -> Listed:
    if not isinstance(tracks, list | tuple) or not all(isinstance(t, Track) for t in tracks):
        raise ConfigError("For boxes, give auto, detect, none, a path or a list of apezoo.Track.")
    return Listed(tracks)
