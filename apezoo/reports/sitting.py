"""One run of the review server: each clip as pages are to show it, and what has changed."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import takewhile
from threading import Event, RLock
from typing import Any

import numpy as np

from apezoo.console import say
from apezoo.errors import ApezooError, OutputError
from apezoo.reports import clips
from apezoo.reports.clip_cache import ClipCache
from apezoo.reports.ledger import Ledger
from apezoo.reports.similarity import mean_direction
from apezoo.results.corrections import Mark
from apezoo.results.findings import Results
from apezoo.results.random_sample import sample_queue
from apezoo.results.resolution import Answer, resolve


class Sitting:
    """Clips are known by their places in `results.names`, so that no request names a file."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.places = {name: place for place, name in enumerate(results.names)}
        self.ledger = Ledger(results)
        self.ledger.refresh()
        # Whatever is wrong with the user's own files is said before the page opens.
        self.coding, self.recordings = results.coding, results.recordings
        self.sample = sample_queue(results)
        self.directions: dict[str, np.ndarray] = {}
        self.loaded, self.closing = Event(), Event()
        self.lock = RLock()
        self._entries: dict[str, str] = {}
        self._changes: list[str] = []

    def load(self) -> None:
        """Describe every clip, in a thread of its own; pages show each as soon as it is ready."""
        try:
            with closing(ClipCache(self.results)) as cache:
                order = dict.fromkeys([*self.sample, *self.places])
                stale = [name for name in order if not self._recall(name, cache)]
                for name in takewhile(lambda _: not self.closing.is_set(), stale):
                    try:
                        self._load(name, cache)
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

    def _recall(self, name: str, cache: ClipCache) -> bool:
        with self.lock:
            if found := cache.get(name, self._stamp(name)):
                self._admit(name, *found)
        return bool(found)

    def _load(self, name: str, cache: ClipCache) -> None:
        """It reads without the lock, so that a reviewer's decisions need not wait."""
        stamp = self._stamp(name)
        found = self._read(name)
        cache.put(name, stamp, *found)
        with self.lock:
            if name not in self._entries:
                self._admit(name, *found)

    def _update(self, names: Iterable[str]) -> None:
        for name in names:
            self._admit(name, *self._read(name))

    def _read(self, name: str) -> tuple[str, bytes]:
        """Its description in JSON, and its direction among the embeddings."""
        answer = self._answer(name)
        entry = json.dumps(self._describe(answer), separators=(",", ":"), allow_nan=False)
        embeddings = answer.video.embeddings
        return entry, mean_direction(embeddings).tobytes() if embeddings.size else b""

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
