"""The videos that some paths mean, each named by its path below their common folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from apezoo.console import say
from apezoo.data.locating import walk
from apezoo.data.video import is_video
from apezoo.errors import ConfigError, some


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
            paths |= dict.fromkeys(place / name for name in walk(place))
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


def absolute(path: str | Path) -> Path:
    # Links are not followed, so that a folder of links keeps its own names.
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100
