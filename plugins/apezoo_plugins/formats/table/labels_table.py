"""A table with a row for each labelled clip or bout."""

import re
from collections import defaultdict
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from apezoo import Annotations, Reader
from apezoo.plugin_api import (
    TABLE_SUFFIXES,
    DataError,
    Item,
    Source,
    Split,
    Table,
    TableFile,
    Video,
    is_blank,
    label_key,
    number,
    numbers,
    some,
    split_named,
)
from apezoo_plugins.formats.table import label_columns as columns
from apezoo_plugins.formats.table.boxed_bouts import Box, boxed_items, row_boxes

_UNREAD_TIME = re.compile(
    r"(start|end|stop|onset|begin)(time|frame|ms|min|millis)\w*|frame(start|end)"
)
_EDGE = re.compile(r"start|begin|onset|stop|^end|end(s|sec|time|frame)?$|^t[012]$")
_MOMENT = re.compile(r"time|^t$|^sec|frame|temps|zeit")


class Entry(NamedTuple):
    table: Table
    row: int
    video: str
    labels: columns.Labels
    seconds: tuple[float, float] | None
    group: str
    split: Split | None
    track: str
    box: Box | None


class LabelsTable(Reader):
    priority = -10

    def recognises(self, source: Source) -> bool:
        if source.path.is_dir():
            return bool(self._files_in(source.path))
        return self.holds_labels(source.table_file, sure=True)

    def holds_labels(self, file: TableFile, *, sure: bool) -> bool:
        """A file that is `sure` to be meant as labels needs only a column of videos."""
        return file.has(columns.is_header if sure else columns.is_labelled_header)

    def tables(self, file: TableFile) -> list[Table]:
        return file.tables(columns.is_labelled_header) or file.tables(columns.is_header)

    def files(self, source: Source) -> list[TableFile]:
        return self._files_in(source.path) if source.path.is_dir() else [source.table_file]

    def read(self, source: Source) -> Annotations:
        files = self.files(source)
        if len(files) > 1 and not all(split_named(file.path.stem) for file in files):
            names = some(file.path.name for file in files)
            raise DataError(f"{source.path} holds several tables ({names}); give the one to read.")
        tables = [table for file in files for table in self.tables(file)]
        entries = [entry for table in tables for entry in _entries(table, source)]
        if unlabelled := [str(entry.row) for entry in entries if entry.labels is None]:
            source.note(f"Rows with no behaviour are left out: {some(unlabelled)}.")
        entries = [entry for entry in entries if entry.labels is not None]
        found = source.find_videos(entry.video for entry in entries)
        by_video: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            by_video[found[entry.video].name].append(entry)
        annotations = Annotations({video.name: video for video in found.values()}, [])
        conflicts: list[str] = []
        for name, rows in by_video.items():
            conflicts += _describe(annotations.videos[name], rows)
            annotations.items += _items(annotations.videos[name], rows, source)
        for message in conflicts[:5]:
            source.note(message, fatal=True)
        _settle_groups(annotations, tables, source)
        return annotations

    def _files_in(self, folder: Path) -> list[TableFile]:
        files = []
        for path in sorted(folder.iterdir()):
            if path.suffix.lower() in TABLE_SUFFIXES and not path.name.startswith((".", "~$")):
                sure = path.stem.lower() == "labels" or bool(split_named(path.stem))
                with nullcontext() if sure else suppress(DataError):
                    if self.holds_labels(file := TableFile(path), sure=sure):
                        files.append(file)
        return files


def _entries(table: Table, source: Source) -> list[Entry]:
    group = table.column(*columns.GROUP, *columns.CAMERA)
    fields = zip(
        (row for row, _ in table.rows),
        _names(table),
        columns.row_labels(table, source),
        _seconds(table),
        table.cells(group),
        _splits(table, source),
        table.cells(table.column(*columns.TRACK)),
        row_boxes(table, source),
        strict=True,
    )
    entries = [Entry(table, *row) for row in fields]
    for entry in entries:
        if entry.labels is not None and (not entry.video or "\n" in entry.video):
            raise table.fault(entry.row, "the behaviour has no one video; name it on every row.")
    return entries


def _names(table: Table) -> list[str]:
    names = table.cells(table.column(*columns.VIDEO))
    folders = table.cells(table.column(*columns.FOLDER))
    return [
        f"{folder}/{name}" if folder and name and not {"/", "\\"} & {*name} else name
        for folder, name in zip(folders, names, strict=True)
    ]


def _splits(table: Table, source: Source) -> list[Split | None]:
    column = table.column(*columns.SPLIT)
    cells = table.cells(column)
    meant = {cell: split_named(cell) for cell in set(cells)}
    if column is None or (table.keys[column] != "split" and not any(meant.values())):
        # Parts of one data set may be sheets or files named train and test.
        in_folder = table.name.rpartition(".")[0] if source.path.is_dir() else ""
        return [split_named(table.sheet) or split_named(in_folder)] * len(cells)
    for (row, _), cell in zip(table.rows, cells, strict=True):
        if meant[cell] is None and not is_blank(cell):
            raise table.fault(row, f"'{cell}' is no split; write train, validation or test.")
    return [meant[cell] for cell in cells]


def _seconds(table: Table) -> list[tuple[float, float] | None]:
    first = table.column(*columns.START, *columns.MOMENT)
    last = table.column(*columns.END)
    length = table.column(*columns.DURATION) if first is not None and last is None else None
    if first is None or (last is None and length is None):
        for place, heading in enumerate(table.header):
            if place not in (first, last) and _holds_times(table, place, timed=first is not None):
                raise DataError(
                    f"{table.name} has a column '{heading}', but times are read in seconds or as "
                    "hh:mm:ss; give them so, under start and end, or remove the column."
                )
    spans: list[tuple[float, float] | None] = []
    for (row, _), start, end, duration in zip(
        table.rows, *numbers(table, [first, last, length]), strict=True
    ):
        if start is None:
            if end is not None:
                raise table.fault(row, "there is an end but no start; give both, or neither.")
            spans.append(None)
            continue
        if end is None:
            if last is not None:
                raise table.fault(
                    row, "there is a start but no end; give one, equal to the start for a point."
                )
            end = round(start + (duration or 0), 6)
        if not 0 <= start <= end:
            raise table.fault(row, f"{start:g} s to {end:g} s is no stretch of a video; mend it.")
        spans.append((start, end))
    return spans


def _holds_times(table: Table, place: int, *, timed: bool) -> bool:
    """Whether this column, which is not read, seems to say when in its video each row is."""
    key = table.keys[place]
    if _UNREAD_TIME.fullmatch(key) or (timed and re.match("(bout)?(duration|length)", key)):
        return True
    if not (edge := _EDGE.search(key)) and (timed or not _MOMENT.search(key)):
        return False
    pairs = zip(_names(table), table.cells(place), strict=True)
    given = {(video, number(cell)) for video, cell in pairs if not is_blank(cell)}
    values = {value for _, value in given}
    # Columns of 0 and 1 are behaviours, and a time of day is the same on all of a video's rows.
    if None in values or values <= {0, 1}:
        return False
    clocks = any(":" in cell for cell in table.cells(place))
    return bool(edge and (timed or not clocks)) or len(given) > len({video for video, _ in given})


def _describe(video: Video, rows: list[Entry]) -> list[str]:
    """Give a video its group and split, and return what its rows disagree about."""
    groups = {label_key(e.group): e for e in reversed(rows) if not is_blank(e.group)}
    splits = {entry.split: entry for entry in reversed(rows) if entry.split}
    video.group, video.split = min(groups, default=None), min(splits, default=None)
    if len(rows) == 1:
        return []
    kinds = {"timed" if e.seconds else "whole clip": e for e in rows if not e.box}
    disputes = (
        (splits, "is in two splits", "keep each video in one"),
        (groups, "is in two groups", "give each video one"),
        (kinds, "has rows with and without times", "give each a start and an end"),
        ({e.table.name: e for e in rows}, "is in two tables", "keep its labels in one"),
    )
    return [
        f"{video.name} {fault} ({some(sorted(f'{k}: row {e.row}' for k, e in found.items()))}); "
        f"{cure}."
        for found, fault, cure in disputes
        if len(found) > 1
    ]


def _items(video: Video, rows: list[Entry], source: Source) -> list[Item]:
    items = [Item(video.name, row.labels or (), row.seconds) for row in rows if not row.box]
    boxed = [
        (Item(video.name, row.labels or (), row.seconds, row.track), row.box)
        for row in rows
        if row.box
    ]
    return items + boxed_items(video, boxed, source) if boxed else items


def _settle_groups(annotations: Annotations, tables: list[Table], source: Source) -> None:
    """A `group` column binds the split; a camera or site column gives way to a given one."""
    if any(table.column(*columns.GROUP) is not None for table in tables):
        return
    videos = annotations.videos.values()
    placed = {(video.group, video.split) for video in videos if video.group and video.split}
    if len(placed) > len({group for group, _ in placed}):
        source.note("The given split has one camera or site on two sides, which flatters scores.")
        for video in videos:
            video.group = None
