"""When each row of a labels table starts and ends."""

from apezoo.plugin_api import DataError, Source, Table, label_key, numbers
from apezoo_plugins.formats.table.headings import STATUS, Roles, unit_of

Span = tuple[float, float]

_SECONDS = {"ms": 0.001, "min": 60}


def row_spans(table: Table, roles: Roles, source: Source) -> list[Span | None]:
    """In seconds, or in frames where the user says that the table has those."""
    places = [roles[role][0] if role in roles else None for role in ("start", "end", "duration")]
    columns = [
        values if place is None else _in_seconds(table, place, values, source)
        for place, values in zip(places, numbers(table, places), strict=True)
    ]
    spans: list[Span | None] = []
    for (row, _), start, end, duration in zip(table.rows, *columns, strict=True):
        if start is None:
            if end is not None:
                raise table.fault(row, "there is an end but no start; give both, or neither.")
            spans.append(None)
            continue
        if end is None:
            if places[1] is not None and "status" not in roles:
                raise table.fault(
                    row, "there is a start but no end; give one, equal to the start for a point."
                )
            end = round(start + (duration or 0), 6)
        if not 0 <= start <= end:
            raise table.fault(row, f"{start:g} s to {end:g} s is no stretch of a video; mend it.")
        spans.append((start, end))
    return spans


def _in_seconds(
    table: Table, place: int, values: list[float | None], source: Source
) -> list[float | None]:
    heading = table.header[place]
    own, unit = unit_of(heading), source.time_unit
    if own == "frames" and unit != "frames":
        raise DataError(
            f"{table.name} has a column '{heading}', which counts frames; add --time-unit frames "
            "if they count from 0 in each video, or give seconds."
        )
    if unit == "frames" and own not in (None, "frames"):
        raise DataError(
            f"In {table.name}, '{heading}' is no column of frames; name that with --column."
        )
    plain = _SECONDS.get(own or unit or "", 1)
    # A spreadsheet makes 00:12:00 of a typed 0:12.
    scales = (plain, 1, 1 / 60 if unit == "mm:ss" else 1)
    return [
        value and round(value * scales[cell.count(":")], 6)
        for value, cell in zip(values, table.cells(place), strict=True)
    ]


def paired(
    table: Table, roles: Roles, spans: list[Span | None], keys: list[tuple]
) -> dict[int, Span | None]:
    """By place, the rows that remain once each stop has ended the start with its key.

    A key ends with the row's labels, which are None if it has none.
    """
    kept = dict(enumerate(spans))
    if "status" not in roles:
        return kept
    running: dict[object, int] = {}
    words = [cell.lower() for cell in table.cells(roles["status"][0])]
    marks = sorted((span[0], at) for at, span in enumerate(spans) if span and keys[at][-1])
    for start, at in marks:
        row, key = table.rows[at][0], label_key(" ".join([*keys[at][:-1], *keys[at][-1]]))
        if not STATUS.fullmatch(words[at]):
            raise table.fault(row, f"'{words[at]}' is not start, stop or point; mend it.")
        if "stop" in words[at]:
            if (opened := running.pop(key, None)) is None:
                raise table.fault(row, "this stop has no start before it; give one.")
            kept[opened] = (spans[opened] or (0, 0))[0], start
            del kept[at]
        elif "start" in words[at]:
            running[key] = at
    for _, at in marks:
        if (span := kept.get(at)) and span[0] == span[1] and "point" not in words[at]:
            raise table.fault(table.rows[at][0], "this state has no end; give it a stop.")
    return kept
