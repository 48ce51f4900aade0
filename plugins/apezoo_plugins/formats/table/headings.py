"""Which column of a labels table is which: as the user names them, or by their usual headings."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from apezoo.plugin_api import Source, Table, Video, column_key, is_blank, label_key

Roles = dict[str, list[int]]
"""The places of the columns that have each role."""

UNITS = {
    "s": "s|secs?|seconds?|hhmmss|mmss",
    "ms": "ms|msecs?|millis(econds?)?",
    "min": "mins?|minutes?",
    "frames": "frames?",
}
_ID = "(id|name|no|nr|number|code)?"
# A camera is the surest unit of a split, and `group` may be the size of a party.
CAMERAS = (f"cam(era)?(trap)?{_ID}", f"(station|trap){_ID}", f"(site|location|deployment){_ID}")
GROUP = "group(id|s)?"
# Two corners, or the first corner and a size.
_BOXES = [
    {role: prefix + side for role, side in zip(roles.split(), sides.split(), strict=True)}
    for roles, headings in (
        ("left top right bottom", ("left top right bottom", "x1 y1 x2 y2", "xmin ymin xmax ymax")),
        (
            "left top width height",
            (f"{c} width height" for c in ("left top", "x1 y1", "xmin ymin")),
        ),
    )
    for sides in headings
    for prefix in ("", "box", "bbox", "bb")
]
BOX = {key for keys in _BOXES for key in keys.values()}


def _timed(words: str) -> tuple[str, ...]:
    stem = f"(t|time|bout|event|behaviour|segment)?({words})(time)?"
    return (stem, *(f"{stem}(in)?({unit})" for unit in UNITS.values()))


# For each role, the likeliest heading comes first.
_HEADINGS = {
    "video": (
        *("(video|file)path", "video", "videofile(name)?", "file(name)?", "path"),
        *("video(name|s)|clip(name)?|mediafile", "(video|clip)id"),
    ),
    "folder": ("relativepath", "folder|directory"),
    "start": (*_timed("start|begin|onset|from"), f"time({UNITS['s'].partition('|h')[0]})"),
    "end": _timed("end|stop|offset|to|finish"),
    "duration": _timed("duration|dur"),
    "split": ("split", "datasplit|splitname|traintest|set|subset|partition|dataset"),
    "track": ("track(id)?|apeid",),
    "subject": ("subject",),
}
BEHAVIOURS = ("behaviour(s|label|name|code)?", "labels?", "action", "activity", "class(es)?")
_RANK = re.compile(r"main|primary|secondary|second|other|\d+$")
_VIDEO = re.compile("|".join(_HEADINGS["video"]))
_START = re.compile("|".join(_HEADINGS["start"]))
_BEHAVIOUR = re.compile("|".join(BEHAVIOURS))
STATUS = re.compile(r"(state\W*)?(start|stop|point)(\W*event)?|state(\W*event)?", re.IGNORECASE)


def is_header(keys: list[str], source: Source, *, labelled: bool) -> bool:
    """Whether this row heads a column of videos, and if `labelled` one of behaviours too."""

    def has(role: str, usual: re.Pattern[str], among: Iterable[str]) -> bool:
        named = any(column_key(heading) in keys for heading in source.columns.get(role, ()))
        return named or any(map(usual.fullmatch, among))

    if sum(map(bool, keys)) < 2 or not has("video", _VIDEO, keys):
        return False
    return not labelled or has("behaviour", _BEHAVIOUR, (_RANK.sub("", key) for key in keys))


def is_one_videos_header(keys: list[str]) -> bool:
    """Bouts with no column of videos, as where a comment names the video."""
    return any(map(_BEHAVIOUR.fullmatch, keys)) and any(map(_START.fullmatch, keys))


def find_roles(table: Table, source: Source) -> Roles:
    """Only roles that the table has. A column that the user named has no other role."""
    roles = {role: at for role in source.columns if (at := source.named_columns(table, role))}
    named = {place for places in roles.values() for place in places}
    keys = {place: key for place, key in enumerate(table.keys) if place not in named}

    def usual(patterns: Sequence[str]) -> list[int]:
        return [at for each in patterns for at, key in keys.items() if re.fullmatch(each, key)]

    for role, patterns in _HEADINGS.items():
        if role not in roles and (places := usual(patterns)):
            table.column(keys[places[0]])  # refuses a heading that is there twice
            roles[role] = places[:1]
    if "end" in roles or "start" not in roles:
        roles = {r: at for r, at in roles.items() if r != "duration" or at[0] in named}
    if "camera" not in roles and (places := usual((*CAMERAS, GROUP))):
        # One value throughout, such as the study's only site, tells no videos apart.
        roles["camera"] = [next((at for at in places if len({*table.cells(at)}) > 1), places[0])]
    for pattern in () if "behaviour" in roles else BEHAVIOURS:
        if places := [at for at, key in keys.items() if re.fullmatch(pattern, _RANK.sub("", key))]:
            best = _RANK.sub("", keys[places[0]])
            roles["behaviour"] = [at for at in places if _RANK.sub("", keys[at]) == best]
            table.column(*(keys[at] for at in places))
            break
    box = next((box for box in _BOXES if {*box.values()} <= {*keys.values()}), {})
    roles = roles | {side: usual([key]) for side, key in box.items() if side not in roles}
    if "start" in roles and "status" not in roles:
        free = keys.keys() - {place for places in roles.values() for place in places}
        for place in sorted(free):
            cells = Counter(table.cells(place))
            if 2 * sum(n for cell, n in cells.items() if STATUS.fullmatch(cell)) > len(table.rows):
                roles.setdefault("status", [place])
    return roles


def unit_of(heading: str) -> str | None:
    """The unit that ends a heading such as `Onset (ms)`; a heading of frames may start so too."""
    key = column_key(heading)
    words = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", heading.strip(" )]"))
    for unit, pattern in UNITS.items():
        usual = re.fullmatch(f".*(start|begin|onset|end|stop|time|duration)(in)?({pattern})", key)
        if usual or re.fullmatch(pattern, words[-1].lower()):
            return unit
    return "frames" if key.startswith("frame") else None


def name_camera(video: Video, values: Mapping[str, str], chosen: Sequence[str] = ()) -> str | None:
    """Give a video its camera from values by column key, and return the key that was taken."""
    patterns = (*(re.escape(column_key(heading)) for heading in chosen), *CAMERAS)
    names = {
        key: label_key(value)
        for pattern in patterns
        for key, value in values.items()
        if re.fullmatch(pattern, key) and not is_blank(value.strip())
    }
    video.group = video.group or next(iter(names.values()), None)
    video.aliases |= {name for name in names.values() if name != video.group}
    return next(iter(names), None)
