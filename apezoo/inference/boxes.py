"""Boxes that come from a file: the readers' interface, and pairing entries with videos."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from apezoo import registry
from apezoo.data.locating import tidy_name
from apezoo.data.tracks import Track
from apezoo.data.video import VIDEO_SUFFIXES, VideoInfo
from apezoo.errors import DataError, some
from apezoo.storage import fingerprint

# The share of the boxes that may lie beyond a video before they count as another's.
MOST_ASTRAY = 0.5


class Boxes(ABC):
    """One video's boxes. It is picklable."""

    key: str = ""
    """Differs when the boxes do."""

    @abstractmethod
    def tracks(self, info: VideoInfo) -> Sequence[Track]:
        """Empty for a blank video. A DataError fails this video alone."""


class FileBoxes(Boxes):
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
    def read(self, path: Path) -> Mapping[str, Boxes]:
        """By the video's path or the end of it, with or without the extension."""

    def names_videos(self, path: Path) -> bool:
        """False for a file that holds one video's boxes, and whose own name is only a hint."""
        return path.is_dir()


class Unusable(Boxes):
    def __init__(self, reason: str) -> None:
        self.reason = reason

    def tracks(self, info: VideoInfo) -> Sequence[Track]:
        raise DataError(self.reason)


class Listed(Boxes):
    """Tracks that the caller made."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self.listed = tracks

    def tracks(self, info: VideoInfo) -> Sequence[Track]:
        return self.listed


def made_for_another(info: VideoInfo) -> str:
    return (
        f"Most boxes lie outside {info.path.name}, which has {info.frames} frames of "
        f"{info.width}x{info.height}; give the boxes that were made for this file."
    )


def read_boxes(path: Path, videos: Mapping[str, Path]) -> dict[str, Boxes]:
    """Boxes for each of these videos, by name; `Unusable` where the file has none for sure."""
    reader = _reader_of(path)
    entries = reader.read(path.absolute())
    if len(entries) == len(videos) == 1 and not reader.names_videos(path):
        return dict(zip(videos, entries.values(), strict=True))
    fits = _best_fits(entries, videos)
    if not any(fits.values()):
        raise DataError(
            f"{path} has boxes for {some(entries, 3) or 'no video'}, but the videos are "
            f"{some(videos, 3)}; give the boxes that belong to them."
        )
    claims = defaultdict(list)
    for name, fitting in fits.items():
        for entry in fitting:
            claims[entry].append(name)

    def boxes_of(name: str, fitting: list[str]) -> Boxes:
        if not fitting:
            return Unusable(f"{path.name} has no entry for this video; add one.")
        if len(fitting) > 1 or len(claims[fitting[0]]) > 1:
            return Unusable(
                f"In {path.name}, {some(fitting, 3)} may mean {some(claims[fitting[0]], 3)}; "
                "name each video once, with its folder."
            )
        return entries[fitting[0]]

    return {name: boxes_of(name, fitting) for name, fitting in fits.items()}


def _reader_of(path: Path) -> BoxesReader:
    if not path.exists():
        raise DataError(f"There is no file {path}; for boxes, give detect, a file or a folder.")
    formats = [each for each in registry.components("boxes") if not each.missing]
    for component in formats:
        if (reader := component.load()()).recognises(path):
            return reader
    known = some(component.name for component in formats)
    raise DataError(f"{path} holds no boxes in a known format ({known}); check the path.")


def _backwards(name: str) -> list[str]:
    """A path's parts, from the file's name outwards."""
    return [part for part in tidy_name(name).casefold().split("/") if part][::-1] or [""]


def _unlike(first: Sequence[str], second: Sequence[str]) -> list[int]:
    return [n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b]


def _best_fits(entries: Iterable[str], videos: Mapping[str, Path]) -> dict[str, list[str]]:
    """For each video, the entries that share the longest end of its path."""
    by_end: dict[tuple[str, ...], list[tuple[str, list[str]]]] = defaultdict(list)
    whole: dict[tuple[str, ...], list[tuple[str, list[str]]]] = defaultdict(list)
    for entry in entries:
        parts = _backwards(entry)
        whole[tuple(parts)].append((entry, parts))
        for length in range(1, len(parts) + 1):
            by_end[tuple(parts[:length])].append((entry, parts))
    depths: dict[str, dict[str, int]] = {}
    deepest: dict[str, int] = defaultdict(int)
    for name, path in videos.items():
        file, *folders = _backwards(path.as_posix())
        depths[name] = {}
        stem, dot, suffix = file.rpartition(".")
        for leaf in (file, stem) if dot + suffix in VIDEO_SUFFIXES else (file,):
            own = (leaf, *folders)
            # The entry ends with the video's name, or the video's path ends with the entry.
            found = list(by_end.get(own[: len(_backwards(name))], []))
            found += [each for n in range(len(own)) for each in whole.get(own[: n + 1], [])]
            for entry, parts in found:
                depths[name][entry] = depth = min(len(parts), len(own), *_unlike(parts, own))
                deepest[entry] = max(deepest[entry], depth)
    return {
        name: [entry for entry, n in fits.items() if n == max(fits.values()) == deepest[entry]]
        for name, fits in depths.items()
    }
