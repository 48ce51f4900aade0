"""The user's own coding of videos that have results, from any file of labels.

What a file says is kept in the folder's `coding/`, by footage, so that it still counts when the
file or the videos are out of reach. It is read again whenever it, or the list of videos, changes.
"""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from apezoo.console import say
from apezoo.errors import DataError, OutputError, some
from apezoo.files.text import read_json
from apezoo.results.corrections import content_key
from apezoo.results.lanes import Span, flattened
from apezoo.results.resolution import Coding
from apezoo.results.store_layout import save_json
from apezoo.storage import digest, fingerprint
from apezoo.video.path_matching import PathMatcher

if TYPE_CHECKING:
    from apezoo.labels.annotations import Item, Video
    from apezoo.results.findings import Results

CODING = "coding"
PROJECTS = (".boris", ".eaf")


def add_coding(results: "Results", source: Path, reading: dict[str, Any]) -> None:
    """From now on, this file counts in every table of the folder."""
    source = source.expanduser().resolve()
    if inside := source.parent == results.folder.resolve():
        name = source.name
    else:
        name = f"{source.name}-{digest(source)[:6]}"
    given = {k: str(v.absolute()) if isinstance(v, Path) else v for k, v in reading.items() if v}
    kept = {"source": source.name if inside else str(source), "reading": given}
    save_json(results.folder / CODING / f"{name}.json", _read(results, kept))


def read_coding(results: "Results") -> dict[str, Coding]:
    """By video. Where two files code one video, the one that was saved last is taken."""
    folder, files = results.folder, []
    records = {file: read_json(file) for file in (folder / CODING).glob("[!.]*.json")}
    for path in folder.glob("[!.]*"):
        if path.suffix.lower() in PROJECTS:
            record = {"source": path.name, "reading": {}}
            records.setdefault(folder / CODING / f"{path.name}.json", record)
    for file, kept in sorted(records.items()):
        if (source := folder / kept["source"]).exists():
            if kept.get("state") != _state(results, source):
                kept = _read(results, kept)
                with suppress(OutputError):
                    save_json(file, kept)
        elif not Path(kept["source"]).is_absolute():
            continue
        files.append(kept)
    coded: dict[str, dict[str, Any]] = {}
    for kept in sorted(files, key=lambda kept: kept["saved"]):
        coded |= kept["videos"]
    return {name: _coding(**coded[key]) for name, key in results.footage.items() if key in coded}


def _coding(events: list[list], whole: bool) -> Coding:
    subjects = defaultdict(list)
    for subject, *event in events:
        subjects[subject].append(tuple(event))
    lanes = {}
    for subject, own in subjects.items():
        points = [Span(start, end, tuple(names)) for start, end, *names in own if start == end]
        spans = sorted(flattened(own, 0, max(event[1] for event in own)) + points)
        lanes[subject] = [span._replace(source="coding") for span in spans]
    return Coding(lanes, whole)


def _state(results: "Results", source: Path) -> str:
    if source.is_dir():
        content: object = [(path, path.stat().st_mtime_ns) for path in sorted(source.rglob("*"))]
    else:
        content = fingerprint(source)
    return digest(content, results.footage)


def _read(results: "Results", kept: dict[str, Any]) -> dict[str, Any]:
    from apezoo.labels.label_files import read_annotations

    source, reading = results.folder / kept["source"], dict(kept["reading"])
    if not Path(reading.get("videos", source / "?")).is_dir():
        reading["videos"] = results.root if results.root.is_dir() else None
    annotations = read_annotations(source, classes=results.ethogram, **reading)
    videos = {**annotations.watched, **annotations.videos}
    for problem in annotations.problems:
        # Training needs every video at hand and some label, and tables need neither.
        if problem.fatal and not re.search("cannot be found|no labelled", problem.message):
            raise DataError(problem.message)
        if not problem.fatal:
            say(problem.message)
    names = _result_names(results, videos)
    if unmatched := sorted(videos.keys() - names.keys()):
        say(f"{source.name} codes videos that have no results here: {some(unmatched, 3)}.")
    found: dict[str, dict[str, Any]] = {
        results.footage[name]: {"events": [], "whole": written in annotations.watched}
        for written, name in names.items()
    }
    items = defaultdict(list)
    for item in annotations.events:
        items[item.video].append(item)
    for written, name in names.items():
        coded, video = found[results.footage[name]], results[name]
        for item in items[written]:
            start, end = item.seconds or (0, video.duration_s)
            if item.frames and video.frames:
                first, last = video.times.take(item.frames, mode="clip")
                start, end = first, last + 1 / video.frame_rate
            coded["whole"] |= not (item.seconds or item.frames)
            edges = (round(1000 * min(edge, video.duration_s)) for edge in (start, end))
            if start == end or start < video.duration_s:
                coded["events"].append([_subject(item), *edges, *item.behaviours])
    facts = {"state": _state(results, source), "saved": source.stat().st_mtime, "videos": found}
    return kept | facts


def _subject(item: "Item") -> str:
    """An export's `track 1` is the model's track again; no other subject is taken for one."""
    name = item.subject or item.track or ""
    return f"subject {name}" if name.isdigit() else name.removeprefix("track ")


def _result_names(results: "Results", videos: dict[str, "Video"]) -> dict[str, str]:
    """By what is in a file where it is at hand, and otherwise by its path."""
    by_footage = {key: name for name, key in results.footage.items()}
    matcher = PathMatcher({name: results.root / name for name in results.footage})
    names = {}
    for written, video in videos.items():
        if video.path:
            name = by_footage.get(content_key(fingerprint(video.path)))
        else:
            match = matcher.match(written)
            name = match.videos[0] if len(match.videos) == 1 and not match.unconfirmed else None
        if name:
            names[written] = name
    return names
