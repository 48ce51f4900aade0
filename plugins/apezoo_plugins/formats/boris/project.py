"""The observations in a .boris project file."""

import math
from dataclasses import replace
from typing import Any

from apezoo import Behaviour, Ethogram
from apezoo.plugin_api import DataError, column_key, is_blank
from apezoo_plugins.formats.boris.events import (
    NO_SUBJECT,
    PREDICTED,
    Event,
    Mark,
    Observation,
    pair_up,
)

BORIS_SUFFIXES = (".boris", ".boris.gz")


def project_ethogram(project: dict[str, Any], name: str) -> Ethogram:
    behaviours = []
    try:
        for entry in project["behaviors_conf"].values():
            text = " ".join(str(entry.get("description") or "").split())
            behaviour = Behaviour(entry["code"].strip(), () if is_blank(text) else (text,))
            is_point = "point" in str(entry.get("type")).lower()
            behaviours.append(replace(behaviour, kind="point") if is_point else behaviour)
    except (KeyError, TypeError, AttributeError):
        raise DataError(f"'{name}' is no whole BORIS project; save it again in BORIS.") from None
    return Ethogram(name, tuple(behaviours))


def project_observations(project: dict[str, Any], file: str) -> list[Observation]:
    observations, where = [], file
    try:
        is_state = {
            entry["code"].strip(): "state" in entry["type"].lower()
            for entry in project["behaviors_conf"].values()
        }
        for name, record in project["observations"].items():
            where = f"{file}, observation '{name}',"
            observations.append(_observation(name, record, is_state, where))
    except (KeyError, TypeError, AttributeError, ValueError, OverflowError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise DataError(
            f"{where} is not as BORIS saves it ({reason}); open and save it in BORIS."
        ) from None
    return observations


def modifier_names(project: dict[str, Any]) -> dict[str, list[str]]:
    """Behaviour -> the names of its sets of modifiers, in order."""
    names = {}
    for entry in project["behaviors_conf"].values():
        if isinstance(sets := entry.get("modifiers"), dict):
            ordered = sorted(sets, key=lambda place: (len(place), place))
            names[entry["code"].strip()] = [
                str(sets[place].get("name", "")) if isinstance(sets[place], dict) else ""
                for place in ordered
            ]
    return names


def _seconds(value: Any) -> float:
    if not math.isfinite(seconds := float(value)):
        raise ValueError(f"a time is {value}")
    return seconds


def _observation(
    name: str, record: dict[str, Any], is_state: dict[str, bool], where: str
) -> Observation:
    if record["type"] != "MEDIA":
        return Observation(name, [], [], events=[Event("", "", (), 0, 0)] * len(record["events"]))
    playlist = record["file"].get("1", [])
    if not isinstance(playlist, list) or not all(isinstance(path, str) for path in playlist):
        raise ValueError("its media are not a list of paths")
    media = record.get("media_info") or {}
    lengths = [_seconds(media.get("length", {}).get(path) or 0) or None for path in playlist]
    observation = Observation(name, playlist, lengths, _seconds(record.get("time offset") or 0))
    observation.other_players = any(record["file"][each] for each in record["file"] if each != "1")
    variables = record.get("independent_variables") or {}
    observation.variables = {column_key(key): str(value) for key, value in variables.items()}
    if record.get("media_creation_date_as_offset"):
        created = media["media_creation_time"]
        observation.clock_starts = [_seconds(created[path]) for path in playlist]
    first, last = (_seconds(t or 0) for t in record.get("observation time interval") or (0, 0))
    if first or last:
        observation.interval = first, last or math.inf
    marks = []
    for time, subject, code, modifiers, *rest in record["events"]:
        observation.predicted += bool(rest and PREDICTED.match(str(rest[0])))
        if (code := code.strip()) not in is_state:
            raise DataError(
                f"{where} has events of '{code}', which its ethogram lacks; add the behaviour in "
                "BORIS, so that it is known to be a state or a point."
            )
        values = tuple(value.strip() for value in (modifiers or "").split("|"))
        seconds = _seconds(time)
        event = Event((subject or "").strip() or NO_SUBJECT, code, values, seconds, seconds)
        marks.append(Mark(event, "" if is_state[code] else "POINT"))
    pair_up(observation, marks)
    return observation
