"""The table of decisions that the review page saves."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from apezoo import Annotations, Results
from apezoo.plugin_api import (
    DataError,
    Item,
    Source,
    Table,
    content_key,
    fingerprint,
    is_blank,
    read_corrections,
    some,
    standing_labels,
    tidy_name,
)
from apezoo_plugins.formats.table.labels_table import LabelsTable
from apezoo_plugins.formats.table.video_rows import Entry

# The label of rejected time until it is taken out of the items. No cell can hold it.
EXCLUDED = ("\0",)


class ReviewTable(LabelsTable):
    """Its behaviours were chosen from a list, and it says where its videos are."""

    priority = -5
    keeps_spelling = True
    corrects = True

    def recognises(self, source: Source) -> bool:
        return source.table_file.has(lambda keys: {"video", "behaviour", "videosfolder"} <= {*keys})

    def read(self, source: Source) -> Annotations:
        tables = [table for file in source.files for table in self.tables(file, source)]
        source.videos = source.videos or _videos_folder(tables, source)
        annotations = super().read(source)
        # What was rejected here overrules the labels of an earlier --data.
        annotations.unsure = [
            Item(item.video, (), item.seconds, item.subject or None)
            for item in annotations.items
            if item.behaviours == EXCLUDED
        ]
        annotations.items = _whole_bouts([i for i in annotations.items if i.behaviours != EXCLUDED])
        if replaced := _replaced(tables, annotations):
            source.note(
                f"Some videos are not the footage that was reviewed ({some(replaced, 3)}); name "
                "its folder with --videos, or empty the footage column if they are copies of it.",
                fatal=True,
            )
        return annotations

    def standing(self, entries: list[Entry], source: Source) -> list[Entry]:
        """The latest decision wins, as it does on the page and in the results' tables."""
        tables = {id(entry.table): entry.table for entry in entries}.values()
        if not all("reviewedat" in table.keys for table in tables):
            return entries
        results = _results_beside(source)
        marks: list[Any] = [
            {**mark, "video": tidy_name(source.name_in(file, mark["video"]))}
            for file in source.files
            for mark in read_corrections([file], (), results.labels if results else ())
        ]
        if len(source.files) > 1 and results:
            marks = _by_animal(marks, results)
        for mark in marks:
            if mark["verdict"] == "excluded":
                mark |= {"verdict": "corrected", "labels": EXCLUDED, "box": None}
        # A video's first row gives whatever else the table says of it, such as its split.
        firsts = {tidy_name(entry.video): entry for entry in reversed(entries)}
        standing = [_entry(mark, firsts[mark["video"]]) for mark in standing_labels(marks)]
        # Its label is not that of the whole frame, where other animals are in view.
        if missed := {entry.video for entry in standing if _is_missed(entry)}:
            source.note(f"Animals that have no box are left out, in {some(sorted(missed), 3)}.")
        return [entry for entry in standing if not _is_missed(entry)]


def _entry(mark: Any, first: Entry) -> Entry:
    return first._replace(
        labels=tuple(mark["labels"]),
        seconds=(mark["start"] / 1000, mark["end"] / 1000),
        track=mark["track"],
        box=mark["box"] and tuple(mark["box"]),
        subject=mark["track"] if mark["labels"] == EXCLUDED else first.subject,
    )


def _is_missed(entry: Entry) -> bool:
    return entry.track.startswith("missed ") and not entry.box and entry.labels != EXCLUDED


def _results_beside(source: Source) -> Results | None:
    with suppress(DataError):
        return Results(source.files[0].parent)
    return None


def _videos_folder(tables: list[Table], source: Source) -> Path | None:
    """The one that the tables name, or else that of the results that they lie in."""
    named = {cell for table in tables for cell in table.cells(table.column("videosfolder"))}
    # Unlike Path.is_dir, this is False for a name that the system refuses.
    if len(there := [*filter(os.path.isdir, named)]) == 1:
        return Path(there[0]).absolute()
    results = _results_beside(source)
    return results.root.absolute() if results and results.root.is_dir() else None


def _by_animal(marks: list[Any], results: Results) -> list[Any]:
    """Tables from different runs may number one animal differently; the results know it."""

    def key(mark: Any) -> tuple:
        return mark["footage"], mark["track"], mark["at"], *(mark["box"] or ())

    lanes = (lane for name in results.marks for lane in results.answer(results[name]).lanes)
    owners = {key(mark): lane.id for lane in lanes for mark in lane.marks}
    known = set(results.footage.values())
    return [
        {**mark, "track": owners.get(key(mark), mark["track"])}
        for mark in marks
        if key(mark) in owners or mark["footage"] not in known
    ]


def _whole_bouts(items: list[Item]) -> list[Item]:
    """A moving animal's bout takes many rows, each too short to be trained on."""
    bouts: list[Item] = []
    for item in sorted(items, key=lambda i: (i.video, i.track or "", i.seconds or ())):
        last = bouts[-1] if bouts else None
        if (
            last
            and last.seconds
            and item.seconds
            and item.track
            and last.seconds[1] == item.seconds[0]
            and (last.video, last.track, last.behaviours)
            == (item.video, item.track, item.behaviours)
        ):
            frames = last.frames and item.frames and (last.frames[0], item.frames[1])
            bouts[-1] = replace(last, seconds=(last.seconds[0], item.seconds[1]), frames=frames)
        else:
            bouts.append(item)
    return bouts


def _replaced(tables: list[Table], annotations: Annotations) -> list[str]:
    """Every card has the same file names, and is mounted in the same place."""
    paths = {item.video: annotations.videos[item.video].path for item in annotations.items}
    replaced = set()
    for table in tables:
        columns = (table.cells(table.column(key)) for key in ("video", "footage"))
        for name, key in set(zip(*columns, strict=True)):
            if (path := paths.get(tidy_name(name))) and not is_blank(key):
                # An unreadable file is reported when it is opened as a video.
                with suppress(OSError):
                    if key.lower() != content_key(fingerprint(path)):
                        replaced.add(name)
    return sorted(replaced)
