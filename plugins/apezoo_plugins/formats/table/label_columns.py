"""The headings of a labels table, and the ways in which it can give behaviours."""

import re
from functools import cache

from apezoo.plugin_api import DataError, Source, Table, is_blank, number, some, split_list

VIDEO = (
    *("videopath", "filepath", "video", "videofile", "videofilename", "filename", "file", "path"),
    *("videoname", "videos", "clip", "clipname", "mediafile", "videoid", "clipid", "vidéo"),
)
FOLDER = ("relativepath", "folder", "directory")
BEHAVIOUR = (
    *("behaviour", "behaviours", "behaviourlabel", "behaviourname", "behaviourcode"),
    *("comportement", "verhalten", "label", "labels", "action", "activity", "class", "classes"),
)
GROUP = ("group", "groupid", "groups")
CAMERA = (
    *("camera", "cameraid", "cameraname", "cam", "cameratrap", "station", "site", "siteid"),
    *("location", "locationid", "deployment", "deploymentid"),
    *("cameratrapid", "camerano", "camid", "trap", "trapid", "stationid", "sitename"),
)
SPLIT = ("split", "datasplit", "splitname", "traintest", "set", "subset", "partition", "dataset")
TRACK = ("track", "trackid", "apeid")
# Two corners, or the first corner and a size.
BOXES = [
    tuple(prefix + side for side in sides.split())
    for sides in (
        *("left top right bottom", "x1 y1 x2 y2", "xmin ymin xmax ymax"),
        *("left top width height", "x1 y1 width height", "xmin ymin width height"),
    )
    for prefix in ("", "box", "bbox", "bb")
]
BOX = {key for keys in BOXES for key in keys}
_UNITS = ("", "s", "sec", "secs", "seconds", "hhmmss", "mmss")
_WHOSE = ("", "t", "time", "bout", "event", "behaviour", "segment")


def _timed(*words: str) -> tuple[str, ...]:
    stems = [whose + word for word in words for whose in _WHOSE]
    return tuple(stem + time + unit for stem in stems for time in ("", "time") for unit in _UNITS)


START = _timed("start", "begin", "onset", "from", "début", "debut", "beginn", "inicio")
END = _timed("end", "stop", "offset", "to", "finish", "fin", "ende")
DURATION = _timed("duration", "dur")
MOMENT = tuple(f"time{unit}" for unit in _UNITS[1:5])
KNOWN = {*VIDEO, *FOLDER, *GROUP, *CAMERA, *SPLIT, *TRACK, *BOX, *START, *END, *DURATION, *MOMENT}

_FLAGS: dict[str | float | None, bool] = {
    **dict.fromkeys((1, "x", "y", "yes", "true", "✓", "✔"), True),
    # Excel writes TRUE and FALSE in the computer's language.
    **dict.fromkeys(("vrai", "wahr", "verdadero", "oui", "ja"), True),
    **dict.fromkeys(("faux", "falsch", "falso", "non", "nein"), False),
    **dict.fromkeys((0, "n", "no", "false", "-"), False),
}
_NOT_BEHAVIOURS = re.compile(
    r"(unnamed\d*|id|index|fold|count|notes?|comments?|checked|reviewed|verified|done|night|)"
)
_RANK = re.compile(r"main|primary|secondary|second|other|\d+$")
VECTOR = re.compile(r"[\[(]?\s*[01](\.0*)?([\s,;]+[01](\.0*)?)+\s*[\])]?")

Labels = tuple[str, ...] | None
"""A row's behaviours: empty where it shows none, and None where nobody has labelled it."""


def is_header(keys: list[str]) -> bool:
    return any(key in VIDEO for key in keys) and sum(map(bool, keys)) > 1


def is_labelled_header(keys: list[str]) -> bool:
    return is_header(keys) and bool(_behaviour_keys(keys))


def _behaviour_keys(keys: list[str]) -> list[str]:
    """The best-named column of behaviours, with `behaviour 2`, `Behaviour (main)` and so on."""
    bare = [_RANK.sub("", key) for key in keys]
    for name in BEHAVIOUR:
        if found := [key for key, stem in zip(keys, bare, strict=True) if stem == name]:
            return found
    return []


def row_labels(table: Table, source: Source) -> list[Labels]:
    columns = [table.column(key) for key in _behaviour_keys(table.keys)]
    if not columns:
        return _flagged(table, source)
    rivals = [p for p, key in enumerate(table.keys) if key in BEHAVIOUR and p not in columns]
    if rivals:
        read, unread = (
            some(table.header[p] for p in ps if p is not None) for ps in (columns, rivals)
        )
        source.note(f"{table.name}: behaviours are read from '{read}', and not from '{unread}'.")
    rows = list(zip(*map(table.cells, columns), strict=True))
    parsed: dict[tuple[str, ...], Labels] = {}
    for (row, _), cells in zip(table.rows, rows, strict=True):
        if cells not in parsed:
            given = [listed(c, table, row, source) for c in cells if not is_blank(c)]
            parsed[cells] = tuple(name for names in given for name in names) if given else None
    return [parsed[cells] for cells in rows]


def listed(cell: str, table: Table, row: int, source: Source) -> list[str]:
    """The behaviours in one cell: a name, a list of names, or a vector of 0 and 1."""
    ethogram = source.order
    if source.ethogram and source.ethogram.find(cell):
        return [cell]
    if not VECTOR.fullmatch(cell):
        return split_list(cell)
    flags = [flag[0] == "1" for flag in re.findall(r"[01](?:\.0*)?", cell)]
    if ethogram is None:
        raise table.fault(
            row,
            f"{len(flags)} zeros and ones do not say which behaviour is which; give their order "
            "with --ethogram (panaf20k, for PanAf20K).",
        )
    if len(flags) != len(ethogram):
        raise table.fault(
            row,
            f"there are {len(flags)} zeros and ones, but the ethogram '{ethogram.name}' has "
            f"{len(ethogram)} behaviours; mend the row or give the right ethogram.",
        )
    return [name for name, flag in zip(ethogram.labels, flags, strict=True) if flag]


def _flagged(table: Table, source: Source) -> list[Labels]:
    """From a column of 0 and 1 for each behaviour."""
    columns: dict[str, list[bool | None]] = {}
    unread = []
    for place, (heading, key) in enumerate(zip(table.header, table.keys, strict=True)):
        named = source.ethogram.find(heading) if source.ethogram else None
        if not named and (key in KNOWN or _NOT_BEHAVIOURS.fullmatch(key)):
            continue
        cells = table.cells(place)
        flags = list(map(cache(_flag), cells))
        odd = [at for at, cell in enumerate(cells) if flags[at] is None and not is_blank(cell)]
        # A column such as `1?` and `(0)` is meant as flags, however few of them can be read.
        foreign = sum(not re.fullmatch(r"\W*[01]\W*", cells[at]) for at in odd)
        if not named and (source.ethogram or 2 * foreign >= len(odd) + _count(flags)):
            unread.append(heading)
        elif odd:
            raise table.fault(
                table.rows[odd[0]][0],
                f"'{cells[odd[0]]}' under '{heading}' is not 0 or 1; mend it, or name the "
                "behaviours with --ethogram.",
            )
        elif columns.setdefault(heading, flags) is not flags:
            raise DataError(f"{table.name} has two columns named '{heading}'; rename one.")
    if table.rows and len(columns) < (1 if source.ethogram else 2):
        raise DataError(
            f"{table.name} has no column of behaviours among {some(table.header, 8)}; head it "
            "behaviour, or give each behaviour a column of 0 and 1."
        )
    if unread:
        source.note(f"{table.name}: these columns are not read as behaviours: {some(unread)}.")
    labels: list[Labels] = []
    places = [table.header.index(heading) for heading in columns]
    for (row, cells), *given in zip(table.rows, *columns.values(), strict=True):
        if given.count(None) == len(given):
            labels.append(None)
            continue
        # An empty cell is the usual way to write 0, but NA says that nobody knows.
        for place, flag in zip(places, given, strict=True):
            if flag is None and cells[place]:
                raise table.fault(
                    row, f"'{cells[place]}' under '{table.header[place]}' is not 0 or 1; mend it."
                )
        labels.append(tuple(name for name, flag in zip(columns, given, strict=True) if flag))
    return labels


def _count(flags: list[bool | None]) -> int:
    return len(flags) - flags.count(None)


def _flag(cell: str) -> bool | None:
    return _FLAGS.get(cell.lower(), _FLAGS.get(number(cell)))
