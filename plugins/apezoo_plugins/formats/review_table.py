"""The labels table that a reviewer downloads from the page of `apezoo report`."""

import os
from pathlib import Path

from apezoo.data.annotations import Annotations
from apezoo.data.reader import Source
from apezoo.data.tables import TableFile
from apezoo_plugins.formats.label_columns import is_labelled_header
from apezoo_plugins.formats.labels_table import LabelsTable


class ReviewTable(LabelsTable):
    """Its behaviours were chosen from a list, and it says where its videos are."""

    priority = -5
    keeps_spelling = True

    def holds_labels(self, file: TableFile, *, sure: bool) -> bool:
        return file.has(lambda keys: is_labelled_header(keys) and "videosfolder" in keys)

    def read(self, source: Source) -> Annotations:
        if source.videos is None and source.path.is_file():
            tables = self.tables(source.table_file)
            named = {cell for table in tables for cell in table.cells(table.column("videosfolder"))}
            # Unlike Path.is_dir, this is False for a name that the system refuses.
            if len(named := named - {""}) == 1 and os.path.isdir(folder := named.pop()):  # noqa: PTH112
                source.videos = Path(folder).absolute()
        return super().read(source)
