"""The rows that label one video, and what they disagree about."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from apezoo.plugin_api import Split, Table, Video, is_blank, label_key, some
from apezoo_plugins.formats.table.behaviour_cells import Labels
from apezoo_plugins.formats.table.bout_times import Span
from apezoo_plugins.formats.table.boxed_bouts import Box


class Entry(NamedTuple):
    table: Table
    row: int
    video: str
    labels: Labels
    seconds: Span | None
    group: str
    split: Split | None
    track: str
    box: Box | None
    subject: str


def describe(video: Video, rows: list[Entry]) -> list[str]:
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
        (
            _rival_tables(rows),
            "is in two tables that disagree",
            "keep its labels in one, or give each with --data, the newer last",
        ),
    )
    return [
        f"{video.name} {fault} ({some(sorted(f'{k}: row {e.row}' for k, e in found.items()))}); "
        f"{cure}."
        for found, fault, cure in disputes
        if len(found) > 1
    ]


def _rival_tables(rows: list[Entry]) -> dict[str, Entry]:
    """Tables may label different parts of a video, or repeat each other."""
    tables = defaultdict(list)
    for entry in rows:
        tables[entry.table.name].append(entry)

    def said(entry: Entry) -> set[object]:
        return {(label_key(name), entry.seconds, entry.track) for name in entry.labels or ("",)}

    for a, b in combinations(tables.values(), 2):
        common = set().union(*map(said, a)) & set().union(*map(said, b))
        new = sorted((e for e in (*a, *b) if said(e) - common), key=lambda e: e.seconds or ())
        latest: dict[tuple[str, str], Entry] = {}
        for entry in new:
            other = (b if entry.table is a[0].table else a)[0]
            rival = latest.get((other.table.name, entry.track))
            if not (entry.seconds and other.seconds):
                return {other.table.name: other, entry.table.name: entry}
            if rival and rival.seconds and rival.seconds[1] > entry.seconds[0]:
                return {rival.table.name: rival, entry.table.name: entry}
            own = entry.table.name, entry.track
            latest[own] = max(latest.get(own, entry), entry, key=lambda e: (e.seconds or (0, 0))[1])
    return {}
