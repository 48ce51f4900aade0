"""The videos that some paths mean, each named by its path below their common folder."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from apezoo.console import say
from apezoo.errors import ConfigError, DataError, some
from apezoo.video.decoding import VIDEO_SUFFIXES, is_video

MAX_SEARCHED = 1_000_000
RUN = "store/run.json"
OVERLAYS = "overlays"
# Deleted files, and the thumbnails and snapshots of network drives, have the footage's names.
_SYSTEM_FOLDERS = frozenset(
    """__macosx $recycle.bin recycler recycled #recycle @recycle #snapshot @recently-snapshot @eadir
    lost+found""".split()  # noqa: SIM905
) | {"system volume information", "network trash folder"}
_PHOTOS = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".heic", ".webp", ".thm", ".dng")
_UNREMARKABLE = (*_PHOTOS, "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Videos:
    root: Path
    paths: list[Path]

    def named(self) -> dict[str, Path]:
        return dict(sorted((path.relative_to(self.root).as_posix(), path) for path in self.paths))


def find_videos(given: Sequence[str | Path]) -> Videos:
    """A folder is searched. A file that is named alone is taken whatever it is called."""
    places = [absolute(place) for place in given]
    # A shell's `*` names the photos beside the videos too.
    strays = {place: None for place in places if place.is_file() and not is_video(place)}
    if strays and len(places) > 1:
        say(f"Left out, as not videos by their names: {some(path.name for path in strays)}.")
        places = [place for place in places if place not in strays]
    paths: dict[Path, None] = {}
    for place in places:
        if place.is_dir():
            paths |= dict.fromkeys(_videos_in(place))
        elif place.exists():
            paths[place] = None
        else:
            raise ConfigError(f"There is no video or folder {place}; check the path.")
    if not paths:
        raise ConfigError(f"There are no videos in {some(given)}; name a folder that holds some.")
    try:
        root = os.path.commonpath([place if place.is_dir() else place.parent for place in places])
    except ValueError:
        raise ConfigError("The videos are on several drives; run each on its own.") from None
    return Videos(Path(root), list(paths))


def _videos_in(folder: Path) -> list[Path]:
    """Any other file might be a video under a name that is not known, so it is named."""
    names = [name for name in walk(folder, [""]) if not name.lower().endswith(_UNREMARKABLE)]
    videos = dict.fromkeys(name for name in names if is_video(Path(name)))
    results = tuple(n.removesuffix(RUN) for n in names if f"/{n}".endswith(f"/{RUN}"))
    if others := [name for name in names if name not in videos and not name.startswith(results)]:
        kinds = {Path(name).suffix.lower(): name for name in reversed(others)}
        examples = [*kinds.values(), *(name for name in others[:5] if name not in kinds.values())]
        say(
            f"Passed over {len(others)} file{'s' * (len(others) > 1)} in {folder.name}, as neither "
            f"video nor photo by name: {some(examples, 8)}. A file that is named alone is tried."
        )
    return [folder / name for name in videos]


def absolute(path: str | Path) -> Path:
    # Links are not followed, so that a folder of links keeps its own names.
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100


def walk(folder: Path, suffixes: Iterable[str] = VIDEO_SUFFIXES) -> Iterator[str]:
    """Files under a folder, relative to it and in order. Hidden and deleted ones are left out."""
    endings, seen, searched = tuple(suffixes), set(), 0
    for parent, folders, files in os.walk(folder, onerror=_say_unlisted, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        if (searched := searched + len(files) + len(folders)) > MAX_SEARCHED:
            raise DataError(
                f"{folder} holds over {MAX_SEARCHED:,} files, too many to search; "
                "name the folder of the videos with --videos."
            )
        folders[:] = sorted(
            name for name in folders if name[0] != "." and name.lower() not in _SYSTEM_FOLDERS
        )
        # Video with a model's labels drawn on has the footage's names, and must not pass for it.
        if OVERLAYS in folders and Path(parent, RUN).is_file():
            folders.remove(OVERLAYS)
        inside = Path(parent).relative_to(folder).parts
        for name in sorted(files):
            if name.lower().endswith(endings) and not name.startswith((".", "~$")):
                yield "/".join((*inside, name))


def _say_unlisted(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        say(f"The folder {error.filename} cannot be read ({error.strerror}), and is left out.")
