"""Results as a BORIS project."""

import json
import string
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from apezoo import Results, Writer
from apezoo.plugin_api import Answer, Export, VideoResult, has_sound
from apezoo_plugins.formats.writer_helpers import (
    each_answer,
    maker,
    notice,
    rounded_bouts,
    subject_names,
    without_pipes,
)

PLAYERS = [str(number) for number in range(1, 9)]
KEYS = string.ascii_lowercase + string.digits
# Not `Camera`, which would bind the split if the corrected project were trained on.
FOLDER = "Camera folder"
VARIABLES = [
    (FOLDER, "text", "", ""),
    ("Species", "text", "", ""),
    ("Reviewed", "value from set", "no,yes", "Set it to yes once you have checked all the video."),
]


class BorisWriter(Writer):
    """An observation for each video, a subject for each track, and an event for each bout.

    With `blank`, it has only those videos, in that order and with no events, to be coded afresh.
    """

    suffix = ".boris"

    def __init__(self, *, blank: Sequence[str] = ()) -> None:
        self.blank = blank

    def write(self, results: Results, scratch: Path, export: Export) -> None:
        model, now = results.model, datetime.now().isoformat(timespec="seconds")
        observations, subjects = {}, set()
        for number, name in enumerate(self.blank, 1):
            # BORIS lists observations by name.
            title = f"{number:0{len(str(len(self.blank)))}} {name}"
            observations[title] = _observation(results[name], results, now)
            subjects |= {f"animal {n}" for n in range(1, 9) if model.input == "crops"}
        for answer in () if self.blank else each_answer(results):
            if answer.status != "failed":
                observations[answer.video.name] = _observation(answer.video, results, now, answer)
        subjects |= {event[1] for each in observations.values() for event in each["events"]} - {""}
        description = (
            f"{'Drawn' if self.blank else 'Predicted'} by {maker(model)}. {notice(results)}"
        )
        project = {
            "project_format_version": "7.0",
            "project_name": results.folder.resolve().name,
            "project_date": now,
            "project_description": description.strip(),
            "time_format": "hh:mm:ss",
            "behaviors_conf": _numbered(_behaviours(results)),
            "subjects_conf": _numbered(
                {"key": "", "name": name, "description": "Not the same animal in another video."}
                for name in sorted(subjects, key=lambda name: (len(name), name))
            ),
            "independent_variables": _numbered(
                {
                    "label": label,
                    "description": text,
                    "type": kind,
                    "default value": values.partition(",")[0],
                    "possible values": values,
                }
                for label, kind, values, text in VARIABLES
            ),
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


def _behaviours(results: Results) -> Iterable[dict[str, Any]]:
    kinds = {name: kind for name, kind in results.kinds.items() if kind != "none"}
    codes = dict(zip(kinds, without_pipes(kinds), strict=True))
    # BORIS ends a state when one that excludes it starts; its list of those is divided by commas.
    states = [codes[name] for name, kind in kinds.items() if kind == "state"]
    exclusive = [] if results.multi_label else [code for code in states if "," not in code]
    for place, (name, code) in enumerate(codes.items()):
        behaviour, is_state = results.ethogram.find(name), code in states
        yield {
            "type": "State event" if is_state else "Point event",
            "key": KEYS[place : place + 1],
            "code": code,
            "description": " ".join(behaviour.descriptions if behaviour else ()),
            "color": "",
            "category": "",
            "modifiers": {},
            "excluded": ",".join(other for other in exclusive if is_state and other != code),
            "coding map": "",
        }


def _events(answer: Answer) -> list[list]:
    events, times, subjects = [], answer.video.times, subject_names(answer)
    for bout in rounded_bouts(answer):
        subject, code = without_pipes([subjects[bout.track], bout.behaviour])
        remark = bout.source if bout.score is None else f"predicted, score {bout.score:.2f}"
        # A point event has one time, and so one event.
        for time, comment in ({bout.end: ""} | {bout.start: remark}).items():
            frame = int(np.searchsorted(times, time + 1e-3)) - 1
            events.append([time, subject, code, "", comment, frame])
    return sorted(events, key=lambda event: event[:3])


def _observation(
    video: VideoResult, results: Results, now: str, answer: Answer | None = None
) -> dict[str, Any]:
    """Without an answer it shows nothing of what the model found."""
    path = video.path.as_posix()
    variables = {
        FOLDER: results.recordings[video.name].camera,
        "Species": answer.foremost.species if answer and answer.foremost else "",
        "Reviewed": "yes" if answer and answer.complete else "no",
    }
    is_blank = answer and answer.status == "no_animals"
    return {
        "type": "MEDIA",
        "date": now,
        "description": "No animal was found." if is_blank else video.message,
        "file": {player: [path] if player == "1" else [] for player in PLAYERS},
        "time offset": 0.0,
        "observation time interval": [0, 0],
        "independent_variables": variables,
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
        "events": _events(answer) if answer else [],
    }
