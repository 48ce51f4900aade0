"""Boxes that come from a file: the readers' interface, and pairing entries with videos."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from apezoo import registry
from apezoo.errors import DataError, some
from apezoo.storage import fingerprint
from apezoo.video.decoding import VideoInfo
from apezoo.video.path_matching import PathMatcher, best_claims, video_named_by
from apezoo.video.tracks import Track


class TrackSource(ABC):
    """One video's boxes. It is picklable."""

    key: str = ""
    """Differs when the boxes do."""
    detected: bool = False
    """A detector found them, and nobody has said that they are the study animal."""

    @abstractmethod
    def tracks(self, info: VideoInfo) -> Sequence[Track]:
        """Empty for a blank video. A DataError fails this video alone."""


class FileBoxes(TrackSource):
    """Boxes in a file of their own, which is read when its video's turn comes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.key = fingerprint(path)


class BoxesReader(ABC):
    """Reads one format of boxes."""

    @abstractmethod
    def recognises(self, path: Path) -> bool:
        """Whether this file or folder is in the format, from a quick look."""

    @abstractmethod
    def read(self, path: Path) -> Mapping[str, TrackSource]:
        """By the video's path or the end of it, with or without the extension."""

    def names_videos(self, path: Path) -> bool:
        """False for a file that holds one video's boxes, and whose own name is only a hint."""
        return path.is_dir()


class Unusable(TrackSource):
    """Boxes that fail their video, for this reason."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def tracks(self, info: VideoInfo) -> Sequence[Track]:
        raise DataError(self.reason)


class Listed(TrackSource):
    """Tracks that the caller made."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self.listed = tracks

    def tracks(self, info: VideoInfo) -> Sequence[Track]:
        return self.listed


def read_boxes(path: Path, videos: Mapping[str, Path]) -> dict[str, TrackSource]:
    """Boxes for each of these videos, by name; `Unusable` where the file has none for sure."""
    reader = _reader_of(path)
    entries = reader.read(path.absolute())
    if len(entries) == len(videos) == 1 and not reader.names_videos(path):
        return dict(zip(videos, entries.values(), strict=True))
    matcher = PathMatcher(videos)
    matches = {entry: matcher.match(entry) for entry in entries}
    for entry in (entry for entry, match in matches.items() if not match.videos):
        matches[entry] = matcher.match(video_named_by(entry))
    if not (claims := best_claims(matches)):
        raise DataError(
            f"{path} has boxes for {some(entries, 3) or 'no video'}, but the videos are "
            f"{some(videos, 3)}; give the boxes that belong to them."
        )

    def boxes_of(name: str) -> TrackSource:
        if not (fitting := claims.get(name)):
            return Unusable(f"{path.name} has no entry for this video; add one.")
        if len(fitting) > 1 or len(matches[fitting[0]].videos) > 1:
            return Unusable(
                f"In {path.name}, {some(fitting, 3)} may mean "
                f"{some(matches[fitting[0]].videos, 3)}; name each video once, with its folder."
            )
        return entries[fitting[0]]

    return {name: boxes_of(name) for name in videos}


def _reader_of(path: Path) -> BoxesReader:
    if not path.exists():
        raise DataError(f"There is no file {path}; for boxes, give detect, a file or a folder.")
    formats = [each for each in registry.components("boxes") if not each.missing]
    for component in formats:
        if (reader := component.load()()).recognises(path):
            return reader
    known = some(component.name for component in formats)
    raise DataError(f"{path} holds no boxes in a known format ({known}); check the path.")
