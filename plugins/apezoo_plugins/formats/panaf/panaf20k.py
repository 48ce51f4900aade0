"""Rows with no header that give a video and a vector of 0 and 1, as PanAf20K's do."""

import re
from pathlib import Path

from apezoo import Annotations
from apezoo.plugin_api import Source, Table, is_video
from apezoo_plugins.formats.table.behaviour_cells import VECTOR
from apezoo_plugins.formats.table.labels_table import LabelsTable

VIDEO_ID = re.compile(r"(\d{8}|[A-Za-z0-9]{10})(\.mp4)?")


class PanAf20K(LabelsTable):
    priority = -15

    def recognises(self, source: Source) -> bool:
        return source.table_file.headerless(_is_row) is not None

    def tables(self, path: Path, source: Source) -> list[Table]:
        if (table := source.open(path).headerless(_is_row)) is None:
            return []
        # Rows above the first vector are a title only if they have nothing beside it.
        above = [
            (number, cells) for number, cells in enumerate(table.preamble, 1) if any(cells[1:])
        ]
        rows = [*(row for row in above if row[1][1].startswith("[")), *table.rows]
        table.rows = [(number, _video_and_vector(cells)) for number, cells in rows]
        table.header = ["video", "behaviour"]
        for number, (_, vector) in table.rows:
            if not VECTOR.fullmatch(vector):
                raise table.fault(number, f"'{vector[:60]}' is no list of 0 and 1; mend it.")
        return [table]

    def read(self, source: Source) -> Annotations:
        annotations = super().read(source)
        ethogram = source.order
        if ethogram and ethogram.multi_label:
            annotations.multi_label = True
        leaves = (name.rpartition("/")[2] for name in annotations.videos)
        if ethogram and ethogram.name == "panaf20k" and all(map(VIDEO_ID.fullmatch, leaves)):
            annotations.source = "panaf20k"
        return annotations


def _video_and_vector(cells: list[str]) -> list[str]:
    listed = [cell for cell in cells if cell[:1] + cell[-1:] == "[]"]
    if len(listed) == 1:
        others = [cell for cell in cells if cell != listed[0]]
        return [next(filter(_is_video, others), others[0] if others else ""), listed[0]]
    # Saved without quotation marks, a vector spreads over many cells.
    return [cells[0], ",".join(cells[1:]).rstrip(",")]


def _is_video(cell: str) -> bool:
    return is_video(Path(cell))


def _is_row(cells: list[str]) -> bool:
    video, vector = _video_and_vector(cells or [""])
    # Under the wrong separator, the vector's start clings to the name, or its end to a remark.
    whole = vector.count("[") == vector.count("]") and not re.search(r"[;|\t]", video)
    return bool(video and whole and VECTOR.fullmatch(vector))
