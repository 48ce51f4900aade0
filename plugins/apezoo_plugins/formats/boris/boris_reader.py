"""BORIS projects and exports, one file or a folder of them."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from apezoo import Annotations, Behaviour, Ethogram, Reader
from apezoo.plugin_api import (
    EXPORTS,
    STORE,
    TABLE_SUFFIXES,
    DataError,
    Item,
    Source,
    TableFile,
    Video,
    is_blank,
    label_key,
    read_json,
    some,
    walk,
)
from apezoo_plugins.formats.boris.event_tables import export_observations, is_export
from apezoo_plugins.formats.boris.events import Observation
from apezoo_plugins.formats.boris.modifiers import Labeller
from apezoo_plugins.formats.boris.playlists import Piece, Playlist
from apezoo_plugins.formats.boris.project import (
    BORIS_SUFFIXES,
    modifier_names,
    project_ethogram,
    project_observations,
)
from apezoo_plugins.formats.table.label_columns import CAMERA

_NOTES = {
    "live": "Observations with no video are left out: {}.",
    "players": "Only the first player's videos are labelled in {}.",
    "unclosed": "Unclosed states are left out: {}; give each a start and a stop in BORIS.",
    "outside": "Events before the start or past the end of the video are left out: {}.",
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
    behaviours: dict[str, Behaviour] = field(default_factory=dict)
    modifiers: dict[str, list[str]] = field(default_factory=dict)


class Boris(Reader):
    priority = 10
    keeps_spelling = True
    options = ("modifier", "subjects")

    def recognises(self, source: Source) -> bool:
        if source.path.is_file():
            return _is_project(source.path) or source.table_file.has(is_export)
        return any(_is_project(path) or _is_export(TableFile(path)) for path in _files(source.path))

    def read_ethogram(self, path: Path) -> Ethogram | None:
        return project_ethogram(read_json(path), path.stem) if _is_project(path) else None

    def read(self, source: Source) -> Annotations:
        coding = _gather(source)
        notes: dict[str, list[str]] = defaultdict(list)
        notes["live"] = [f"'{o.name}'" for o in coding.observations if o.events and not o.playlist]
        filmed = [o for o in coding.observations if o.playlist and (o.events or o.unclosed)]
        found = source.find_videos(path for each in filmed for path in each.playlist)
        events = [event for each in filmed for event in (*each.events, *each.unclosed)]
        labeller = Labeller(source, events, coding.modifiers)
        # An event counts once, though it is in both the tabular and the aggregated export.
        placed: Counter[Placed] = Counter()
        for observation in filmed:
            here = _place(observation, found, labeller, source, notes)
            for key, count in here.items():
                placed[key] = max(placed[key], count)
        annotations = Annotations({video.name: video for video in found.values()}, [])
        annotations.coded = Counter(name for key in placed.elements() for name in key.labels)
        for _, _, labels, pieces in placed:
            annotations.items += [Item(video, labels, seconds) for video, seconds in pieces]
        if coding.behaviours:
            annotations.ethogram = Ethogram("boris", tuple(coding.behaviours.values()))
        _group(filmed, found)
        for kind, message in _NOTES.items():
            if notes[kind]:
                source.note(message.format(some(notes[kind])))
        return annotations


def _is_project(path: Path) -> bool:
    return path.name.lower().endswith(BORIS_SUFFIXES)


def _is_export(file: TableFile) -> bool:
    with suppress(DataError):
        return file.has(is_export)
    return False


def _files(folder: Path) -> list[Path]:
    """Without a model's own exported predictions, which count as labels only when named."""
    files = [folder / name for name in walk(folder, (*BORIS_SUFFIXES, *TABLE_SUFFIXES))]
    parents = {file.parent for file in files} - {folder}
    exported = {each for each in parents if each.name == EXPORTS and (each.parent / STORE).is_dir()}
    return [file for file in files if file.parent not in exported]


def _gather(source: Source) -> Coding:
    coding = Coding()
    paths = _files(source.path) if source.path.is_dir() else [source.path]
    for path in filter(_is_project, paths):
        project = read_json(path)
        coding.observations += project_observations(project, path.name)
        coding.behaviours |= {each.name: each for each in project_ethogram(project, path.name)}
        coding.modifiers |= modifier_names(project)
    in_projects = {(each.name, path) for each in coding.observations for path in each.playlist}
    others = []
    for path in (path for path in paths if not _is_project(path)):
        file = source.table_file if path == source.path else TableFile(path)
        if not _is_export(file):
            others.append(path.name)
            continue
        for table in file.tables(is_export):
            # A project is never older than an export of it.
            coding.observations += [
                each
                for each in export_observations(table)
                if not any((each.name, media) in in_projects for media in each.playlist)
            ]
    if others:
        source.note(f"These are not readable as BORIS exports, and are left out: {some(others)}.")
    return coding


def _place(
    observation: Observation,
    found: dict[str, Video],
    labeller: Labeller,
    source: Source,
    notes: dict[str, list[str]],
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
    placed: Counter[Placed] = Counter()
    for event in filter(labeller.wanted, observation.unclosed):
        notes["unclosed"].append(f"{event.code} at {event.start:g} s in '{name}'")
    for event in filter(labeller.wanted, observation.events):
        labels, pieces = labeller.labels(event), playlist.pieces(event)
        if labels and pieces:
            placed[Placed(name, event.subject, labels, tuple(pieces))] += 1
        else:
            kind = "outside" if labels else "unset"
            notes[kind].append(f"{event.code} at {event.start:g} s in '{name}'")
    return placed


def _group(observations: list[Observation], found: dict[str, Video]) -> None:
    """An independent variable such as Camera or Site is the group of an observation's videos."""
    for observation in sorted(observations, key=lambda each: each.name):
        values = (observation.variables.get(key, "").strip() for key in CAMERA)
        if camera := next((value for value in values if not is_blank(value)), None):
            for path in observation.playlist:
                found[path].group = found[path].group or label_key(camera)
