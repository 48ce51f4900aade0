"""One run of the review server: each clip as pages are to show it, and what has changed."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event, RLock
from typing import Any

import numpy as np

from apezoo.console import say
from apezoo.errors import ApezooError, OutputError
from apezoo.reports import clips
from apezoo.reports.ledger import Ledger
from apezoo.reports.similarity import mean_direction
from apezoo.results.corrections import Mark
from apezoo.results.findings import Results
from apezoo.results.random_sample import sample_queue
from apezoo.results.resolution import Answer, resolve
from apezoo.storage import cache_dir, digest, fingerprint

# The cache is brought up to date after each such number of clips.
BATCH = 500


class Sitting:
    """Clips are known by their places in `results.names`, so that no request names a file."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.places = {name: place for place, name in enumerate(results.names)}
        self.ledger = Ledger(results)
        self.ledger.refresh()
        # Whatever is wrong with the user's own files is said before the page opens.
        self.coding, self.recordings = results.coding, results.recordings
        self.directions: dict[str, np.ndarray] = {}
        self.loaded, self.closing = Event(), Event()
        self.lock = RLock()
        self._entries: dict[str, str] = {}
        self._changes: list[str] = []

    def load(self) -> None:
        """Describe every clip, in a thread of its own; pages show each as soon as it is ready."""
        try:
            with closing(_Cache(self.results)) as cache:
                stale = []
                for name in dict.fromkeys([*sample_queue(self.results), *self.places]):
                    with self.lock:
                        if found := cache.get(name, self._stamp(name)):
                            self._admit(name, *found)
                        else:
                            stale.append(name)
                for name in stale:
                    if self.closing.is_set():
                        break
                    try:
                        with self.lock:
                            cache.put(name, self._stamp(name), *self._read(name))
                    except ApezooError as error:
                        say(str(error))
        finally:
            self.loaded.set()

    def changes(self, since: int) -> str:
        """In JSON: the clips that changed after `since`, and the `since` to ask with next."""
        with self.lock:
            self._update(self.ledger.refresh())
            entries = ",".join(self._entries[name] for name in dict.fromkeys(self._changes[since:]))
            facts = {"since": len(self._changes), "loading": not self.loaded.is_set()}
            facts["aside"] = len(self.ledger.aside)
        return f'{json.dumps(facts)[:-1]}, "clips": [{entries}]}}'

    def clip(self, name: str) -> dict[str, Any]:
        """As it is now, with its boxes."""
        with self.lock:
            self._update(self.ledger.refresh())
            answer = self._answer(name)
            return self._describe(answer) | {"paths": clips.describe_paths(answer)}

    def decide(self, name: str, version: str, bouts: Sequence[Sequence[Mark]]) -> bool:
        """Save a decision, unless the clip's corrections are no longer those that the page saw."""
        with self.lock, self._writing():
            self._update(self.ledger.refresh())
            if version != self.ledger.version(name):
                return False
            self._update(self.ledger.record(self.results[name], bouts))
            return True

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self.ledger.lock():
                yield
        except OSError as error:
            cause = error.strerror or "another review is keeping it locked"
            raise OutputError(f"Cannot write to {self.results.folder} ({cause}).") from error

    def _answer(self, name: str) -> Answer:
        results, marks = self.results, self.ledger.marks.get(name, ())
        return resolve(results[name], results.model, marks, self.coding.get(name))

    def _describe(self, answer: Answer) -> clips.Clip:
        name = answer.video.name
        facts = {"id": self.places[name], "version": self.ledger.version(name)}
        return clips.describe_clip(answer, self.recordings[name].camera) | facts

    def _update(self, names: Iterable[str]) -> None:
        for name in names:
            self._read(name)

    def _read(self, name: str) -> tuple[str, bytes]:
        answer = self._answer(name)
        entry = json.dumps(self._describe(answer), separators=(",", ":"), allow_nan=False)
        embeddings = answer.video.embeddings
        direction = (
            mean_direction(embeddings).astype(np.float32).tobytes() if embeddings.size else b""
        )
        self._admit(name, entry, direction)
        return entry, direction

    def _admit(self, name: str, entry: str, direction: bytes) -> None:
        self._entries[name] = entry
        self._changes.append(name)
        if direction:
            self.directions[name] = np.frombuffer(direction, np.float32)

    def _stamp(self, name: str) -> str:
        """Whatever a clip's description depends on."""
        results = self.results
        stored = results.entries[name].written, self.recordings[name].camera
        facts = self.places[name], self.ledger.version(name), self.coding.get(name)
        return repr((*stored, *facts))


class _Cache:
    """Descriptions from earlier sittings. Without it, as on a full disk, review is only slower."""

    def __init__(self, results: Results) -> None:
        self._known: dict[str, tuple[str, str, bytes]] = {}
        self._new: list[tuple] = []
        self._code = digest(fingerprint(Path(clips.__file__)), results.model.model_dump())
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
