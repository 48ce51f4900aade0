"""Many videos into one results folder."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from apezoo.console import progress, say
from apezoo.errors import ApezooError, DataError, OutputError
from apezoo.inference.pipeline import Pipeline
from apezoo.model.recogniser import Recogniser
from apezoo.results.findings import Results
from apezoo.results.store import Store
from apezoo.results.video_result import Origin, VideoResult
from apezoo.storage import digest, fingerprint
from apezoo.tracking.box_files import TrackSource

# The tables are refreshed at most this often, and take at most this share of a run's time.
REFRESH_S = 10.0
REFRESH_SHARE = 0.02
# A file that changes while it is scored is still being copied.
TRIES = 2


class Task(NamedTuple):
    name: str
    path: Path
    boxes: TrackSource | None
    side_files: str = ""

    def failed(self, message: str) -> VideoResult:
        return VideoResult(self.name, self.path, "failed", message)


def side_files_key(recogniser: Recogniser, video: Path) -> str:
    """Blank where its streams read no other file, or find none: a result then stands."""
    extractors = [extractor for extractor, _ in recogniser.extractors().values()]
    with suppress(DataError, OSError):
        if files := [path for extractor in extractors for path in extractor.files(video)]:
            return digest([path.is_file() and fingerprint(path) for path in files])
    return ""


def _state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def attempt(pipeline: Pipeline, task: Task) -> VideoResult:
    """One video's fault fails that video. One that every video would meet is raised."""
    try:
        for _ in range(TRIES):
            before = _state(task.path)
            try:
                result = pipeline.run(task.name, task.path, task.boxes)
            except DataError:
                if _state(task.path) == before:
                    raise
                continue
            content = fingerprint(task.path)
            if _state(task.path) == before:
                boxes = task.boxes.key if task.boxes else ""
                return replace(result, origin=Origin(*before, content, boxes, task.side_files))
        return task.failed(f"{task.path.name} keeps changing; run again once it is fully copied.")
    except DataError as error:
        return task.failed(str(error))
    except ApezooError:
        raise
    except OSError as error:
        reason = error.strerror or error
        return task.failed(f"{task.path.name} cannot be read ({reason}); copy it again.")
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        return task.failed(f"{task.path.name} met an unexpected error ({cause}); please report it.")


def run_batch(
    store: Store, tasks: Sequence[Task], run: Callable[[Sequence[Task]], Iterable[VideoResult]]
) -> Results:
    """`run` gives the results of the tasks that are not done yet, in any order."""
    waiting = [task for task in tasks if not store.is_done(task.name, task.boxes, task.side_files)]
    if done := len(tasks) - len(waiting):
        say(f"{done:,} of {len(tasks):,} videos are done already.")
    store.expect([task.name for task in waiting])
    results = run(waiting) if waiting else ()
    due = time.monotonic() + REFRESH_S
    try:
        for result in progress(
            results, "Predicting", total=len(tasks), initial=done, unit="video", smoothing=0.02
        ):
            store.add(result)
            if (start := time.monotonic()) > due:
                # On Windows, a table that is open in a spreadsheet cannot be replaced.
                with suppress(OutputError, DataError):
                    store.write_tables()
                now = time.monotonic()
                due = now + max(REFRESH_S, (now - start) / REFRESH_SHARE)
    except KeyboardInterrupt:
        say("Stopping. Finished videos are kept, and the same command does the rest.")
        store.write_tables()
        raise
    store.expect([])
    store.add_missing_times()
    return store.write_tables()
