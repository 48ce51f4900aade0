"""Telling apezoo's own tables of results from labels."""

from pathlib import Path

from apezoo.plugin_api import DataError, Source, Table


def keep_reviewed(table: Table, path: Path, source: Source) -> bool:
    """Drop the rows that are apezoo's own predictions. False if the table is not to be read."""
    keys = set(table.keys)
    if keys & {"observeds", "mostinview"}:
        if path == source.path:
            raise DataError(f"{table.name} sums up results, and holds no labels; give the labels.")
        return False
    ours = {"video", "starts", "behaviour", "score"} <= keys and bool({"track", "source"} & keys)
    sources = [cell.lower() for cell in table.cells(table.column("source"))]
    if not (ours or {"model", "mixed"} & {*sources}) or (source.reviewed and path == source.path):
        return True
    # A results folder's tables repeat its corrections and coding, so only a named one is read.
    checked = ("coding", "correction") if path == source.path else ()
    rows = [
        row
        for row, origin in zip(table.rows, sources, strict=True)
        if origin in checked or not (ours or origin in ("model", "mixed"))
    ]
    if path == source.path or path.stem != "windows":
        source.unreviewed[table.name] += len(table.rows) - len(rows)
    table.rows = rows
    return bool(rows)
