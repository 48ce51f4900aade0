"""Species that MegaDetector, SpeciesNet or zamba has already given."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from apezoo import Namer, Track
from apezoo.plugin_api import (
    NOTHING,
    TABLE_SUFFIXES,
    Compute,
    DataError,
    PathMatcher,
    SpeciesList,
    TableFile,
    VideoInfo,
    best_claims,
    is_video,
    number,
    overlaps,
    read_json,
    some,
    tidy_name,
)

SAME_ANIMAL_IOU = 0.3
LEAST_CONFIDENCE = 0.2


class Call(NamedTuple):
    """What the other program called a video, or one box in it."""

    name: str
    score: float
    frame: int | None = None
    box: tuple[float, ...] | None = None
    """Left, top, width and height, in shares of the frame."""


Calls = dict[str, list[Call]]


class Classified(Namer):
    """Give the file to `--species-from`. A track takes the species of the boxes that it overlaps,
    or else those of its video."""

    calls: Mapping[Path, list[Call]] = {}

    @classmethod
    def reading(cls, path: Path, videos: Mapping[str, Path]) -> Self | None:
        try:
            entries = (
                _zamba(path) if path.suffix.lower() in TABLE_SUFFIXES else _json(read_json(path))
            )
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise DataError(
                f"{path.name} is not laid out as its program writes it ({error}); make it again."
            ) from None
        if not entries:
            return None
        if all(call.name == "animal" for calls in entries.values() for call in calls):
            raise DataError(f"{path.name} has boxes but no species; give it as --boxes instead.")
        matcher = PathMatcher(videos)
        matches = {entry: matcher.match(entry) for entry in entries}
        namer = cls()
        namer.calls = {
            videos[video]: entries[fitting[0]]
            for video, fitting in best_claims(matches).items()
            if len(fitting) == len(matches[fitting[0]].videos) == 1
        }
        if not namer.calls:
            raise DataError(
                f"{path.name} has species for {some(entries, 3)}, but the videos are "
                f"{some(videos, 3)}; give the file that belongs to them."
            )
        return namer

    def chances(
        self, video: VideoInfo, track: Track | None, species: SpeciesList, compute: Compute
    ) -> Iterator[Mapping[str, float]]:
        if video.path not in self.calls:
            raise DataError(
                f"The file of species has no entry that can only mean {video.path.name}; add one."
            )
        calls = self.calls[video.path]
        own = [call for call in calls if track and _is_on(call, track, video)]
        named = [call for call in own or calls if call.name != "animal"]
        total: Counter[str] = Counter()
        for call in named:
            total.update({call.name: call.score})
        yield total or {"animal" if calls else NOTHING: 1.0}


def _is_on(call: Call, track: Track, video: VideoInfo) -> bool:
    if (
        call.frame is None
        or call.box is None
        or not track.frames[0] <= call.frame <= track.frames[-1]
    ):
        return False
    corner, size = np.reshape(call.box, (2, 2)) * [video.width, video.height]
    own = track.boxes_at(np.array([call.frame]))[0]
    return bool(overlaps(np.hstack([corner, corner + size]), own) >= SAME_ANIMAL_IOU)


def _json(content: dict[str, Any]) -> Calls:
    return _speciesnet(content) if "predictions" in content else _megadetector(content)


def _megadetector(content: dict[str, Any]) -> Calls:
    kinds = content.get("detection_categories") or {}
    names = content.get("classification_categories") or {}
    entries: Calls = {}
    for entry in content.get("images") or ():
        if entry.get("detections") is None:
            continue
        calls = entries.setdefault(_video_of(entry["file"]), [])
        for found in entry["detections"]:
            if float(found["conf"]) >= LEAST_CONFIDENCE:
                place = found.get("frame_number"), tuple(map(float, found["bbox"]))
                classes = [
                    (names[str(n)], float(score)) for n, score in found.get("classifications") or ()
                ]
                bare = [(kinds.get(str(found["category"]), "animal"), float(found["conf"]))]
                calls += [Call(_common(name), score, *place) for name, score in classes or bare]
    return entries


def _speciesnet(content: dict[str, Any]) -> Calls:
    """It names each image, or since 2026 each detection in it."""
    entries: Calls = defaultdict(list)
    for entry in content["predictions"]:
        calls = entries[_video_of(entry["filepath"])]
        if "prediction" in entry:
            calls.append(Call(_common(entry["prediction"]), float(entry["prediction_score"])))
        for found in entry.get("detections") or ():
            if final := found.get("processed_classification"):
                calls.append(Call(_common(final["class"]), float(final["score"])))
    for video, calls in entries.items():
        # The frames in which the animal is out of view say nothing against it.
        entries[video] = [call for call in calls if call.name != "blank"]
    return entries


def _zamba(path: Path) -> Calls:
    """A column of chances for each species or, with --output-class-names, one of names."""
    entries: Calls = {}
    for table in TableFile(path).tables(lambda keys: "filepath" in keys):
        column = table.keys.index("filepath")
        for row, cells in table.rows:
            others = {
                name: cell
                for n, (name, cell) in enumerate(zip(table.header, cells, strict=True))
                if n != column and name
            }
            scores = {name: number(cell) for name, cell in others.items()}
            if None not in scores.values():
                entries[cells[column]] = [
                    Call(name, score) for name, score in scores.items() if score
                ]
            elif len(others) == 1:
                entries[cells[column]] = [Call(name, 1.0) for name in others.values()]
            else:
                raise table.fault(row, "a species' chance is not a number; mend it.")
    return entries


def _video_of(file: str) -> str:
    """Frames that were saved as images lie in a folder with their video's name."""
    folder = tidy_name(file).rpartition("/")[0]
    return folder if is_video(Path(folder)) else file


def _common(name: str) -> str:
    """SpeciesNet's classes are an id, five ranks and a common name, divided by semicolons."""
    return name.rpartition(";")[2].removesuffix(" species").removesuffix(" family")
