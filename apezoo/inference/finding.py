"""The videos that some paths mean, each named by its path below their common folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from apezoo.data.locating import walk
from apezoo.errors import ConfigError, some

OVERLAYS = "overlays"


@dataclass(frozen=True)
class Videos:
    root: Path
    paths: list[Path]

    def named(self) -> dict[str, Path]:
        return dict(sorted((path.relative_to(self.root).as_posix(), path) for path in self.paths))


def find_videos(given: Sequence[str | Path]) -> Videos:
    """A file that is named is taken whatever it is called; a folder is searched."""
    places = [_absolute(place) for place in given]
    paths: dict[Path, None] = {}
    for place in places:
        if place.is_dir():
            found = (place / name for name in walk(place))
            paths |= dict.fromkeys(path for path in found if not _is_output(path, place))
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


def _absolute(path: str | Path) -> Path:
    # Links are not followed, so that a folder of links keeps its own names.
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100


def _is_output(path: Path, searched: Path) -> bool:
    """Annotated video of this run or another, which would count each animal twice."""
    inside = path.relative_to(searched).parts
    if OVERLAYS not in inside:
        return False
    folder = searched.joinpath(*inside[: inside.index(OVERLAYS)])
    return (folder / "store" / "run.json").is_file()
