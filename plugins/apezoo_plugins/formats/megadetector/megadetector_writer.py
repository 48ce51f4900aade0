"""Results in MegaDetector's batch format, which Timelapse reads."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from apezoo import Results, Writer
from apezoo.config.options import NonNegative
from apezoo.plugin_api import Export, VideoResult
from apezoo_plugins.formats.writer_helpers import Bout, bouts_of, each_video, maker

CATEGORIES = {"1": "animal", "2": "person", "3": "vehicle"}
ANIMAL = "1"


class MegaDetectorWriter(Writer):
    """Boxes as detections, with behaviours as their classifications.

    It holds a frame for `every` so many seconds, or all frames for 0, and at least one of each
    bout and track.
    """

    suffix = ".json"

    def __init__(self, *, every: NonNegative = 0.5) -> None:
        self.every = every

    def write(self, results: Results, scratch: Path, export: Export) -> None:
        model = results.model
        info = {"format_version": "1.6", "detector": "apezoo", "classifier": maker(model)}
        head = {
            "info": info
            | ({"classifier_metadata": {"notice": model.notice}} if model.notice else {}),
            "detection_categories": CATEGORIES,
            "classification_categories": {str(n): name for n, name in enumerate(model.labels)},
        }
        # A video at a time, because a survey has millions of boxes.
        with scratch.open("w", encoding="ascii") as file:
            file.write(json.dumps(head).removesuffix("}") + ', "images": [')
            for place, video in enumerate(each_video(results)):
                file.write(("," if place else "") + "\n" + json.dumps(self._image(video)))
            file.write("\n]}\n")

    def _image(self, video: VideoResult) -> dict[str, Any]:
        if video.status == "failed":
            unknown = {"frame_rate": -1.0, "frames_processed": [], "detections": None}
            return {"file": video.name, "failure": video.message or "failed", **unknown}
        bouts = bouts_of(video)
        # The nudge outweighs the rounding of a bout's times to the millisecond.
        spans = np.searchsorted(video.times + 6e-4, [(b.start, b.end) for b in bouts]).reshape(
            -1, 2
        )
        spans[:, 0] = np.minimum(spans[:, 0], video.frames - 1)
        spans[:, 1] = np.maximum(spans[:, 1], spans[:, 0] + 1)
        frames = self._frames(video, spans)
        shown: dict[tuple[str, int], list[Bout]] = defaultdict(list)
        for bout, span in zip(bouts, spans, strict=True):
            for frame in frames[slice(*np.searchsorted(frames, span))].tolist():
                shown[bout.track, frame].append(bout)
        detections = [
            _detection(frame, [0.0, 0.0, 1.0, 1.0], max(bout.score for bout in found), found)
            for (track, frame), found in shown.items()
            if not track
        ]
        size = [video.width, video.height] * 2
        for track in video.tracks:
            kept = np.isin(track.frames, frames)
            corners = np.clip(track.boxes[kept] / size, 0, 1).round(5)
            boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]).round(5)
            sureness = 1.0 if track.confidence is None else min(max(track.confidence, 0.0), 1.0)
            detections += [
                _detection(frame, box, sureness, shown.get((track.id, frame), []))
                | {"track": track.id}
                for frame, box in zip(track.frames[kept].tolist(), boxes.tolist(), strict=True)
            ]
        return {
            "file": video.name,
            "frame_rate": round(float(video.frame_rate), 3),
            "frames_processed": frames.tolist(),
            "detections": sorted(detections, key=lambda detection: detection["frame_number"]),
        }

    def _frames(self, video: VideoResult, spans: np.ndarray) -> np.ndarray:
        regular = np.arange(0, video.frames, max(round(self.every * video.frame_rate), 1))
        passed = np.searchsorted(regular, spans)
        middles = ((spans.sum(1) - 1) // 2)[passed[:, 0] == passed[:, 1]]
        brief = [t.frames[:1] for t in video.tracks if not np.isin(t.frames, regular).any()]
        return np.unique(np.concatenate([regular, middles, *brief]))


def _detection(frame: int, box: list[float], sureness: float, bouts: list[Bout]) -> dict[str, Any]:
    detection = {
        "category": ANIMAL,
        "conf": round(float(sureness), 4),
        "bbox": box,
        "frame_number": frame,
    }
    ranked = [[str(bout.label), bout.score] for bout in sorted(bouts, key=lambda b: -b.score)]
    return detection | ({"classifications": ranked} if ranked else {})
