"""The user's tables of cameras and of recording times: spreadsheets, or Camtrap DP's."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from pathlib import Path

from apezoo.errors import DataError, some
from apezoo.ethogram import label_key
from apezoo.files.cells import is_blank, number
from apezoo.files.tables import Table, TableFile
from apezoo.video.clock_text import common_orders, dates_meant

FOLDER = ("folder", "directory", "deploymentid")
CAMERA = ("camera", "cameraid", "cameraname", "station")
SITE = ("site", "sitename", "locationname", "locationid", "location")
START = ("start", "startdate", "activefrom", "deploymentstart", "setupdate")
END = ("end", "enddate", "activeto", "activeuntil", "deploymentend", "retrievaldate")
OFFSETS = {
    f"{start}offset{unit}": seconds
    for start in ("clock", "")
    for units, seconds in (("s seconds", 1), ("min minutes", 60), ("h hours", 3600))
    for unit in units.split()
} | {"clockoffset": 0, "offset": 0}
VIDEO = ("video", "filepath")
RECORDED = ("recordedat", "timestamp")
LARGEST_OFFSET = timedelta(days=100 * 365)


@dataclass(frozen=True)
class Deployment:
    """A row: one camera, for one stretch of time."""

    names: tuple[str, ...]
    """What its folder may be called, the likeliest first."""
    camera: str = ""
    """Blank to call it by its folder."""
    site: str = ""
    start: datetime | None = None
    end: datetime | None = None
    offset: timedelta = timedelta()
    """Added to the camera's clock."""

    def holds(self, moment: datetime) -> bool:
        """By whole days, since the hour of setting up is seldom written down."""
        return (self.start or moment).date() <= moment.date() <= (self.end or moment).date()


@dataclass
class CameraTable:
    deployments: list[Deployment] = field(default_factory=list)
    times: dict[str, datetime] = field(default_factory=dict)
    """By a video's path as it was written."""


def table_files(given: Iterable[Path]) -> Iterator[Path]:
    """A Camtrap DP package stands for its deployments and its media."""
    for path in given:
        if path.is_dir() or path.name == "datapackage.json":
            package = path if path.is_dir() else path.parent
            yield from table_files([package / "deployments.csv"])
            yield from package.glob("media.csv")
        elif path.is_file():
            yield path
        else:
            raise DataError(f"There is no table of cameras {path}; check --cameras.")


def read_camera_table(files: Iterable[Path]) -> CameraTable:
    found = CameraTable()
    for path in files:
        file = TableFile(path)
        if not (tables := file.tables(lambda keys: bool({*keys} & {*FOLDER, *CAMERA, *VIDEO}))):
            raise DataError(
                f"{path.name} starts with {some(file.first_row())!r}; head its columns camera, "
                "site, start, end and clock_offset_s."
            )
        for table in tables:
            if (column := table.column(*VIDEO)) is None:
                found.deployments += _deployments(table)
                continue
            if (recorded := table.column(*RECORDED)) is None:
                raise DataError(f"{table.name} lists videos; head their times recorded_at.")
            [times] = _moments(table, [recorded], None)
            found.times |= {
                v: t for v, t in zip(table.cells(column), times, strict=True) if v and t
            }
    return found


def _deployments(table: Table) -> Iterator[Deployment]:
    places = [table.column(*keys) for keys in (FOLDER, CAMERA, SITE, START, END, [*OFFSETS])]
    for place, key in enumerate(table.keys):
        ours = key.startswith(("start", "end", "active", "clock")) or "offset" in key
        if ours and place not in places and None in places[3:] and key != "utcoffset":
            raise DataError(
                f"{table.name} has a column '{table.header[place]}' that would go unread; head it "
                "start, end or clock_offset_s, or give it another name."
            )
    if None in places[:2] and places[2:] == [None] * 4:
        raise DataError(f"{table.name} has no column headed site, start, end or clock_offset_s.")
    texts = (
        [("" if is_blank(c) else " ".join(c.split())) for c in table.cells(place)]
        for place in places
    )
    starts, ends = _moments(table, places[3:5], time(12))
    sites: dict[str, str] = {}
    is_package = "deploymentid" in table.keys
    for (row, _), start, end, folder, camera, site, *_, offset in zip(
        table.rows, starts, ends, *texts, strict=True
    ):
        if not (folder or camera):
            raise table.fault(row, "no camera is named; name its folder.")
        if start and end and end < start:
            raise table.fault(row, "the camera's end comes before its start; mend the dates.")
        # A package's cameraID is a piece of equipment, which may serve at many places.
        names = (folder, camera, site) if is_package else (folder or camera,)
        renamed = camera if folder and not is_package else ""
        site = sites.setdefault(label_key(site), site)
        shift = _offset(table, row, places[5], offset)
        yield Deployment(tuple(filter(None, names)), renamed, site, start, end, shift)


def _offset(table: Table, row: int, column: int | None, cell: str) -> timedelta:
    if column is None or not cell:
        return timedelta()
    cell = cell.replace("\N{MINUS SIGN}", "-")
    unit = {0: OFFSETS[table.keys[column]], 2: 1}.get(cell.count(":"), 0)
    seconds = number(cell.lstrip("+-"))
    # 3,600 may be an hour's seconds, or not quite four.
    clear = seconds == 0 or (unit and not re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", cell))
    if seconds is None or not clear or seconds * unit > LARGEST_OFFSET.total_seconds():
        raise table.fault(
            row,
            f"the offset '{cell}' is unclear; write it as -1:00:00, or as -3600 under the heading "
            "clock_offset_s.",
        )
    return timedelta(seconds=seconds * unit * (-1 if cell.startswith("-") else 1))


def _moments(
    table: Table, columns: Sequence[int | None], usual: time | None
) -> list[list[datetime | None]]:
    """Read together, since one cell's 25/03 settles another's 04/03. Zones are dropped."""
    cells = {cell for column in columns for cell in table.cells(column) if not is_blank(cell)}
    parts = {cell: re.split(r"[T\s]+(?=\d\d?:)", cell, maxsplit=1) for cell in cells}
    dates = {cell: dates_meant(parts[cell][0]) for cell in cells}
    orders = common_orders(each for each in dates.values() if each and [*each] != ["ymd"])

    def moment(row: int, cell: str) -> datetime | None:
        if is_blank(cell):
            return None
        days = {day for order, day in dates[cell].items() if order in orders}
        days = days or {*dates[cell].values()}
        with suppress(ValueError):
            written = [re.sub(r"^(\d:)", r"0\1", text) for text in parts[cell][1:]]
            hour = time.fromisoformat(written[0]) if written else usual
            if len(days) == 1 and hour is not None:
                return datetime.combine(days.pop(), hour, None).replace(microsecond=0)
        example = "2024-03-31" if usual else "2024-03-31 14:05:00"
        raise table.fault(row, f"'{cell}' is not clearly one date and time; write it as {example}.")

    return [
        [None if column is None else moment(row, cells[column]) for row, cells in table.rows]
        for column in columns
    ]
