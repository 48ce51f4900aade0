"""Results in MegaDetector's batch format, which Timelapse reads."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from apezoo import Results, Writer
from apezoo.config.options import NonNegative
from apezoo.plugin_api import Answer, Bout, Export, Lane, VideoResult
from apezoo_plugins.formats.writer_helpers import (
    PEOPLE,
    animals,
    each_answer,
    maker,
    notice,
    rounded_bouts,
)

CATEGORIES = {"1": "animal", "2": "person", "3": "vehicle"}
ANIMAL, PERSON = "1", "2"
WHOLE_FRAME = [0.0, 0.0, 1.0, 1.0]


class MegaDetectorWriter(Writer):
    """Boxes as detections, with behaviours as their classifications.

    It holds a frame for `every` so many seconds, or all frames for 0, and at least one of each
    bout and track.
    """

    suffix = ".json"

    def __init__(self, *, every: NonNegative = 0.5) -> None:
        self.every = every

    def write(self, results: Results, scratch: Path, export: Export) -> None:
        info: dict[str, Any] = {"format_version": "1.6", "detector": "apezoo"}
        info["classifier"] = maker(results.model)
        if remark := notice(results):
            info["classifier_metadata"] = {"notice": remark}
        classes = {name: str(number) for number, name in enumerate(results.kinds)}
        # A video at a time, because a survey has millions of boxes.
        with scratch.open("w", encoding="ascii") as file:
            head = json.dumps({"info": info, "detection_categories": CATEGORIES})
            file.write(head.removesuffix("}") + ', "images": [')
            for place, answer in enumerate(each_answer(results)):
                file.write(("," if place else "") + "\n" + json.dumps(self._image(answer, classes)))
            names = json.dumps({number: name for name, number in classes.items()})
            file.write(f'\n], "classification_categories": {names}}}\n')

    def _image(self, answer: Answer, classes: dict[str, str]) -> dict[str, Any]:
        """Other species are added to `classes` as they are met."""
        video = answer.video
        if video.status == "failed":
            unknown = {"frame_rate": -1.0, "frames_processed": [], "detections": None}
            return {"file": video.name, "failure": video.message or "failed", **unknown}
        bouts = rounded_bouts(answer)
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
        lanes = {lane.id: lane for lane in answer.lanes}
        detections = [
            _detection(frame, WHOLE_FRAME, max(map(_score, found)), found, lanes[track], classes)
            for (track, frame), found in shown.items()
            if not lanes[track].tracked
        ]
        size = [video.width, video.height] * 2
        for track, lane in animals(answer):
            kept = np.isin(track.frames, frames)
            corners = np.clip(track.boxes[kept] / size, 0, 1).round(5)
            boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]).round(5)
            sureness = 1.0 if track.confidence is None else min(max(track.confidence, 0.0), 1.0)
            detections += [
                _detection(frame, box, sureness, shown.get((track.id, frame), []), lane, classes)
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


def _score(bout: Bout) -> float:
    return 1.0 if bout.score is None else bout.score


def _detection(
    frame: int,
    box: list[float],
    sureness: float,
    bouts: list[Bout],
    lane: Lane,
    classes: dict[str, str],
) -> dict[str, Any]:
    ranked = [[classes[b.behaviour], _score(b)] for b in sorted(bouts, key=_score, reverse=True)]
    sources = {bout.source for bout in bouts} or {"correction" if lane.named else "model"}
    if not lane.study:
        number = classes.setdefault(lane.species, str(len(classes)))
        ranked = [[number, round(lane.species_score or 1.0, 4)]]
    optional = {"classifications": ranked, "track": lane.id, "species": lane.species}
    return {
        "category": PERSON if lane.species in PEOPLE else ANIMAL,
        "conf": round(float(sureness), 4),
        "bbox": box,
        "frame_number": frame,
        **{key: value for key, value in optional.items() if value},
        "source": sources.pop() if len(sources) == 1 else "mixed",
    }
