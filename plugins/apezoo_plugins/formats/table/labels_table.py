"""A table with a row for each labelled clip or bout."""

import re
from collections import defaultdict
from pathlib import Path

from apezoo import Annotations, Reader
from apezoo.plugin_api import (
    TABLE_SUFFIXES,
    Item,
    Source,
    Split,
    Table,
    Video,
    frame_clock,
    is_blank,
    some,
    split_named,
)
from apezoo_plugins.formats.table import headings
from apezoo_plugins.formats.table.behaviour_cells import row_labels
from apezoo_plugins.formats.table.bout_times import paired, row_spans
from apezoo_plugins.formats.table.boxed_bouts import boxed_items, row_boxes
from apezoo_plugins.formats.table.result_rows import keep_reviewed
from apezoo_plugins.formats.table.unread_columns import refuse_unread
from apezoo_plugins.formats.table.video_rows import Entry, describe

_VIDEO_COMMENT = re.compile(r"#\s*video[ _]?(?:name|file)?\s*[:=]\s*(.+)", re.IGNORECASE)


class LabelsTable(Reader):
    priority = -10
    options = ("time_unit",)
    suffixes = TABLE_SUFFIXES

    def recognises(self, source: Source) -> bool:
        # A file that is sure to be meant as labels needs only a column of videos.
        stem = source.path.stem.lower()
        sure = bool(source.files or source.alone or stem == "labels" or split_named(stem))
        return source.table_file.has(
            lambda keys: headings.is_header(keys, source, labelled=not sure)
        ) or bool(_of_one_video(source.path, source))

    def tables(self, path: Path, source: Source) -> list[Table]:
        file = source.open(path)
        return (
            file.tables(lambda keys: headings.is_header(keys, source, labelled=True))
            or _of_one_video(path, source)
            or file.tables(lambda keys: headings.is_header(keys, source, labelled=False))
        )

    def standing(self, entries: list[Entry], source: Source) -> list[Entry]:
        """Those that no other row overrules."""
        return entries

    def read(self, source: Source) -> Annotations:
        entries, binding = [], False
        for path in source.files:
            for table in self.tables(path, source):
                if path != source.path:
                    table.name = table.name.replace(
                        path.name, path.relative_to(source.path).as_posix(), 1
                    )
                if keep_reviewed(table, path, source):
                    roles = headings.find_roles(table, source)
                    entries += _entries(table, roles, path, source)
                    keys = (table.keys[at] for at in roles.get("camera", ()))
                    binding |= any(re.fullmatch(headings.GROUP, key) for key in keys)
        entries = self.standing(entries, source)
        if unlabelled := [str(entry.row) for entry in entries if entry.labels is None]:
            source.note(f"Rows with no behaviour are left out: {some(unlabelled)}.")
        entries = [entry for entry in entries if entry.labels is not None]
        found = source.find_videos(entry.video for entry in entries)
        by_video: dict[str, list[Entry]] = defaultdict(list)
        for entry in _uncommented(entries, found, source):
            by_video[found[entry.video].name].append(entry)
        annotations = Annotations({video.name: video for video in found.values()}, [])
        conflicts: list[str] = []
        for name, rows in by_video.items():
            conflicts += describe(annotations.videos[name], rows)
            annotations.items += _items(annotations.videos[name], rows, source)
        for message in conflicts[:5]:
            source.note(message, fatal=True)
        if not binding:
            _yield_to_split(annotations, source)
        return annotations


def _of_one_video(path: Path, source: Source) -> list[Table]:
    """Tables whose video is named in a comment above them, given a column for it."""
    tables = []
    file = source.open(path)
    if any(_VIDEO_COMMENT.match(cells[0]) for cells in file.comments()):
        for table in file.tables(headings.is_one_videos_header):
            lines = (table.separator.join(filter(None, cells)) for cells in table.preamble)
            if named := next(filter(None, map(_VIDEO_COMMENT.match, lines)), None):
                table.header = [*table.header, "video"]
                table.rows = [(number, [*cells, named[1]]) for number, cells in table.rows]
                tables.append(table)
    return tables


def _entries(table: Table, roles: headings.Roles, path: Path, source: Source) -> list[Entry]:
    def cells(role: str) -> list[str]:
        return table.cells(roles[role][0] if role in roles else None)

    written = [
        f"{folder}/{name}" if folder and name and not {"/", "\\"} & {*name} else name
        for folder, name in zip(cells("folder"), cells("video"), strict=True)
    ]
    names = {name: name and source.name_in(path, name) for name in set(written)}
    labels = row_labels(table, roles, source)
    splits = _splits(table, roles, None if source.alone else split_named(path.stem))
    refuse_unread(table, roles, written, source)
    keys = list(zip(written, cells("subject"), cells("track"), labels, strict=True))
    spans = paired(table, roles, row_spans(table, roles, source), keys)
    groups, boxes = cells("camera"), row_boxes(table, roles, source)
    entries = []
    for at, span in spans.items():
        row, (name, subject, track, own) = table.rows[at][0], keys[at]
        if own is not None and (not name or "\n" in name):
            raise table.fault(row, "the behaviour has no one video; name it on every row.")
        entries.append(
            Entry(
                table,
                row,
                names[name],
                own,
                span,
                groups[at],
                splits[at],
                track,
                boxes[at],
                subject,
            )
        )
    return entries


def _uncommented(entries: list[Entry], found: dict[str, Video], source: Source) -> list[Entry]:
    """A row that starts with # is a comment, unless a video is really named so."""
    tables = {id(entry.table): entry.table for entry in entries}
    marked = {
        (key, row): cells[0]
        for key, table in tables.items()
        for row, cells in table.rows
        if cells[0].startswith("#") and table.header[0] != "#" and not is_blank(cells[0])
    }
    comments = {
        (id(e.table), e.row): e.row
        for e in entries
        if (first := marked.get((id(e.table), e.row)))
        and not (first in e.video and found[e.video].path)
    }
    if comments:
        source.note(f"Rows that start with # are left out: {some(comments.values())}.")
    return [entry for entry in entries if (id(entry.table), entry.row) not in comments]


def _splits(table: Table, roles: headings.Roles, of_file: Split | None) -> list[Split | None]:
    column = roles["split"][0] if "split" in roles else None
    cells = table.cells(column)
    meant = {cell: split_named(cell) for cell in set(cells)}
    if column is None or (table.keys[column] != "split" and not any(meant.values())):
        roles.pop("split", None)
        # Parts of one data set may be sheets or files named train and test.
        return [split_named(table.sheet) or of_file] * len(cells)
    for (row, _), cell in zip(table.rows, cells, strict=True):
        if meant[cell] is None and not is_blank(cell):
            raise table.fault(row, f"'{cell}' is no split; write train, validation or test.")
    return [meant[cell] for cell in cells]


def _items(video: Video, rows: list[Entry], source: Source) -> list[Item]:
    if source.time_unit == "frames":
        clock = frame_clock(video)
        rows = [
            r._replace(seconds=r.seconds and (clock(r.seconds[0]), clock(r.seconds[1])))
            for r in rows
        ]
    items = [
        Item(video.name, r.labels or (), r.seconds, subject=r.subject) for r in rows if not r.box
    ]
    boxed = [(Item(video.name, r.labels or (), r.seconds, r.track), r.box) for r in rows if r.box]
    return items + boxed_items(video, boxed, source) if boxed else items


def _yield_to_split(annotations: Annotations, source: Source) -> None:
    """A `group` column binds the split; a camera or site column gives way to a given one."""
    videos = annotations.videos.values()
    placed = {(video.group, video.split) for video in videos if video.group and video.split}
    if len(placed) > len({group for group, _ in placed}):
        source.note("The given split has one camera or site on two sides, which flatters scores.")
        for video in videos:
            video.group = None
