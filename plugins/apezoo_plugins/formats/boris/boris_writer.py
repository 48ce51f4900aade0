"""Results as a BORIS project."""

import json
import string
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from apezoo import Results, Writer
from apezoo.plugin_api import Export, ModelDescription, VideoResult, has_sound
from apezoo_plugins.formats.writer_helpers import bouts_of, each_video, maker, without_pipes

PLAYERS = [str(number) for number in range(1, 9)]
KEYS = string.ascii_lowercase + string.digits
# Not `Camera`, which would bind the split if the corrected project were trained on.
FOLDER = "Camera folder"


class BorisWriter(Writer):
    """An observation for each video, a subject for each track, and a state for each bout."""

    suffix = ".boris"

    def write(self, results: Results, scratch: Path, export: Export) -> None:
        model, now = results.model, datetime.now().isoformat(timespec="seconds")
        codes = without_pipes(model.labels)
        observations = {
            video.name: _observation(video, codes, now)
            for video in each_video(results)
            if video.status != "failed"
        }
        subjects = {event[1] for each in observations.values() for event in each["events"]} - {""}
        variable = {"label": FOLDER, "description": "", "type": "text"}
        project = {
            "project_format_version": "7.0",
            "project_name": results.folder.resolve().name,
            "project_date": now,
            "project_description": f"Predicted by {maker(model)}. {model.notice}".strip(),
            "time_format": "hh:mm:ss",
            "behaviors_conf": _numbered(_behaviours(model, codes)),
            "subjects_conf": _numbered(
                {"key": "", "name": name, "description": "Not the same animal in another video."}
                for name in sorted(subjects, key=lambda name: (len(name), name))
            ),
            "independent_variables": {"0": variable | {"default value": "", "possible values": ""}},
            "behavioral_categories": [],
            "behavioral_categories_config": {},
            "behaviors_coding_map": [],
            "coding_map": {},
            "converters": {},
            "observations": observations,
        }
        # In escapes, because BORIS reads a project in whatever encoding the computer prefers.
        scratch.write_text(json.dumps(project), encoding="ascii")


def _numbered(entries: Iterable[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {str(place): entry for place, entry in enumerate(entries)}


def _behaviours(model: ModelDescription, codes: list[str]) -> Iterable[dict[str, Any]]:
    # BORIS ends a state when one that excludes it starts; its list of those is divided by commas.
    exclusive = [] if model.multi_label else [code for code in codes if "," not in code]
    for place, (code, behaviour) in enumerate(zip(codes, model.ethogram, strict=True)):
        yield {
            "type": "State event",
            "key": KEYS[place : place + 1],
            "code": code,
            "description": " ".join(behaviour.descriptions),
            "color": "",
            "category": "",
            "modifiers": {},
            "excluded": ",".join(other for other in exclusive if other != code),
            "coding map": "",
        }


def _observation(video: VideoResult, codes: list[str], now: str) -> dict[str, Any]:
    path, times = video.path.as_posix(), video.times
    events = []
    for bout in bouts_of(video):
        [subject] = without_pipes([bout.track and f"track {bout.track}".strip()])
        for time, comment in ((bout.start, f"score {bout.score:.2f}"), (bout.end, "")):
            frame = int(np.searchsorted(times, time + 1e-3)) - 1
            events.append([time, subject, codes[bout.label], "", comment, frame])
    return {
        "type": "MEDIA",
        "date": now,
        "description": "No animal was found." if video.status == "no_animals" else video.message,
        "file": {player: [path] if player == "1" else [] for player in PLAYERS},
        "time offset": 0.0,
        "observation time interval": [0, 0],
        "independent_variables": {FOLDER: video.camera},
        "close_behaviors_between_videos": False,
        "visualize_spectrogram": False,
        "visualize_waveform": False,
        "media_info": {
            "length": {path: round(video.duration_s, 3)},
            "fps": {path: round(video.frame_rate, 3)},
            "hasVideo": {path: True},
            # BORIS offers its spectrogram only where this is true.
            "hasAudio": {path: has_sound(video.path)},
            "offset": {"1": 0.0},
            "display": {path: "Nothing"},
        },
        "events": sorted(events, key=lambda event: event[:3]),
    }
