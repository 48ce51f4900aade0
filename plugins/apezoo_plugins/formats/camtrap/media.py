"""Which row of a Camtrap DP package's media table each video is."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from apezoo.plugin_api import PathMatcher, Table, best_claims, path_parts, tidy_name

MEDIA_COLUMNS = ("mediaID", "deploymentID", "timestamp", "filePath")


class Medium(NamedTuple):
    id: str
    deployment: str
    start: datetime


def match_media(table: Table, videos: Mapping[str, Path]) -> dict[str, Medium]:
    """By the video's name. A video that fits no row, or not one alone, is absent."""
    matcher = PathMatcher(videos)
    columns = (table.cells(table.column(key)) for key in ("filepath", "filename", "deploymentid"))
    matches = {
        row: matcher.match(_written(path, name), folder=deployment)
        for row, (path, name, deployment) in enumerate(zip(*columns, strict=True))
    }
    return {
        video: medium_of(table, rows[0])
        for video, rows in best_claims(matches).items()
        if len(rows) == len(matches[rows[0]].videos) == 1 and not matches[rows[0]].unconfirmed
    }


def _written(path: str, name: str) -> str:
    """Hosts give files addresses of their own, and packages keep theirs under `media`."""
    if name and ("://" in path or path_parts(path)[-1:] != path_parts(name)[-1:]):
        path = name
    # From the top of the package, which is another place than the videos' folder.
    return "/" + tidy_name(path).removeprefix("media/")


def medium_of(table: Table, row: int) -> Medium:
    number, cells = table.rows[row]
    media, deployment, stamp = (cells[table.header.index(name)] for name in MEDIA_COLUMNS[:3])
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
