"""Everything that the model found in one video."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from apezoo.results.bouts import Bouts, own_seconds
from apezoo.results.corrections import content_key
from apezoo.video.cameras import camera_of
from apezoo.video.clock import Stamp
from apezoo.video.tracks import NOTHING, Naming, Track, longest_gap

Status = Literal["ok", "no_animals", "other_animals", "partial", "failed"]
TrackName = tuple[str, str, float | None]


@dataclass(frozen=True)
class Origin:
    """What a result was made from, by which a rerun knows whether it still holds."""

    size: int = 0
    modified_ns: int = 0
    content: str = ""
    boxes: str = ""
    side_files: str = ""
    """A key to whatever else the model's streams read for it, such as keypoints."""


@dataclass(frozen=True, eq=False)
class VideoResult:
    """A failed video has its name, path, status and message, and nothing else."""

    name: str
    """Its path below the videos' folder, with forward slashes."""
    path: Path
    status: Status
    message: str = ""
    frames: int = 0
    duration_s: float = 0.0
    width: int = 0
    height: int = 0
    frame_rate: float = 0.0
    track_names: Sequence[TrackName] = ()
    """Each track's id, class and confidence."""
    origin: Origin = Origin()
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict, repr=False)
    track_species: Mapping[str, Naming] = field(default_factory=dict)
    """By track id. A track that is not the study animal has no windows."""
    stamp: Stamp | None = None
    """None if its clock was not looked for."""

    @property
    def species(self) -> Naming | None:
        """The study animal if it is in view, or else the surest other one."""
        animals = [each for each in self.track_species.values() if each.name != NOTHING]
        return max(animals, key=lambda each: (each.study, each.score), default=None)

    @property
    def footage(self) -> str:
        """Ties a correction to what was filmed, since a new card brings the same file names."""
        return content_key(self.origin.content or (self.name, self.frames))

    @property
    def camera(self) -> str:
        return camera_of(self.name, self.path.parents[self.name.count("/")])

    @property
    def times(self) -> np.ndarray:
        """Each frame's time in seconds."""
        return self._array("times")

    @property
    def window_tracks(self) -> np.ndarray:
        """Each window's place in `tracks`; -1 for the whole frame."""
        return self._array("window_tracks")

    @property
    def window_seconds(self) -> np.ndarray:
        """Each window's start and end, [windows, 2]."""
        return self._array("window_seconds", 2)

    @property
    def scores(self) -> np.ndarray:
        """[windows, classes]"""
        return self._array("scores", 0)

    @property
    def embeddings(self) -> np.ndarray:
        """[windows, width], in the order of the video's rows in the windows table."""
        return self._array("embeddings", 0)

    @property
    def unsure(self) -> np.ndarray:
        """For each window, whether the model could not tell. Such time is in no bout."""
        return self.arrays.get("window_unsure", np.zeros(len(self.window_tracks), bool))

    @cached_property
    def bouts(self) -> Bouts:
        return Bouts(*(self._array(f"bout_{name}") for name in Bouts._fields))

    @cached_property
    def watched(self) -> np.ndarray:
        """Seconds that each window stands for; overlaps count once."""
        return np.ptp(own_seconds(self.window_tracks, self.window_seconds), axis=1)

    @cached_property
    def tracks(self) -> list[Track]:
        """Each has a box on every frame on which its animal counts as in view, and no other."""
        ends = self._array("track_ends")[:-1]
        frames = np.split(self._array("track_frames"), ends)
        boxes = np.split(self._array("track_boxes", 4), ends)
        return [
            Track(name, frames[n], boxes[n], kind, sureness, self.track_species.get(name)).filled(
                longest_gap(self.frame_rate)
            )
            for n, (name, kind, sureness) in enumerate(self.track_names)
        ]

    def track_ids(self, places: np.ndarray) -> list[str]:
        """Blank for the whole frame."""
        ids = [name for name, _, _ in self.track_names] + [""]
        return [ids[place] for place in places.tolist()]

    def _array(self, name: str, *widths: int) -> np.ndarray:
        found = self.arrays.get(name)
        return np.zeros((0, *widths), int) if found is None else found


def track_arrays(tracks: Sequence[Track]) -> dict[str, np.ndarray]:
    if not tracks:
        return {}
    return {
        "track_ends": np.cumsum([len(track.frames) for track in tracks]),
        "track_frames": np.concatenate([track.frames for track in tracks]).astype(np.int32),
        "track_boxes": np.concatenate([track.boxes for track in tracks]).astype(np.float32),
    }
