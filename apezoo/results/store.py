"""Writing to a results folder: one run at a time, and never two kinds of result together."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import xxhash
from filelock import FileLock, Timeout

from apezoo.console import progress, say
from apezoo.errors import DataError, OutputError, some
from apezoo.results.entries import read_entries
from apezoo.results.findings import Results
from apezoo.results.result_tables import TABLES
from apezoo.results.store_layout import (
    STORE,
    WAITING,
    Run,
    result_file,
    result_files,
    save_json,
    waiting_names,
)
from apezoo.results.stored_result import read_result, write_result
from apezoo.results.video_result import VideoResult
from apezoo.storage import atomic_path, fingerprint, remove, writer_is_alive
from apezoo.tracking.box_files import TrackSource, Unusable
from apezoo.video.cameras import folders_of
from apezoo.video.clock import read_stamp
from apezoo.video.decoding import probe
from apezoo.video.video_files import OVERLAYS, Videos

_LEFT_BY_A_KILL = (
    ".partial-*",
    *(f"{f}/**/.partial-*" for f in (STORE, OVERLAYS, "exports", "coding")),
)
_OTHER = {
    "model": "another model or ethogram",
    "precision": "--precision {}",
    "boxes": "--boxes {}",
    "detector": "other detector settings",
    "species": "another --species",
    "namer": "another species list or namer",
}


def check_folder(folder: Path) -> None:
    """Refuse a folder in which results would replace someone's own files."""
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file; give a folder for the results.")
    if Run.read(folder) is None:
        tables = [f"{table}.csv" for table in TABLES]
        if taken := [name for name in tables if (folder / name).exists()]:
            raise OutputError(
                f"{folder} holds {some(taken)}, which would be replaced; choose another --out."
            )


@contextmanager
def opened(folder: Path, run: Run, videos: Videos) -> Iterator["Store"]:
    lock = FileLock(folder / STORE / "lock", timeout=0)
    try:
        (folder / STORE).mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise OutputError(
            f"Another run is writing to {folder}; wait for it, or choose another --out."
        ) from None
    except OSError as error:
        raise OutputError(
            f"Cannot write to {folder} ({error.strerror}); free some space or choose another --out."
        ) from error
    try:
        yield Store(folder, run, videos)
    finally:
        lock.release()


class Store:
    """A locked results folder, and the videos that are asked for."""

    def __init__(self, folder: Path, run: Run, videos: Videos) -> None:
        self.folder = folder
        for scratch in [path for pattern in _LEFT_BY_A_KILL for path in folder.glob(pattern)]:
            if not writer_is_alive(scratch):
                remove(scratch)
        earlier = Run.read(folder)
        self._finished: dict[str, VideoResult] = {}
        failures, damaged = [], []
        for name in read_entries(folder) if earlier else ():
            try:
                result = read_result(result_file(folder, name), videos.root)
            except DataError:
                damaged.append(name)
                continue
            if result.status == "failed":
                failures.append(result.name)
            else:
                self._finished[result.name] = replace(result, arrays={})
        if earlier and self._finished:
            self._refuse_other_settings(earlier, run)
            videos = replace(videos, root=self._root(Path(earlier.root), videos))
        elif not earlier and result_files(folder):
            raise OutputError(f"{folder} has lost its store/run.json; choose another --out.")
        self.root, self.videos = videos.root, videos.named()
        self._changed = self._changed_videos()
        if (run := run.placed(videos.root, folder)) != earlier:
            run.write(folder)
        for name in failures:
            # It was taken away, as its message advised.
            if name not in self.videos and not (videos.root / name).exists():
                result_file(folder, name).unlink()
        if again := [name for name in damaged if name in self.videos]:
            say(f"Damaged results are done again: {some(again, 3)}.")
        if lost := [name for name in damaged if name not in self.videos]:
            say(f"Damaged results count as failed until their videos are given: {some(lost)}.")

    def expect(self, names: Collection[str]) -> None:
        """Write down what is left to do, so that a stopped run is known for what it is."""
        earlier = (name for name in waiting_names(self.folder) if name not in self.videos)
        left = [n for n in earlier if n not in self._finished and (self.root / n).exists()]
        if waiting := sorted({*names, *left}):
            save_json(self.folder / WAITING, {"videos": waiting})
        else:
            (self.folder / WAITING).unlink(missing_ok=True)

    def add_missing_times(self) -> None:
        """Results from version 0.1 were made without a look at the clock."""
        done = (self._finished.get(name) for name in self.videos if name not in self._changed)
        for name in progress([r.name for r in done if r and r.stamp is None], "Reading clocks"):
            file = result_file(self.folder, name)
            with suppress(DataError):
                stamp = read_stamp(probe(self.videos[name]))
                write_result(replace(read_result(file, self.root), stamp=stamp), file)

    def is_done(self, name: str, boxes: TrackSource | None, side_files: str = "") -> bool:
        """A failed video is always tried again."""
        if name not in self._finished or name in self._changed:
            return False
        if side_files and side_files != self._finished[name].origin.side_files:
            return False
        # Boxes may come in a file for each camera, and one must not undo the work of another.
        if boxes is None or isinstance(boxes, Unusable):
            return True
        return boxes.key == self._finished[name].origin.boxes

    def add(self, result: VideoResult) -> None:
        # A disk that is pulled out would make every other video fail too.
        if result.status == "failed" and not self.videos[result.name].parent.is_dir():
            raise OutputError(
                f"{result.path} has gone since the run began; put it back and run again."
            )
        file = result_file(self.folder, result.name)
        if result.name in self._changed:
            # One changed video cannot be told from the only namesake on another card.
            earlier = self._finished[result.name].footage
            with atomic_path(self.folder / STORE / "replaced" / f"{earlier}.safetensors") as kept:
                shutil.copyfile(file, kept)
        write_result(result, file)

    def write_tables(self) -> Results:
        results = Results(self.folder)
        results.write_tables()
        return results

    def _refuse_other_settings(self, earlier: Run, run: Run) -> None:
        for key in (*run.settings, *earlier.settings):
            if (before := earlier.settings.get(key)) != run.settings.get(key):
                if not earlier.root_from_here and key not in ("precision", "boxes"):
                    raise OutputError(
                        f"{self.folder} holds results that an earlier apezoo made in another way; "
                        "choose another --out, and copy any corrections there."
                    )
                other = _OTHER.get(key, "another version of apezoo").format(before)
                raise OutputError(
                    f"{self.folder} holds results made with {other}, which must not be mixed with "
                    "these; repeat that call (store/run.json has it), or choose another --out."
                )

    def _root(self, earlier: Path, videos: Videos) -> Path:
        """The folder to which names are relative: the earlier one, unless the videos moved."""
        if videos.root.is_relative_to(earlier):
            return earlier
        named = videos.named()
        shared = [name for name in self._finished if name in named]
        all_here = len(shared) == len(self._finished) or not earlier.exists()
        if shared and all_here and all(self._is_same(name, named[name]) for name in shared):
            return videos.root
        raise OutputError(
            f"{self.folder} holds results for the videos in {earlier}, and names them by their "
            f"paths there; choose another --out for those in {videos.root}."
        )

    def _changed_videos(self) -> set[str]:
        asked = [name for name in self.videos if name in self._finished]
        changed = [name for name in asked if not self._is_same(name, self.videos[name])]
        other = {name for name in changed if not self._has_grown(name)}
        # Every card has the same names, and is mounted or copied to the same place.
        swapped = sorted(other) if len(other) > max(len(asked) / 2, 1) else []
        cards = defaultdict(list)
        for name in self._finished if other else ():
            cards[*folders_of(name)].append(name)
        for card in cards.values():
            replaced = [name for name in card if name in other]
            gone = (not (self.root / name).exists() for name in card if name not in replaced)
            if len(replaced) > 1 or (replaced and len(card) > 1 and all(gone)):
                swapped = replaced
        if swapped:
            raise OutputError(
                f"The footage under {some(swapped, 3)} is not what {self.folder} holds results "
                "for; if this is another card, copy it to a folder of its own, or choose another "
                "--out."
            )
        if changed:
            say(f"Changed since the last run, and done again: {some(changed, 3)}.")
        return set(changed)

    def _has_grown(self, name: str) -> bool:
        """Whether it was cut short, or is the start of the file that now has its name."""
        earlier, running = self._finished[name], xxhash.xxh3_128()
        with self.videos[name].open("rb") as file:
            for start in range(0, earlier.origin.size, 1 << 20):
                running.update(file.read(min(1 << 20, earlier.origin.size - start)))
        return earlier.status == "partial" or running.hexdigest() == earlier.origin.content

    def _is_same(self, name: str, path: Path) -> bool:
        origin = self._finished[name].origin
        try:
            status = path.stat()
            return status.st_size == origin.size and (
                status.st_mtime_ns == origin.modified_ns or fingerprint(path) == origin.content
            )
        except OSError:
            # A file that cannot be read now keeps the result that it has.
            return True
