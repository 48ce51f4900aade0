"""The labels table that a reviewer downloads from the page of `apezoo report`."""

import os
from contextlib import suppress
from pathlib import Path

from apezoo import Annotations
from apezoo.plugin_api import (
    Source,
    Table,
    content_key,
    fingerprint,
    is_blank,
    some,
    tidy_name,
)
from apezoo_plugins.formats.table.labels_table import LabelsTable


class ReviewTable(LabelsTable):
    """Its behaviours were chosen from a list, and it says where its videos are."""

    priority = -5
    keeps_spelling = True
    corrects = True

    def recognises(self, source: Source) -> bool:
        return source.table_file.has(lambda keys: {"video", "behaviour", "videosfolder"} <= {*keys})

    def read(self, source: Source) -> Annotations:
        tables = [table for file in source.files for table in self.tables(file, source)]
        if source.videos is None:
            named = {cell for table in tables for cell in table.cells(table.column("videosfolder"))}
            # Unlike Path.is_dir, this is False for a name that the system refuses.
            if len(named := named - {""}) == 1 and os.path.isdir(folder := named.pop()):  # noqa: PTH112
                source.videos = Path(folder).absolute()
        annotations = super().read(source)
        if replaced := _replaced(tables, annotations):
            source.note(
                f"Some videos are not the footage that was reviewed ({some(replaced, 3)}); name "
                "its folder with --videos, or empty the footage column if they are copies of it.",
                fatal=True,
            )
        return annotations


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
