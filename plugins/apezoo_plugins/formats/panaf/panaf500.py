"""PanAf500's layout: a JSON file of boxes and behaviours for each video."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from apezoo import Annotations, Reader, Track
from apezoo.plugin_api import (
    MAX_FRAMES,
    DataError,
    Item,
    Source,
    Video,
    is_blank,
    label_key,
    progress,
    read_json,
    some,
    split_named,
    walk,
)

SPECIES = {"chimpanzee", "gorilla"}
BEHAVIOURS = {
    *("camera_interaction", "climbing_down", "climbing_up", "hanging", "running"),
    *("sitting", "sitting_on_back", "standing", "walking"),
}
VIDEO_ID = re.compile(r"[A-Za-z0-9]{10}")

Sighting = tuple[list[float], str, str]
"""An ape's box, behaviour and species in one frame."""


class PanAf500(Reader):
    priority = 20

    def recognises(self, source: Source) -> bool:
        files = annotation_files(source.path)
        return bool(files) and "annotations" in lowered(read_json(files[0]))

    def read(self, source: Source) -> Annotations:
        files = annotation_files(source.path)
        if source.videos is None:
            source.videos = _beside(source.path)
        found = source.find_videos(file.stem for file in files)
        annotations = Annotations({}, [])
        for file in progress(files, "Reading annotations", unit="file"):
            video = found[file.stem]
            if video.name in annotations.videos:
                twins = some(f"{f.parent.name}/{f.name}" for f in files if found[f.stem] is video)
                source.note(f"{twins} annotate one video; keep one, in one split.", fatal=True)
                continue
            video.split = split_named(file.parent.name)
            annotations.videos[video.name] = video
            for ape, sightings in _apes(file, source, {}).items():
                annotations.items += _add_track(video, ape, sightings)
        if _is_panaf500(annotations):
            annotations.source = "panaf500"
        return annotations


def annotation_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path] if path.suffix.lower() == ".json" else []
    for folder in (path / "annotations", path / "PanAf500" / "annotations"):
        if folder.is_dir():
            return [folder / name for name in walk(folder, [".json"])]
    if "annotations" in (path.name, path.parent.name):
        return [path / name for name in walk(path, [".json"])]
    return []


def _beside(path: Path) -> Path | None:
    """The `videos` folder that belongs to the annotations at this path."""
    inside = [parent.parent for parent in (path, *path.parents[:2]) if parent.name == "annotations"]
    folders = (root / "videos" for root in (*inside, path, path / "PanAf500"))
    return next((folder for folder in folders if folder.is_dir()), None)


def lowered(record: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in record.items()}


def _apes(file: Path, source: Source, defaults: dict[str, str]) -> dict[str, dict[int, Sighting]]:
    apes: dict[str, dict[int, Sighting]] = defaultdict(dict)
    where, flat, doubled = "the top", 0, set()
    try:
        for place, record in enumerate(lowered(read_json(file))["annotations"], 1):
            where = f"entry {place}"
            record = lowered(record)
            frame = _frame(record["frame_id"])
            where = f"frame {frame + 1}"
            for detection in map(lowered, record["detections"] or ()):
                ape, sighting = _identity(detection["ape_id"]), _sighting(defaults | detection)
                box = sighting[0]
                if box[2] <= box[0] or box[3] <= box[1]:
                    flat += 1
                elif apes[ape].setdefault(frame, sighting) != sighting:
                    doubled.add((ape, frame))
    except KeyError as error:
        raise DataError(f"{file.name}, {where}: {error} is missing; add it.") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        reason = error if isinstance(error, ValueError) else "a value is of the wrong kind"
        raise DataError(f"{file.name}, {where}: {reason}; mend it.") from None
    if flat > sum(map(len, apes.values())):
        raise DataError(f"{file.name}: most boxes have no area; give bbox as x1, y1, x2, y2.")
    if flat:
        source.note(f"{file.name}: {flat} boxes with no area are left out.")
    for ape, frame in doubled:
        del apes[ape][frame]
    if doubled:
        source.note(f"{file.name}: {len(doubled)} frames that show one ape_id twice are left out.")
    return {ape: sightings for ape, sightings in apes.items() if sightings}


def _frame(value: Any) -> int:
    if not (float(value).is_integer() and 1 <= float(value) <= MAX_FRAMES):
        raise ValueError(f"frame_id is {value}, but frames are whole numbers counted from 1")
    return int(float(value)) - 1


def _identity(value: Any) -> str:
    if value is None or not str(value).strip():
        raise ValueError("ape_id is empty")
    return str(value).strip().removesuffix(".0")


def _sighting(detection: dict[str, Any]) -> Sighting:
    box = [float(side) for side in detection["bbox"]]
    if len(box) != 4 or not math.isfinite(sum(box)) or isinstance(detection["bbox"], str):
        raise ValueError("bbox is not the four numbers x1, y1, x2, y2")
    behaviour = detection["behavior" if "behavior" in detection else "behaviour"] or ""
    return box, behaviour.strip(), (detection.get("species") or "").strip().lower()


def read_tracks(file: Path, source: Source) -> list[Track]:
    """The boxes alone, from a file that need not name behaviours."""
    return [_track(*each) for each in _apes(file, source, {"behaviour": ""}).items()]


def _track(ape: str, sightings: dict[int, Sighting]) -> Track:
    frames = sorted(sightings)
    boxes, _, species = zip(*(sightings[frame] for frame in frames), strict=True)
    return Track(ape, np.array(frames), np.array(boxes), species[0])


def _add_track(video: Video, ape: str, sightings: dict[int, Sighting]) -> Iterator[Item]:
    video.tracks[ape] = _track(ape, sightings)
    frames = sorted(sightings)
    behaviours = [sightings[frame][1] for frame in frames]
    keys = {name: label_key(name) for name in set(behaviours)}
    # Within an unbroken run, a frame's number stays the same distance ahead of its place.
    runs = groupby(range(len(frames)), lambda at: (frames[at] - at, keys[behaviours[at]]))
    for _, places in runs:
        run = list(places)
        if not is_blank(name := behaviours[run[0]]):
            yield Item(video.name, (name,), track=ape, frames=(frames[run[0]], frames[run[-1]]))


def _is_panaf500(annotations: Annotations) -> bool:
    videos = annotations.videos.values()
    return (
        {track.category for video in videos for track in video.tracks.values()} <= SPECIES
        and set(annotations.labels) <= BEHAVIOURS
        and all(VIDEO_ID.fullmatch(video.name) for video in videos)
    )
