"""Columns that have no role. Those that may matter are refused, so that none is lost unseen."""

import re
from itertools import pairwise

from apezoo.plugin_api import DataError, Source, Table, is_blank, lone_number, tidy_name
from apezoo_plugins.formats.table.behaviour_cells import HARMLESS, are_flags
from apezoo_plugins.formats.table.headings import BOX, GROUP, Roles

_EDGE = re.compile(r"start|begin|onset|offset|stop|^end|end(s|sec|time|frame)?$|^t[012]$")
_LENGTH = re.compile(r"(bout)?(duration|length)")
_CAMERA = re.compile(r"[ck]am(e|$|n|i)|trap|station|piege|камер|カメラ|相机|相機")
_CAMERA_CODE = re.compile(r"(cam\w*|ct|trap|site|station|[a-z]{1,2})[\W_]?\d{1,3}", re.IGNORECASE)


def refuse_unread(table: Table, roles: Roles, videos: list[str], source: Source) -> None:
    """Note for `check` what each column was taken for. `videos` holds each row's."""
    read = {place for places in roles.values() for place in places}
    unread = [at for at in range(len(table.header)) if at not in read and any(table.cells(at))]
    source.taken[table.name] = {
        role: [table.header[at] or "(no heading)" for at in places]
        for role, places in (*roles.items(), ("unread", unread))
        if places
    }
    columns = {
        at: table.cells(at)
        for at in unread
        if not (HARMLESS.fullmatch(table.keys[at]) or table.keys[at] in BOX)
    }
    timed = "start" in roles and bool({"end", "duration", "status"} & roles.keys())
    if not timed and (times := _times(table, roles, columns, videos)):
        first, last = table.header[times[0]], table.header[times[-1]]
        cure = f'--column "start={first}"' * ("start" not in roles)
        cure += f' --column "end={last}"' * ("start" in roles or len(times) > 1)
        raise _refusal(table, times, "times", f"add {cure.strip()} (or duration=)")
    if "camera" not in roles or (
        re.fullmatch(GROUP, table.keys[roles["camera"][0]]) and "camera" not in source.columns
    ):
        for at, cells in columns.items():
            if _names_cameras(table.keys[at], cells, videos):
                raise _refusal(table, [at], "cameras", f'add --column "camera={table.header[at]}"')


def _refusal(table: Table, places: list[int], what: str, cure: str) -> DataError:
    names = " and ".join(f"'{table.header[at]}'" for at in places[:3])
    seem = f"columns {names} that look" if places[1:] else f"a column {names} that looks"
    ignoring = " ".join(f'--column "ignore={table.header[at]}"' for at in places[:3])
    return DataError(
        f"{table.name} has {seem} like {what}, under no known heading; {cure}, or else {ignoring}."
    )


def _times(
    table: Table, roles: Roles, columns: dict[int, list[str]], videos: list[str]
) -> list[int]:
    """The columns that seem to say when in its video each row is, in any language."""
    values = {
        at: own
        for at, cells in (columns | {at: table.cells(at) for at in roles.get("start", ())}).items()
        if (own := _seconds(cells))
    }
    suspects = set()
    for at, own in values.items():
        key, cells = table.keys[at], table.cells(at)
        if (
            at not in columns
            or are_flags(cells)
            or (own == [n + (own[0] or 0) for n in range(len(own))] and len(own) > 2)
        ):
            continue
        given = {
            (video, value) for video, value in zip(videos, own, strict=True) if value is not None
        }
        # A time of day is the same on all of a video's rows, and seldom in the hour after midnight.
        varies = len(given) > len({video for video, _ in given})
        clocks = any(":" in cell for cell in cells)
        early = clocks and all(re.match("0+:", cell) for cell in cells if not is_blank(cell))
        named = _EDGE.search(key) or ("start" in roles and _LENGTH.match(key))
        if varies or early or (named and ("start" in roles or not clocks)):
            suspects.add(at)
    for a, b in pairwise(sorted(values)):
        pairs = [(x, y) for x, y in zip(values[a], values[b], strict=True) if None not in (x, y)]
        rising = all(x <= y for x, y in pairs) and any(x < y for x, y in pairs)  # type: ignore[operator]
        fine = any(value % 1 for pair in pairs for value in pair if value)
        if b == a + 1 and (rising or fine) and not are_flags(table.cells(b)):
            suspects |= {a, b} & columns.keys()
    return sorted(suspects)


def _seconds(cells: list[str]) -> list[float | None]:
    """Empty unless nearly every cell that is filled could be a time."""
    values = {cell: lone_number(cell) for cell in set(cells) if not is_blank(cell)}
    good = sum(value is not None and value >= 0 for value in values.values())
    return [values.get(cell) for cell in cells] if good and good >= 0.8 * len(values) else []


def _names_cameras(key: str, cells: list[str], videos: list[str]) -> bool:
    """A camera is the same on all of a video's rows, and has a telling heading, name or folder."""
    pairs = {(video, cell) for video, cell in zip(videos, cells, strict=True) if not is_blank(cell)}
    names = {cell for _, cell in pairs}
    if len(names) < 2 or len(pairs) > len({video for video, _ in pairs}) or are_flags(cells):
        return False
    folders = {(tidy_name(video).rpartition("/")[0], cell) for video, cell in pairs}
    by_folder = len(folders) == len(names) == len({folder for folder, _ in folders})
    shared = len(names) < len(pairs)
    return bool(_CAMERA.search(key)) or (
        shared and (by_folder or all(map(_CAMERA_CODE.fullmatch, names)))
    )
