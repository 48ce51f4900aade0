"""Clips as earlier sittings described them, so that a large folder opens whole at once."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from apezoo import __version__
from apezoo.reports import clips
from apezoo.results.findings import Results
from apezoo.storage import cache_dir, digest, fingerprint

# Written after each such number of clips.
BATCH = 500


class ClipCache:
    """Without it, as on a full disk, review is only slower."""

    def __init__(self, results: Results) -> None:
        self._known: dict[str, tuple[str, str, bytes]] = {}
        self._new: list[tuple] = []
        self._code = digest(
            __version__, fingerprint(Path(clips.__file__)), results.model.model_dump()
        )
        self._file = cache_dir("review", f"{digest(results.folder.resolve())}.sqlite")
        with suppress(OSError, sqlite3.Error), self._opened() as database:
            rows = database.execute("SELECT name, stamp, entry, direction FROM clips")
            self._known = {row[0]: row[1:] for row in rows}

    def get(self, name: str, stamp: str) -> tuple[str, bytes] | None:
        known = self._known.pop(ascii(name), None)
        return known[1:] if known and known[0] == self._code + stamp else None

    def put(self, name: str, stamp: str, entry: str, direction: bytes) -> None:
        # A file's name need not be valid Unicode.
        self._new.append((ascii(name), self._code + stamp, entry, direction))
        if len(self._new) >= BATCH:
            self.close()

    def close(self) -> None:
        new, self._new = self._new, []
        with suppress(OSError, sqlite3.Error), self._opened() as database:
            database.executemany("REPLACE INTO clips VALUES (?, ?, ?, ?)", new)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._file)) as database, database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS clips (name PRIMARY KEY, stamp, entry, direction)"
            )
            yield database
