"""Writing tables that a spreadsheet opens safely."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from apezoo.storage import atomic_path

Row = Sequence[object]


def as_text(cell: object) -> object:
    """Marks text that a spreadsheet would run as a formula; the labels reader undoes it."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


@contextmanager
def csv_writer(path: Path, encoding: str = "utf-8") -> Iterator[Callable[[Iterable[Row]], None]]:
    """A function that adds rows. The file appears, whole, when the block ends."""
    with (
        atomic_path(path) as scratch,
        scratch.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        yield lambda rows: writer.writerows(map(as_text, row) for row in rows)


def write_csv(path: Path, rows: Iterable[Row], encoding: str = "utf-8") -> None:
    with csv_writer(path, encoding) as add:
        add(rows)
