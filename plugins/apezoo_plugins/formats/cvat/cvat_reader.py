"""Behaviours from an attribute of CVAT's tracks."""

import re
from collections.abc import Iterator
from contextlib import suppress

from apezoo import Annotations, Reader
from apezoo.plugin_api import (
    DataError,
    Item,
    Source,
    Video,
    VideoError,
    column_key,
    frame_clock,
    is_blank,
    label_key,
    probe,
    some,
)
from apezoo_plugins.formats.cvat.cvat_files import Drawn, Task, is_cvat, read_task

LABEL = "label"
_USUAL = re.compile(r"behaviours?|action|activity")
_UNSET = ("false", "__undefined__")


class Cvat(Reader):
    priority = 15
    suffixes = (".xml",)

    def recognises(self, source: Source) -> bool:
        return is_cvat(source.path)

    def read(self, source: Source) -> Annotations:
        tasks = {path: read_task(path, path.stem) for path in source.files}
        names = {path: source.name_in(path, task.video) for path, task in tasks.items()}
        found = source.find_videos(names.values())
        annotations = Annotations({}, [])
        for path, task in tasks.items():
            video = found[names[path]]
            if not (chosen := _chosen(task, path.name, source)):
                continue
            if annotations.videos.setdefault(video.name, video).tracks:
                source.note(f"Two CVAT files are of {video.name}; remove one.", fatal=True)
                continue
            info = None
            with suppress(VideoError):
                info = probe(video.path) if video.path else None
            video.tracks = {track.id: track for track in task.tracks_in(info)}
            annotations.items += (i for t in task.tracks for i in _items(video, t, chosen))
        return annotations


def _chosen(task: Task, file: str, source: Source) -> list[str]:
    """The attributes that hold behaviours; `label` stands for the track's own."""
    names = {LABEL: None} | {n: None for t in task.tracks for each in t.attributes for n in each}
    wanted = set(map(column_key, source.columns.get("behaviour", ())))
    chosen = [name for name in names if column_key(name) in wanted] or [
        name for name in names if _USUAL.fullmatch(column_key(name))
    ]
    if task.tracks and not chosen:
        message = (
            f"{file} has no attribute of behaviours; name one with --column behaviour=NAME, from "
            f"{some(names, 12)}, or give the file to --boxes."
        )
        if source.path.is_file():
            raise DataError(message)
        source.note(message)
    elif chosen:
        unread = [name for name in names if name not in chosen]
        source.taken[file] = {"behaviour": chosen} | ({"unread": unread} if unread else {})
    return chosen


def _items(video: Video, drawn: Drawn, chosen: list[str]) -> Iterator[Item]:
    def labels(at: int) -> tuple[str, ...]:
        values = {LABEL: drawn.label} | drawn.attributes[at]
        said = ((name, values.get(name, "")) for name in chosen)
        # A ticked box names its own behaviour.
        return tuple(
            label_key(name if value.lower() == "true" else value)
            for name, value in said
            if not (is_blank(value) or value.lower() in _UNSET)
        )

    runs: list[tuple[tuple[str, ...], int, int]] = []
    for at, (first, last) in enumerate(zip(drawn.frames, drawn.lasts, strict=True)):
        if (names := labels(at)) and runs and runs[-1][::2] == (names, first - 1):
            first = runs.pop()[1]
        runs += [(names, first, last)] if names else []
    if drawn.boxes:
        yield from (Item(video.name, names, None, drawn.id, (a, b)) for names, a, b in runs)
    elif runs:
        # A track of points, as KABR keeps its behaviours, labels the whole frame.
        clock = frame_clock(video)
        for names, first, last in runs:
            yield Item(video.name, names, (clock(first), clock(last + 1)), subject=drawn.id)
