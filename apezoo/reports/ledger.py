"""A results folder's corrections while it is being reviewed. Only its own table is written."""

import json
import time
from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from filelock import FileLock

from apezoo import __version__
from apezoo.results.corrections import (
    HEADER,
    Mark,
    correction_files,
    read_corrections,
    write_corrections,
)
from apezoo.results.findings import Results
from apezoo.results.resolution import marks_by_video, resolve
from apezoo.results.store_layout import STORE
from apezoo.results.video_result import VideoResult
from apezoo.storage import cache_dir, digest, recall, remember

TABLE = "corrections-review"
# The table is written whole at each decision, so a long one is continued in another file.
MOST_ROWS = 5000
LOCK_WAIT_S = 5


class Ledger:
    """Not for two threads at once; two processes take turns through a lock in the folder."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.marks: dict[str, list[Mark]] = {}
        self.aside: list[Mark] = []
        self._spellings = digest(__version__, results.names, results.labels)
        self._tables: dict[Path, tuple[tuple, list[Mark]]] = {}

    def version(self, name: str) -> str:
        """Changes whenever a decision on this video does."""
        return digest(marks)[:16] if (marks := self.marks.get(name)) else ""

    def refresh(self) -> set[str]:
        """Take in the tables as they now are, and name the videos whose corrections changed."""
        tables = {file: self._table(file) for file in correction_files(self.results.folder)}
        if tables == self._tables:
            return set()
        before, self._tables = self.marks, tables
        self.marks, self.aside = marks_by_video(self._rows(), self.results.footage)
        return {name for name in {*before, *self.marks} if before.get(name) != self.marks.get(name)}

    def lock(self) -> FileLock:
        return FileLock(self.results.folder / STORE / "review.lock", timeout=LOCK_WAIT_S)

    def record(self, video: VideoResult, bouts: Sequence[Sequence[Mark]]) -> set[str]:
        """Put one decision on disk, as each bout's rows. Hold the lock, and refresh first."""
        # It must be the latest even if a colleague's clock is ahead.
        earlier = (mark["at"] + 1 for mark in self.marks.get(video.name, ()))
        now = max([round(1000 * time.time()), *earlier])
        # A bout is the rows of one moment, which is how a split is kept.
        new: list[Mark] = [{**row, "at": at} for at, rows in enumerate(bouts, now) for row in rows]
        file, footage = self._own_table(), video.footage
        rows = self._tables[file][1] if file in self._tables else []
        own = [row for row in rows if row["footage"] == footage]
        lanes = resolve(video, self.results.model, [*own, *new]).lanes
        rows = [row for row in rows if row["footage"] != footage]
        rows += chain.from_iterable(lane.marks for lane in lanes)
        write_corrections(file, rows, self.results.root)
        self._tables = self._tables | {file: (_stamp(file), rows)}
        copies = {name: key for name, key in self.results.footage.items() if key == footage}
        rows = [row for row in self._rows() if row["footage"] in ("", footage)]
        self.marks |= marks_by_video(rows, copies)[0]
        return set(copies)

    def _own_table(self) -> Path:
        """Never one that someone has rearranged, since their own columns would be lost."""
        for number in count(1):
            file = self.results.folder / (f"{TABLE}-{number}.csv" if number > 1 else f"{TABLE}.csv")
            if not file.exists():
                break
            if len(self._tables[file][1]) < MOST_ROWS:
                with file.open(encoding="utf-8-sig", errors="replace") as text:
                    if text.readline().strip() == ",".join(HEADER):
                        break
        return file

    def _table(self, file: Path) -> tuple[tuple, list[Mark]]:
        """Its stamp and rows. Months of review take seconds to read, so they are remembered."""
        stamp, results = _stamp(file), self.results
        if (known := self._tables.get(file)) and known[0] == stamp:
            return known
        memo, key = cache_dir("review", digest(file.resolve())), digest(stamp, self._spellings)
        kept, rows = json.loads(recall(memo) or "[null, null]")
        if kept != key:
            rows = read_corrections([file], results.names, results.labels)
            remember(memo, json.dumps([key, rows]).encode())
        return stamp, rows

    def _rows(self) -> Iterator[Mark]:
        return chain.from_iterable(self._tables[file][1] for file in sorted(self._tables))


def _stamp(file: Path) -> tuple:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
