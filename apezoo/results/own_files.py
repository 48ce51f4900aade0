"""Opening a results folder with the files that the user brings to it."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from apezoo.console import say
from apezoo.errors import DataError, some
from apezoo.results.camera_table import read_camera_table, table_files
from apezoo.results.findings import CAMERAS, Results
from apezoo.results.own_coding import add_coding
from apezoo.results.recordings import recordings
from apezoo.storage import atomic_path

Paths = str | Path | Sequence[str | Path] | None


def as_paths(given: Paths) -> list[Path]:
    several = [given] if isinstance(given, str | Path) else given or ()
    return [Path(path).expanduser() for path in several]


def up_to_date(
    folder: str | Path | Results, cameras: Paths = None, data: Paths = None, **reading: Any
) -> Results:
    """The results, with their tables refreshed. The folder remembers `cameras` and `data`."""
    if isinstance(folder, Results) and not (cameras or data):
        results = folder
    else:
        results = Results(folder.folder if isinstance(folder, Results) else folder)
    if cameras:
        _keep_cameras(results, list(table_files(as_paths(cameras))))
    for source in as_paths(data):
        add_coding(results, source, reading)
    results.refresh_tables()
    return results


def _keep_cameras(results: Results, files: list[Path]) -> None:
    table = read_camera_table(files)
    stamps = {name: entry.stamp for name, entry in results.entries.items()}
    found = recordings(stamps, results.root, table).values()
    unlisted = sorted({each.camera for each in found if not each.deployments})
    if not any(each.deployments or each.time_source == "table" for each in found):
        raise DataError(
            f"{files[0].name} names none of the cameras or videos in {results.folder}; call each "
            f"camera by its folder ({some(unlisted, 3)})."
        )
    if unlisted and table.deployments:
        say(f"These cameras are not in {files[0].name}: {some(unlisted)}.")
    if unused := set(table.deployments) - {row for each in found for row in each.deployments}:
        names = some(sorted({row.names[0] for row in unused}))
        say(f"These cameras have no videos in {results.folder}, and count for nothing: {names}.")
    with atomic_path(results.folder / CAMERAS) as scratch:
        scratch.mkdir()
        for number, file in enumerate(files, 1):
            shutil.copyfile(file, scratch / f"{number}-{file.name}")
