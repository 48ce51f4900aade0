"""Boxes from MOT text files: frame, id, left, top, width, height, perhaps confidence and class."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from apezoo import BoxesReader, Detections, Track, TrackSource
from apezoo.plugin_api import (
    DataError,
    FileBoxes,
    Table,
    TableFile,
    Unlinked,
    VideoInfo,
    column_key,
    read_bytes,
    walk,
)

SUFFIXES = (".txt", ".csv", ".tsv")
NEEDED_COLUMNS = 6
# Among rows that have no id, a box this sure starts a track.
THRESHOLD = 0.5
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_HEADINGS = (
    "frame.*|tracknumber",
    ".*id|track.*",
    "(bb|bbox)?(left|x|x1|xmin)",
    "(bb|bbox)?(top|y|y1|ymin)",
    "(bb|bbox)?(width|w)",
    "(bb|bbox)?(height|h)",
)


class MotBoxes(BoxesReader):
    def recognises(self, path: Path) -> bool:
        if path.is_file():
            suits = path.suffix.lower() in (*SUFFIXES, ".xlsx")
            return suits and (_is_blank(path) or _table(path) is not None)
        return any(_table(file) for file in _files(path).values() if not _is_blank(file))

    def read(self, path: Path) -> Mapping[str, TrackSource]:
        if path.is_file():
            # A fault in the only file is a wrong call, to be told before a model is loaded.
            _rows(path)
            return {path.stem: _File(path)}
        return {name: _File(file) for name, file in _files(path).items()}


class _File(FileBoxes):
    def tracks(self, info: VideoInfo) -> Sequence[Track]:
        rows = _rows(self.path)
        rows[:, 2:6] *= info.stretch * 2
        if len(rows) and (rows[:, 1] < 0).all():
            return _unlinked(rows).tracks(info)
        rows = rows[rows[:, 1] >= 0]
        places, classed = (len(np.unique(rows[:, at], axis=0)) for at in ([0, 1], [0, 1, 7]))
        if places == classed:
            return [_track(own, self.path) for own in _groups(rows, 1)]
        # Some trackers number each class's tracks afresh.
        return [
            replace(track, id=f"{kind[0, 7]:g}-{track.id}", category=f"class {kind[0, 7]:g}")
            for kind in _groups(rows, 7)
            for track in (_track(own, self.path) for own in _groups(kind, 1))
        ]


def _files(folder: Path) -> dict[str, Path]:
    """By the video's name. MOTChallenge keeps a video's boxes in NAME/gt/gt.txt, or under det."""
    files: dict[str, Path] = {}
    # In order, so that gt comes after det and replaces it.
    for name in sorted(walk(folder, SUFFIXES)):
        video = re.sub(r"(^|/)(gt/gt|det/det)$", "", name.rpartition(".")[0])
        if not video.endswith("gt/labels"):
            files[video or folder.name] = folder / name
    return files


def _is_blank(path: Path) -> bool:
    return path.stat().st_size < 16 and not read_bytes(path).strip(b" \r\n\xef\xbb\xbf")


def _table(path: Path) -> Table | None:
    def is_row(cells: list[str]) -> bool:
        return len(cells) >= NEEDED_COLUMNS and all(map(_NUMBER.fullmatch, cells[:NEEDED_COLUMNS]))

    return TableFile(path).headerless(is_row)


def _rows(path: Path) -> np.ndarray:
    """Frame from 0, id, left, top, right, bottom, confidence and class, in order of frame."""
    if _is_blank(path):
        return np.zeros((0, 8))
    if (table := _table(path)) is None:
        raise DataError(f"{path.name} has no rows of frame, id, left, top, width and height.")
    _check_preamble(table)
    values = []
    for number, cells in table.rows:
        if cells[0].startswith("#"):
            continue
        # The eighth column is a place in the world in MOT15, and a class in later versions.
        kind = "".join(cells[7:8]).removesuffix(".0")
        cells = [*cells[:6], "".join(cells[6:7]) or "1", kind if kind.isdecimal() else "-1"]
        if wrong := [cell for cell in cells if not _NUMBER.fullmatch(cell)]:
            raise table.fault(number, f"'{wrong[0][:40]}' is not a number; mend it.")
        row = [float(cell.replace(",", ".")) for cell in cells]
        if not (1 <= row[0] < 1e9 and row[0].is_integer() and row[1].is_integer()):
            raise table.fault(number, "MOT has whole ids, and counts frames from 1; renumber them.")
        if not (min(row[4:6]) >= 0 and max(map(abs, row[2:6])) < 1e6):
            raise table.fault(number, "a box needs a width and a height in pixels; mend it.")
        values.append(row)
    rows = np.array(values)
    if rows[:, 2:6].max() <= 1:
        raise DataError(f"{path.name} has boxes in shares of the frame; MOT needs pixels.")
    rows[:, 0] -= 1
    rows[:, 4:6] += rows[:, 2:4]
    if set(rows[:, 6]) == {0, 1}:
        # In ground truth this column is a flag, and 0 means that the box is to be ignored.
        rows = rows[rows[:, 6] == 1]
    return rows[np.argsort(rows[:, 0], kind="stable")]


def _check_preamble(table: Table) -> None:
    """What stands above the first good row may be a title, but no bad row or other layout."""
    for number, cells in enumerate(table.preamble, 1):
        comment = "".join(cells).startswith("#")
        if not comment and sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > 2:
            raise table.fault(number, "six numbers are needed; mend it.")
        keys = [column_key(cell) for cell in cells if cell]
        heads = not comment or {"x2", "xmax", "right", "xc", "cx"} & set(keys)
        if heads and len(keys) >= NEEDED_COLUMNS and not all(map(re.fullmatch, _HEADINGS, keys)):
            raise table.fault(
                number, "MOT's columns are frame, id, left, top, width, height; use that order."
            )


def _groups(rows: np.ndarray, column: int) -> list[np.ndarray]:
    rows = rows[np.argsort(rows[:, column], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(rows[:, column])) + 1) if len(rows) else []


def _track(rows: np.ndarray, path: Path) -> Track:
    rows = np.unique(rows, axis=0)
    frames, name, scores = rows[:, 0].astype(int), str(int(rows[0, 1])), rows[:, 6]
    if len(twice := frames[1:][np.diff(frames) == 0]):
        raise DataError(
            f"{path.name} has two boxes of id {name} on frame {twice[0] + 1}; keep one."
        )
    is_confidence = ((scores > 0) & (scores <= 1)).all() and (scores < 1).any()
    return Track(name, frames, rows[:, 2:6], "", float(scores.mean()) if is_confidence else None)


def _unlinked(rows: np.ndarray) -> Unlinked:
    if not ((rows[:, 6] > 0) & (rows[:, 6] <= 1)).any():
        rows[:, 6] = 1
    found = {
        int(own[0, 0]): Detections(own[:, 2:6], own[:, 6].clip(0, 1), [""] * len(own))
        for own in _groups(rows, 0)
    }
    # Blank frames have no rows, so the spacing of the others says which were examined.
    frames = np.array(list(found))
    step = max(int(np.gcd.reduce(np.diff(frames))), 1) if len(frames) > 2 else 1
    return Unlinked(found, range(frames[0] % step, frames[-1] + step + 1, step), THRESHOLD)
