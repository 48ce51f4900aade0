"""BORIS projects and exports, one file or a folder of them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from apezoo import Annotations, Behaviour, Ethogram, Reader
from apezoo.plugin_api import (
    TABLE_SUFFIXES,
    Item,
    Source,
    Video,
    path_parts,
    read_json,
    some,
)
from apezoo_plugins.formats.boris.event_tables import export_observations, is_export
from apezoo_plugins.formats.boris.events import NO_SUBJECT, Event, Observation
from apezoo_plugins.formats.boris.modifiers import Labeller
from apezoo_plugins.formats.boris.playlists import Piece, Playlist
from apezoo_plugins.formats.boris.project import (
    BORIS_SUFFIXES,
    modifier_names,
    project_ethogram,
    project_observations,
)
from apezoo_plugins.formats.table.headings import name_camera

_NOTES = {
    "live": "Observations with no video are left out: {}.",
    "players": "Only the first player's videos are labelled in {}.",
    "unclosed": "Unclosed states are left out: {}; give each a start and a stop in BORIS.",
    "outside": "Events before the start or past the end of the video are left out: {}.",
    "astray": "Events whose time is not in the video that their row names are left out: {}.",
    "unset": "Events with no value for the chosen modifier are left out: {}.",
}


class Placed(NamedTuple):
    observation: str
    subject: str
    labels: tuple[str, ...]
    pieces: tuple[Piece, ...]


@dataclass
class Coding:
    observations: list[Observation] = field(default_factory=list)
    in_projects: list[Observation] = field(default_factory=list)
    behaviours: dict[str, Behaviour] = field(default_factory=dict)
    modifiers: dict[str, list[str]] = field(default_factory=dict)


class Boris(Reader):
    priority = 10
    keeps_spelling = True
    options = ("modifier", "subjects")
    suffixes = (*BORIS_SUFFIXES, *TABLE_SUFFIXES)

    def recognises(self, source: Source) -> bool:
        return _is_project(source.path) or source.table_file.has(is_export)

    def read_ethogram(self, path: Path) -> Ethogram | None:
        return project_ethogram(read_json(path), path.stem) if _is_project(path) else None

    def read(self, source: Source) -> Annotations:
        coding = _gather(source)
        notes: dict[str, list[str]] = defaultdict(list)
        notes["live"] = [f"'{o.name}'" for o in coding.observations if o.events and not o.playlist]
        # People make observations in bulk, so an empty one is watched only if it says so.
        filmed = [
            o for o in coding.observations if o.playlist and (o.events or o.unclosed or o.reviewed)
        ]
        found = source.find_videos(path for each in filmed for path in each.playlist)
        filmed = _without_stale_exports(filmed, coding, found)
        annotations = Annotations({video.name: video for video in found.values()}, [])
        events = [event for each in filmed for event in (*each.events, *each.unclosed)]
        labeller = Labeller(source, events, coding.modifiers)
        # An event counts once, though it is in both the tabular and the aggregated export.
        placed: Counter[Placed] = Counter()
        for observation in filmed:
            here = _place(observation, found, labeller, source, notes, annotations)
            for key, count in here.items():
                placed[key] = max(placed[key], count)
        annotations.coded = Counter(name for key in placed.elements() for name in key.labels)
        items = (
            Item(video, labels, seconds, subject="" if subject == NO_SUBJECT else subject)
            for _, subject, labels, pieces in placed
            for video, seconds in pieces
        )
        annotations.items = list(dict.fromkeys(items))
        if coding.behaviours:
            annotations.ethogram = Ethogram("boris", tuple(coding.behaviours.values()))
        _name_cameras(filmed, found, source)
        for kind, message in _NOTES.items():
            if notes[kind]:
                source.note(message.format(some(notes[kind])))
        return annotations


def _is_project(path: Path) -> bool:
    return path.name.lower().endswith(BORIS_SUFFIXES)


def _gather(source: Source) -> Coding:
    coding = Coding()
    for path in source.files:
        if _is_project(path):
            project = read_json(path)
            observations = project_observations(project, path.name)
            coding.in_projects += observations
            coding.behaviours |= {each.name: each for each in project_ethogram(project, path.name)}
            coding.modifiers |= modifier_names(project)
        else:
            tables = source.open(path).tables(is_export)
            observations = [each for table in tables for each in export_observations(table, source)]
        for each in observations:
            each.playlist = [source.name_in(path, name) for name in each.playlist]
            if each.predicted and not (each.reviewed or source.reviewed):
                source.unreviewed[path.name] += each.predicted
            else:
                coding.observations.append(each)
    return coding


def _without_stale_exports(
    observations: list[Observation], coding: Coding, found: dict[str, Video]
) -> list[Observation]:
    """A project is never older than an export of it, though its videos may have moved since."""

    def keys(each: Observation) -> set[tuple[str, str]]:
        return {(each.name, found[path].name if path in found else path) for path in each.playlist}

    own = {id(each) for each in coding.in_projects}
    saved = {key for each in coding.in_projects for key in keys(each)}
    return [each for each in observations if id(each) in own or not keys(each) & saved]


def _place(
    observation: Observation,
    found: dict[str, Video],
    labeller: Labeller,
    source: Source,
    notes: dict[str, list[str]],
    annotations: Annotations,
) -> Counter[Placed]:
    name, playlist = observation.name, Playlist(observation, found)
    if playlist.fault:
        source.note(
            f"The events of '{name}' cannot be placed in its playlist, as {playlist.fault}; "
            "name the folder of its videos with --videos, or give the .boris project.",
            fatal=True,
        )
    if observation.other_players:
        notes["players"].append(f"'{name}'")
    observed = playlist.stretches(*observation.interval or ())
    annotations.observed += [Item(video, (), seconds) for video, seconds in observed]
    if not observation.interval:
        annotations.watched |= {video: annotations.videos[video] for video, _ in observed}
    for event in filter(labeller.wanted, observation.unclosed):
        notes["unclosed"].append(f"{event.code} at {event.start:g} s in '{name}'")
    if observation.unclosed:
        # Alternate key presses pair up, so after one slip any of the gaps may be a bout.
        annotations.unsure += [Item(video, ()) for video, _ in observed]
    placed: Counter[Placed] = Counter()
    for event in observation.events:
        labels, pieces = labeller.labels(event), playlist.pieces(event)
        fault = "unset" if not labels else "outside" if not pieces else ""
        fault = fault or ("astray" if _is_astray(event, pieces, playlist) else "")
        if labeller.wanted(event) and not fault:
            placed[Placed(name, event.subject, labels, tuple(pieces))] += 1
            continue
        annotations.unsure += [Item(video, (), seconds) for video, seconds in pieces]
        if labeller.wanted(event):
            notes[fault].append(f"{event.code} at {event.start:g} s in '{name}'")
    return placed


def _is_astray(event: Event, pieces: list[Piece], playlist: Playlist) -> bool:
    """Whether its row names one video of the playlist, and its time lies well inside another."""
    if len(playlist.videos) < 2 or not (leaf := path_parts(event.media)[-1:]):
        return False
    start, end = event.start - playlist.offset - 1, event.end - playlist.offset + 1
    near = {name for name, _ in playlist.stretches(start, end)} | {name for name, _ in pieces}
    return not any(
        path_parts(path)[-1:] == leaf or video.name.casefold().endswith(leaf)
        for path, video in zip(playlist.paths, playlist.videos, strict=True)
        if video.name in near
    )


def _name_cameras(observations: list[Observation], found: dict[str, Video], source: Source) -> None:
    """An independent variable such as Camera or Site is the group of an observation's videos."""
    chosen = source.columns.get("camera", ())
    keys = {
        name_camera(found[path], observation.variables, chosen): None
        for observation in sorted(observations, key=lambda each: each.name)
        for path in observation.playlist
    }
    if used := [key for key in keys if key]:
        source.taken.setdefault("BORIS's variables", {})["camera"] = used
