"""Where and when each video was recorded."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, time
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from apezoo.errors import DataError, some
from apezoo.results.camera_table import CameraTable, Deployment
from apezoo.video.cameras import camera_of, folders_of
from apezoo.video.clock import Stamp
from apezoo.video.clock_text import common_orders
from apezoo.video.path_matching import PathMatcher, best_claims, path_parts

ONE_SITE = "all cameras"

Value = TypeVar("Value")


class Recording(NamedTuple):
    camera: str
    site: str
    recorded_at: datetime | None = None
    """The first frame, in the camera's time with its offset added."""
    time_source: str = ""
    """`table`, `clock`, `clock_minutes` (one that shows no seconds) or `metadata`."""
    time_of_day: time | None = None
    """It may be known where the date is not."""
    deployments: Sequence[Deployment] = ()
    """Its camera's rows in the user's table."""

    @property
    def when(self) -> str:
        return self.recorded_at.isoformat() if self.recorded_at else ""


def recordings(
    stamps: Mapping[str, Stamp | None], root: Path, table: CameraTable
) -> dict[str, Recording]:
    """By video. One camera's clips settle the order of day and month together."""
    folders = defaultdict(list)
    for name in stamps:
        folders[name.rpartition("/")[0]].append(name)
    cameras = {folder: camera_of(f"{folder}/", root) for folder in folders}
    rows = _rows_by_folder(cameras, table.deployments)
    clocks: dict[str, list[tuple[Stamp, Sequence[Deployment]]]] = defaultdict(list)
    for folder, names in folders.items():
        shown = (stamp for name in names if (stamp := stamps[name]) and stamp.clock)
        clocks[cameras[folder]] += [(stamp, rows[folder]) for stamp in shown]
    orders = cache(lambda camera: _orders(clocks[camera]))
    given = _given_times(stamps, root, table.times)
    return {
        name: _recording(
            cameras[folder],
            stamps[name] or Stamp(),
            orders(cameras[folder]),
            rows[folder],
            given.get(name),
        )
        for folder, names in folders.items()
        for name in names
    }


def _orders(clocks: Sequence[tuple[Stamp, Sequence[Deployment]]]) -> set[str]:
    """How a camera writes its dates. A day past 12 proves it; other dates can only agree."""
    doubtful = [(stamp, rows) for stamp, rows in clocks if [*stamp.clock] != ["ymd"]]
    possible = common_orders(stamp.clock for stamp, _ in doubtful)
    return possible & common_orders(_likely(*clock) for clock in doubtful) or possible


def _likely(stamp: Stamp, rows: Sequence[Deployment]) -> set[str]:
    """The orders under which a clock's date is the metadata's, or else lies in active dates."""
    times = {order: datetime.fromisoformat(text) for order, text in stamp.clock.items()}
    tagged = {order for order, text in stamp.clock.items() if text[:13] == stamp.metadata[:13]}
    active = {o for o, t in times.items() if any(row.holds(t + row.offset) for row in rows)}
    return tagged or active or set(times)


def _recording(
    camera: str, stamp: Stamp, orders: set[str], rows: Sequence[Deployment], given: datetime | None
) -> Recording:
    shown = {text for order, text in stamp.clock.items() if order in orders}
    if given:
        times, source = [given], "table"
    elif stamp.clock:
        times = [datetime.fromisoformat(text) for text in shown or {*stamp.clock.values()}]
        source = "clock_minutes" if stamp.to_the_minute else "clock"
    else:
        times = [datetime.fromisoformat(stamp.metadata)] if stamp.metadata else []
        source = "metadata"

    def shifted(moment: datetime, row: Deployment) -> datetime:
        return moment if given else moment + row.offset

    fitting = [row for row in rows if any(row.holds(shifted(t, row)) for t in times)] or rows
    true = {shifted(moment, row) for moment in times for row in fitting or [Deployment(())]}
    moment, hour = _only(true), _only({each.time() for each in true})
    site = _only({row.site for row in fitting}) or camera.rpartition("/")[0] or ONE_SITE
    name = _only({row.camera for row in fitting}) or camera
    return Recording(name, site, moment, source if moment else "", hour, rows)


def _only(values: set[Value]) -> Value | None:
    return next(iter(values)) if len(values) == 1 else None


def _rows_by_folder(
    cameras: Mapping[str, str], deployments: Sequence[Deployment]
) -> dict[str, list[Deployment]]:
    """A row names a camera's last folders. Where cameras share those, its site tells which."""
    named = defaultdict(list)
    for row in deployments:
        for rank, name in enumerate(row.names):
            named[rank, path_parts(name)].append(row)
    found, served = {}, defaultdict(set)
    for folder, camera in cameras.items():
        paths = [path_parts("/".join(folders_of(f"{folder}/"))), path_parts(camera)]
        ends = [path[start:] for path in paths for start in range(len(path))]
        key = next(((r, end) for r in range(3) for end in ends if (r, end) in named), None)
        rows = named[key] if key else []
        sited = [row for row in rows if set(path_parts(row.site)[-1:]) & set(paths[0])]
        found[folder] = sited or rows
        for row in found[folder]:
            served[row].add(camera)
    for row, shared in served.items():
        if len(shared) > 1:
            raise DataError(
                f"In the table of cameras, '{row.names[0]}' could be {some(sorted(shared), 3)}; "
                "give each a row with its whole folder."
            )
    return found


def _given_times(
    names: Mapping[str, object], root: Path, times: Mapping[str, datetime]
) -> dict[str, datetime]:
    if not times:
        return {}
    matcher = PathMatcher({name: root / name for name in names})
    matches = {written: matcher.match(written) for written in times}
    sure = {
        w: match for w, match in matches.items() if len(match.videos) == 1 and not match.unconfirmed
    }
    return {name: times[rows[0]] for name, rows in best_claims(sure).items() if len(rows) == 1}
