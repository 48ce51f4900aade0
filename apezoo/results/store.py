"""Writing to a results folder: one run at a time, and never two kinds of result together."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from apezoo.console import say
from apezoo.errors import DataError, OutputError, some
from apezoo.results.findings import STORE, Results, Run, result_file, result_files
from apezoo.results.result_tables import TABLES
from apezoo.results.video_result import VideoResult, read_result, write_result
from apezoo.storage import fingerprint
from apezoo.tracking.box_files import TrackSource, Unusable
from apezoo.video.video_files import Videos

_LEFT_BY_A_KILL = (".partial-*.csv", f"{STORE}/.partial-*.json", f"{STORE}/videos/.partial-*")
_OTHER = {
    "model": "another model or ethogram",
    "precision": "--precision {}",
    "boxes": "--boxes {}",
    "detector": "other detector settings",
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
        for pattern in _LEFT_BY_A_KILL:
            for scratch in folder.glob(pattern):
                scratch.unlink()
        earlier = Run.read(folder)
        self._finished: dict[str, VideoResult] = {}
        failures = []
        for file in result_files(folder) if earlier else ():
            try:
                result = read_result(file, videos.root)
            except DataError:
                file.unlink()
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
        self.videos = videos.named()
        self._changed = self._changed_videos()
        if (run := run.model_copy(update={"root": str(videos.root)})) != earlier:
            run.write(folder)
        for name in failures:
            # It was taken away, as its message advised.
            if name not in self.videos and not (videos.root / name).exists():
                result_file(folder, name).unlink()

    def is_done(self, name: str, boxes: TrackSource | None) -> bool:
        """A failed video is always tried again."""
        if name not in self._finished or name in self._changed:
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
        write_result(result, result_file(self.folder, result.name))

    def write_tables(self) -> Results:
        results = Results(self.folder)
        results.write_tables()
        return results

    def _refuse_other_settings(self, earlier: Run, run: Run) -> None:
        for key in (*run.settings, *earlier.settings):
            if (before := earlier.settings.get(key)) != run.settings.get(key):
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
        # Every card has the same names, and is mounted in the same place.
        whole = [name for name in changed if self._finished[name].status != "partial"]
        if len(whole) > max(len(asked) / 2, 1):
            raise OutputError(
                f"{some(whole, 3)} are not the videos whose results {self.folder} holds under "
                "those names; if this is another card, choose another --out."
            )
        if changed:
            say(f"Changed since the last run, and done again: {some(changed, 3)}.")
        return set(changed)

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
