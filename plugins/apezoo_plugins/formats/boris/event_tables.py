"""The observations in BORIS's tabular and aggregated exports, old and new."""

import re
from collections import defaultdict

from apezoo.plugin_api import (
    DataError,
    Source,
    Table,
    column_key,
    is_blank,
    lone_number,
    numbers,
    path_parts,
)
from apezoo_plugins.formats.boris.events import (
    NO_SUBJECT,
    PREDICTED,
    Event,
    Mark,
    Observation,
    pair_up,
)

_PLAYER = re.compile(r"\|?\s*player #\d+:\s*", re.IGNORECASE)
_STATUSES = ("START", "STOP", "POINT")


def is_export(keys: list[str]) -> bool:
    has = set(keys)
    if "behaviour" not in has:
        return False
    if {"starts", "stops"} <= has:
        return bool(has & {"observationid", "behaviourtype"}) and "video" not in has
    return "time" in has and bool(has & {"status", "behaviourtype"}) and "video" not in has


def export_observations(table: Table, source: Source) -> list[Observation]:
    # Independent variables stand between the observation's columns and the event's, and may
    # share a name with either.
    last = {key: place for place, key in enumerate(table.keys)}
    first = {key: table.keys.index(key) for key in last}
    aggregated = "stops" in last
    times = numbers(table, [last["starts"], last["stops"]] if aggregated else [last["time"]] * 2)
    kind = last.get("behaviourtype", last.get("status"))
    modifiers = [p for p, key in enumerate(table.keys) if re.fullmatch(r"modifiers?\d*", key)]
    media = first.get("mediafilepath", first.get("mediafile", last.get("mediafilename")))
    if named := source.named_columns(table, "video"):
        media = named[0]
        source.taken.setdefault(table.name, {})["video"] = [table.header[media]]
    comments = [place for place, key in enumerate(table.keys) if key.startswith("comment")]
    # Exports that were pasted together may repeat an observation's name.
    playlists = table.cells(first.get("source"))
    members: dict[tuple[str, str], list[tuple[list[str], Mark]]] = defaultdict(list)
    for (row, cells), playlist, name, subject, status, path, start, end in zip(
        table.rows,
        playlists,
        table.cells(first.get("observationid")),
        table.cells(last.get("subject")),
        (cell.upper() for cell in table.cells(kind)),
        table.cells(media),
        *times,
        strict=True,
    ):
        if not (code := cells[last["behaviour"]]):
            raise table.fault(row, "the event has no behaviour; give one or remove the row.")
        if start is None and column_key(cells[first.get("observationtype", 0)]).startswith("from"):
            start = end = 0  # Pictures need have no time.
        if start is None or (end is not None and end < start):
            raise table.fault(row, "the event has no time, or stops before it starts; mend it.")
        if aggregated:
            status = "START" if end is None and status != "POINT" else "POINT"
        elif status not in _STATUSES:
            raise table.fault(row, f"'{status}' is not START, STOP or POINT; mend it.")
        values = tuple(v.strip() for place in modifiers for v in cells[place].split("|"))
        path = "" if is_blank(path) or path.lower() in ("live", "not found") else path
        event = Event(
            subject or NO_SUBJECT, code, values, start, start if end is None else end, path
        )
        members[name, playlist].append((cells, Mark(event, status)))
    observations = []
    for (name, _), rows in members.items():
        marks = [mark for _, mark in rows]
        about = {key: rows[0][0][place] for key, place in first.items()}
        observations.append(_observation(table, name, about))
        _heed_rows(observations[-1], marks)
        pair_up(observations[-1], marks)
        remarks = (
            cells[place] for cells, mark in rows if mark.status != "STOP" for place in comments
        )
        observations[-1].predicted = sum(bool(PREDICTED.match(remark)) for remark in remarks)
    return observations


def _observation(table: Table, name: str, about: dict[str, str]) -> Observation:
    """From the columns of its first row, or from the lines above an old export's header."""
    lines = [[cell for cell in cells if cell] for cells in table.preamble]
    above = [(column_key(line[0]), line[1]) for line in lines if len(line) > 1]
    about = about | dict(reversed(above))
    name = name or about.get("observationid") or table.name
    offset = _number(about.get("timeoffsets", ""), table, "time offset") or 0
    observation = Observation(name, [], [], offset, variables=about)
    if "mediadurations" in about or _PLAYER.match(about.get("source", "")):
        if column_key(about.get("observationtype", "media")).startswith("media"):
            _new_playlist(observation, about, table)
        return observation
    observation.playlist = [value for key, value in above if key == "player1"]
    observation.other_players = any(re.fullmatch("player[2-9]", key) for key, _ in above)
    observation.lengths = [None] * len(observation.playlist)
    total = about.get("totallength") or about.get("totalmedialength", "")
    observation.total = _number(total, table, "total length")
    return observation


def _heed_rows(observation: Observation, marks: list[Mark]) -> None:
    """A row's own video wins over the playlist above it, which may be older or absent."""
    if not column_key(observation.variables.get("observationtype", "media")).startswith("media"):
        return
    named = (mark.event.media for mark in sorted(marks, key=lambda mark: mark.event.start))
    own = [path for path in dict.fromkeys(named) if path_parts(path)]
    for path in own:
        parts = path_parts(path)
        listed = [path_parts(each) for each in observation.playlist]
        if any(each[-len(parts) :] == parts for each in listed):
            continue
        if len(moved := [n for n, each in enumerate(listed) if each[-1:] == parts[-1:]]) == 1:
            observation.playlist[moved[0]] = path
            continue
        if None not in observation.lengths and observation.lengths:
            observation.total = sum(filter(None, observation.lengths))
        observation.playlist, observation.lengths = own, [None] * len(own)
        observation.listed = False
        return


def _new_playlist(observation: Observation, about: dict[str, str], table: Table) -> None:
    players = [files for files in _PLAYER.split(about.get("source", "")) if not is_blank(files)]
    if not players:
        return
    durations = about.get("mediadurations", "").partition("|")[0].split(";")
    lengths = [_number(cell.strip(), table, "media duration") or None for cell in durations]
    # One duration means one file, though its name may hold a semicolon.
    files = players[:1] if len(lengths) == 1 and lengths[0] else players[0].split(";")
    observation.playlist = [file.strip() for file in files]
    observation.lengths = lengths if len(lengths) == len(files) else [None] * len(files)
    observation.other_players = len(players) > 1


def _number(cell: str, table: Table, what: str) -> float | None:
    value = lone_number(cell)
    if value is None and not is_blank(cell):
        raise DataError(f"{table.name} gives a {what} of '{cell}'; write it in seconds.")
    return value
