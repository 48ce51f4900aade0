"""Boxes from MegaDetector's batch output. People and vehicles are left out."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from apezoo import BoxesReader, Detections, TrackSource
from apezoo.plugin_api import (
    DOUBTFUL_SHARE,
    DataError,
    Unlinked,
    Unusable,
    is_video,
    label_key,
    read_json,
)
from apezoo_plugins.detectors._animal_classes import NOT_ANIMALS
from apezoo_plugins.formats.megadetector.megadetector_writer import CATEGORIES

# What MegaDetector recommends for version 5, and what holds where a file recommends nothing.
THRESHOLD = 0.2
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, OverflowError)
_ALL_FRAMES = "run a MegaDetector from August 2025 or later, or use --boxes detect."
_FRAME = re.compile(r"(.+)[/\\]frame(\d{1,9})\.(jpe?g|png)", re.IGNORECASE)


class MegaDetectorBoxes(BoxesReader):
    def __init__(self) -> None:
        self._parsed: dict[Path, dict[str, Any]] = {}

    def recognises(self, path: Path) -> bool:
        if not (path.is_file() and path.name.lower().endswith((".json", ".json.gz"))):
            return False
        # COCO's files list images too, and keep their boxes under `annotations`.
        content = self._content(path)
        return isinstance(content.get("images"), list) and "annotations" not in content

    def names_videos(self, path: Path) -> bool:
        return True

    def read(self, path: Path) -> Mapping[str, TrackSource]:
        content = self._content(path)
        try:
            advice = (content.get("info") or {}).get("detector_metadata") or {}
            threshold = float(advice.get("typical_detection_threshold") or THRESHOLD)
            names = {str(k): str(v) for k, v in content.get("detection_categories", {}).items()}
            entries = _by_video(content["images"])
            version = str((content.get("info") or {}).get("format_version", ""))
        except _MALFORMED:
            raise DataError(
                f"{path.name} is not laid out as MegaDetector writes it; make it again."
            ) from None
        videos = [entry for name, entry in entries if is_video(Path(name))]
        if re.match(r"1\.[0-4]\b", version) and _keeps_one_frame(videos):
            raise DataError(
                f"{path.name} keeps one frame of each video, which cannot be tracked; {_ALL_FRAMES}"
            )
        boxes: dict[str, TrackSource] = {}
        for name, entry in entries:
            twice = Unusable(f"{path.name} lists this video twice; remove one entry.")
            boxes[name] = twice if name in boxes else _boxes(entry, names or CATEGORIES, threshold)
        return boxes

    def _content(self, path: Path) -> dict[str, Any]:
        if (path := path.absolute()) not in self._parsed:
            self._parsed[path] = read_json(path)
        return self._parsed[path]


def _by_video(images: list[dict[str, Any]]) -> list[tuple[str, dict[str, Any]]]:
    """Frame-level output has an entry for each frame, in a folder named after its video."""
    entries, videos = [], dict[str, dict[str, Any]]()
    for image in images:
        if not (frame := _FRAME.fullmatch(str(image["file"]))):
            entries.append((str(image["file"]), image))
            continue
        video = videos.setdefault(frame[1], {"failure": image.get("failure")})
        if image.get("detections") is not None and not image.get("failure"):
            video["failure"], number = None, int(frame[2])
            video.setdefault("frames_processed", []).append(number)
            video.setdefault("detections", [])
            video["detections"] += (each | {"frame_number": number} for each in image["detections"])
    return [*entries, *videos.items()]


def _keeps_one_frame(entries: list[dict[str, Any]]) -> bool:
    """Older versions kept one detection of each category, and did not list the frames examined."""
    summarised = False
    for entry in entries:
        try:
            categories = [str(found["category"]) for found in entry.get("detections") or ()]
            if len(set(categories)) < len(categories):
                return False
            summarised |= bool(categories) and not entry.get("frames_processed")
        except _MALFORMED:
            continue
    return summarised


def _boxes(entry: dict[str, Any], names: dict[str, str], threshold: float) -> TrackSource:
    if entry.get("failure") or entry.get("detections") is None:
        cause = str(entry.get("failure") or "no detections are listed")[:200]
        return Unusable(f"MegaDetector failed on this video ({cause}); use --boxes detect for it.")
    by_frame = defaultdict(list)
    try:
        examined = set(map(int, entry.get("frames_processed") or ()))
        for found in entry["detections"]:
            if found.get("frame_number") is None:
                return Unusable(f"MegaDetector's boxes have no frame numbers; {_ALL_FRAMES}")
            examined.add(frame := int(found["frame_number"]))
            name, confidence = names[str(found["category"])], float(found["conf"])
            left, top, width, height = map(float, found["bbox"])
            if not (frame >= 0 and 0 <= width <= 2 and 0 <= height <= 2 and abs(left + top) <= 4):
                raise ValueError("a box is not in shares of the frame")
            if label_key(name) not in NOT_ANIMALS and confidence >= DOUBTFUL_SHARE * threshold:
                by_frame[frame].append(([left, top, left + width, top + height], confidence, name))
    except _MALFORMED as error:
        cause = f"no field or category {error}" if isinstance(error, KeyError) else str(error)
        return Unusable(f"MegaDetector's entry for this video is malformed ({cause}); mend it.")
    detections = {}
    for frame, rows in by_frame.items():
        boxes, confidences, classes = zip(*rows, strict=True)
        detections[frame] = Detections(np.array(boxes), np.array(confidences), classes)
    return Unlinked(detections, examined, threshold, relative=True)
