"""Writing tables that a spreadsheet opens safely."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from apezoo.storage import atomic_path

Row = Sequence[object]


def as_text(cell: object) -> object:
    """Marks text that a spreadsheet would run as a formula; the labels reader undoes it."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def write_csv(path: Path, rows: Iterable[Row], encoding: str = "utf-8") -> None:
    with (
        atomic_path(path) as scratch,
        scratch.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
    ):
        csv.writer(file).writerows(map(as_text, row) for row in rows)
