"""Which row of a Camtrap DP package's media table each video is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from apezoo.data.cameras import camera_of
from apezoo.data.locating import COUNTER, path_parts
from apezoo.data.tables import Table

COLUMNS = ("mediaID", "deploymentID", "timestamp", "filePath")


class Medium(NamedTuple):
    id: str
    deployment: str
    start: datetime


def match_media(table: Table, videos: Mapping[str, Path]) -> dict[str, Medium]:
    """By the video's name. A video that fits no row, or not one alone, is absent."""
    index = _Index(table)
    claims: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for name, path in videos.items():
        strength, rows = next((fit for fit in index.fits(name, path) if fit[1]), (0, []))
        if len(rows) == 1:
            claims[rows[0]].append((strength, name))
    matched = {}
    for row, claimants in claims.items():
        (strength, name), *others = sorted(claimants, reverse=True)
        if not others or others[0][0] < strength:
            matched[name] = _medium(table, row)
    return matched


class _Index:
    def __init__(self, table: Table) -> None:
        self.whole: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self.ends: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self.deployed: dict[tuple[str, str], list[int]] = defaultdict(list)
        columns = (
            table.cells(table.column(key)) for key in ("filepath", "filename", "deploymentid")
        )
        for row, (path, name, deployment) in enumerate(zip(*columns, strict=True)):
            parts, named = path_parts(path), path_parts(name)
            # Hosts give files addresses of their own, and packages keep theirs under `media`.
            if named and ("://" in path or parts[-1:] != named[-1:]):
                parts = named
            if not parts:
                continue
            self.whole[parts[parts[0] == "media" :]].append(row)
            self.deployed[deployment.casefold(), parts[-1]].append(row)
            for start in range(len(parts)):
                self.ends[parts[start:]].append(row)

    def fits(self, name: str, path: Path) -> Iterator[tuple[int, list[int]]]:
        """The rows that fit the video in each way, with the strength of that way, best first."""
        parts = path_parts(path.as_posix())
        *folders, leaf = parts
        for length in range(len(parts), 1, -1):
            # A shared end such as DCIM/IMG_0001.AVI says nothing where the cameras above differ.
            named = length >= len(path_parts(name)) and camera_of("/".join(parts[-length:])) != "."
            yield length, (self.ends if named else self.whole).get(parts[-length:], [])
        for folder in reversed(folders):
            yield 1, self.deployed.get((folder, leaf), [])
        yield 0, (self.whole if COUNTER.fullmatch(leaf) else self.ends).get((leaf,), [])


def _medium(table: Table, row: int) -> Medium:
    number, cells = table.rows[row]
    media, deployment, stamp = (cells[table.header.index(name)] for name in COLUMNS[:3])
    try:
        start = datetime.fromisoformat(stamp)
    except ValueError:
        start = None
    if start is None or start.tzinfo is None:
        raise table.fault(
            number, f"'{stamp}' is no time with a zone; write it as 2024-05-30T04:57:37+02:00."
        )
    if not (media and deployment):
        raise table.fault(number, "the mediaID or the deploymentID is empty; give both.")
    return Medium(media, deployment, start)
