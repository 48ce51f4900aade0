"""Rows of a labels table that also give the animal's extent over the bout."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from apezoo import Track
from apezoo.plugin_api import Item, Source, Table, Video, VideoError, numbers, probe, some
from apezoo_plugins.formats.table.headings import BOX, Roles

Box = tuple[float, float, float, float]


def row_boxes(table: Table, roles: Roles, source: Source) -> list[Box | None]:
    sized = "width" in roles and "right" not in roles
    sides = ("left", "top", *(("width", "height") if sized else ("right", "bottom")))
    if not all(side in roles for side in sides):
        _note_unread(table, source)
        return [None] * len(table.rows)
    columns = [roles[side][0] for side in sides]
    boxes: list[Box | None] = []
    for (row, _), *values in zip(table.rows, *numbers(table, columns), strict=True):
        given = [value for value in values if value is not None]
        if len(given) == 4 and sized:
            given[2:] = given[0] + given[2], given[1] + given[3]
        if given and (len(given) < 4 or given[2] <= given[0] or given[3] <= given[1]):
            raise table.fault(row, "the box has no area; give left, top, right and bottom.")
        boxes.append((given[0], given[1], given[2], given[3]) if given else None)
    return boxes


def _note_unread(table: Table, source: Source) -> None:
    """`x` and `y` may be a corner, a centre or the camera's place, so they are not guessed at."""
    sides = [
        heading
        for heading, key in zip(table.header, table.keys, strict=True)
        if key in BOX
        or re.fullmatch(r"(b?box)?(c?[xy]|[xy]cent(re|er)|[wh])|bbox|boundingbox", key)
    ]
    if len(sides) > 2 or {"bbox", "boundingbox"} & set(table.keys):
        source.note(
            f"{table.name}: these columns are not read as a box, so whole frames are used: "
            f"{some(sides)}; for boxes, give left, top, right and bottom."
        )


def boxed_items(video: Video, bouts: list[tuple[Item, Box]], source: Source) -> list[Item]:
    """Give the video a track for each animal, and each bout its frames."""
    # With no track named, rows are of one animal only if their boxes are the same.
    bouts = [
        (replace(item, track=item.track or "box " + " ".join(f"{side:g}" for side in box)), box)
        for item, box in bouts
    ]
    try:
        info = probe(video.path) if video.path else None
    except VideoError as error:
        source.note(str(error), fatal=True)
        info = None
    if info is None:
        return [item for item, _ in bouts]
    items = []
    runs: dict[str, list[tuple[int, int, Box]]] = defaultdict(list)
    for item, box in bouts:
        start, end = item.seconds or (0.0, info.duration)
        first, last = map(int, info.frames_at(np.array([start, end - 1 / info.frame_rate])))
        last = max(first, last)
        items.append(replace(item, seconds=(start, end), frames=(first, last)))
        runs[str(item.track)].append((first, last, box))
    video.tracks = {name: _track(name, runs[name]) for name in sorted(runs)}
    return items


def _track(name: str, runs: list[tuple[int, int, Box]]) -> Track:
    """Where an animal's bouts overlap, its box spans both."""
    begin, end = min(run[0] for run in runs), max(run[1] for run in runs)
    boxes = np.full((end - begin + 1, 4), np.nan)
    for first, last, box in runs:
        part = boxes[first - begin : last - begin + 1]
        part[:, :2], part[:, 2:] = np.fmin(part[:, :2], box[:2]), np.fmax(part[:, 2:], box[2:])
    seen = np.flatnonzero(~np.isnan(boxes[:, 0]))
    return Track(name, seen + begin, boxes[seen])
