"""A results folder's corrections while it is being reviewed. Only its own table is written."""

import time
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from filelock import FileLock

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
from apezoo.storage import digest

TABLE = "corrections-review"
# The table is written whole at each decision, so a long one is continued in another file.
MOST_ROWS = 10_000
LOCK_WAIT_S = 5


class Ledger:
    """Not for two threads at once; two processes take turns through a lock in the folder."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.marks: dict[str, list[Mark]] = {}
        self.aside: list[Mark] = []
        self._tables: dict[Path, tuple[tuple, list[Mark]]] = {}

    def version(self, name: str) -> str:
        """Changes whenever a decision on this video does."""
        return digest(marks)[:16] if (marks := self.marks.get(name)) else ""

    def refresh(self) -> set[str]:
        """Take in the tables as they now are, and name the videos whose corrections changed."""
        results, tables = self.results, {}
        for file in correction_files(results.folder):
            stamp, known = _stamp(file), self._tables.get(file)
            fresh = known if known and known[0] == stamp else None
            tables[file] = fresh or (stamp, read_corrections([file], results.names, results.labels))
        return self._adopt(tables) if tables != self._tables else set()

    def lock(self) -> FileLock:
        return FileLock(self.results.folder / STORE / "review.lock", timeout=LOCK_WAIT_S)

    def record(self, video: VideoResult, bouts: Sequence[Sequence[Mark]]) -> set[str]:
        """Put one decision on disk, as each bout's rows. Hold the lock, and refresh first."""
        # It must be the latest even if a colleague's clock is ahead.
        earlier = (mark["at"] + 1 for mark in self.marks.get(video.name, ()))
        now = max([round(1000 * time.time()), *earlier])
        # A bout is the rows of one moment, which is how a split is kept.
        new: list[Mark] = [{**row, "at": at} for at, rows in enumerate(bouts, now) for row in rows]
        file = self._own_table()
        rows = self._tables[file][1] if file in self._tables else []
        own = [row for row in rows if row["footage"] == video.footage]
        lanes = resolve(video, self.results.model, [*own, *new]).lanes
        rows = [row for row in rows if row["footage"] != video.footage]
        rows += chain.from_iterable(lane.marks for lane in lanes)
        write_corrections(file, rows, self.results.root)
        return self._adopt(self._tables | {file: (_stamp(file), rows)})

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

    def _adopt(self, tables: dict[Path, tuple[tuple, list[Mark]]]) -> set[str]:
        before, self._tables = self.marks, tables
        rows = chain.from_iterable(tables[file][1] for file in sorted(tables))
        self.marks, self.aside = marks_by_video(rows, self.results.footage)
        return {name for name in {*before, *self.marks} if before.get(name) != self.marks.get(name)}


def _stamp(file: Path) -> tuple:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
