"""The tiers in ELAN's tab-delimited text: with a column for each tier, or a tier on each row."""

import re
from collections import defaultdict
from pathlib import Path

from apezoo.plugin_api import DataError, Source, Table, TableFile, is_video, numbers
from apezoo_plugins.formats.elan.eaf_files import media_path
from apezoo_plugins.formats.elan.tiers import Annotation, Tier

# ELAN's formats of time, as their headings end, with the seconds in one unit.
_FORMATS = {"msec": 0.001, "hhmmssms": 1, "ssmsec": 1}
_TIME_KEY = re.compile(r"(begintime|endtime|duration)(msec|hhmmssms|ssmsec|pal\d*|ntsc)")
_CLOCK = r"\d\d:\d\d:\d\d[.,]\d+"
_CELLS = {_CLOCK: 1, r"\d+[.,]\d+": 1, r"\d+": 0.001}
_MEDIA = re.compile(r"#(file:.+?) -- offset: (-?\d+)")
_VIDEO_KEYS = ("video", "filepath", "file", "filename", "clipname")


def is_export(file: TableFile) -> bool:
    return file.has(_is_header) or _by_rows(file) is not None


def export_tiers(path: Path, source: Source) -> list[Tier]:
    file = source.open(path)
    if tables := file.tables(_is_header):
        return [tier for table in tables for tier in _column_tiers(table, path, source)]
    if (table := _by_rows(file)) is None:
        raise DataError(f"{path.name} is no ELAN export; export it again as tab-delimited text.")
    return _row_tiers(table, path)


def _is_header(keys: list[str]) -> bool:
    return any(key.startswith("begin") and _TIME_KEY.fullmatch(key) for key in keys)


def _by_rows(file: TableFile) -> Table | None:
    """A row starts with a tier's name and its participant, and no header stands above it."""

    def is_row(cells: list[str]) -> bool:
        if len(cells) < 4 or not re.search(r"[^\W\d]", cells[0]) or is_video(Path(cells[0])):
            return False
        times = _time_columns([cells])[0]
        return bool(times) and (not cells[1] or ":" in cells[times[0]] or len(cells) > 5)

    table = file.headerless(is_row)
    titled = table and any(sum(map(bool, c)) > 2 and c[0][:1] != "#" for c in table.preamble)
    if table is None or titled:
        return None
    # A spreadsheet may have saved it with other separators, but then only clocks make it sure.
    clocks = any(re.fullmatch(_CLOCK, cell) for cell in table.rows[0][1])
    return table if table.separator == "\t" or clocks else None


def _time_columns(rows: list[list[str]]) -> tuple[list[int], float]:
    """Begin, end and perhaps duration, in the first format that every row has twice."""
    for pattern, unit in _CELLS.items():
        places = range(1, len(rows[0]) - 1)
        found = [at for at in places if all(re.fullmatch(pattern, cells[at]) for cells in rows)]
        if len(found) >= 2:
            # A participant may be a number too, but then three times follow.
            return found[len(found) > 3 and found[0] == 1 :][:3], unit
    return [], 1


def _own_video(table: Table, path: Path) -> str:
    """From the lines above the table, or else the export's own name."""
    for cells in table.preamble:
        if (media := _MEDIA.match(cells[0] if cells else "")) and is_video(Path(media[1])):
            if int(media[2]):
                raise DataError(
                    f"{path.name} has a media offset, which its times may or may not include; "
                    "give the .eaf file."
                )
            return media_path(media[1])
    return path.stem


def _videos(table: Table, column: int | None, path: Path) -> list[str]:
    """An export of several files names each row's .eaf file, which is named after its video."""
    names = [re.sub(r"(?i)\.eaf$", "", media_path(cell)) for cell in table.cells(column)]
    if len(given := set(names) - {""}) <= 1:
        linked = _own_video(table, path)
        return [linked if linked != path.stem else min(given, default=linked)] * len(names)
    if "" in names:
        raise table.fault(table.rows[names.index("")][0], "it has no video; name it on every row.")
    return names


def _spans(table: Table, places: list[int], unit: float) -> list[tuple[float, float]]:
    spans = []
    for (row, _), start, end, *length in zip(table.rows, *numbers(table, places), strict=True):
        if start is None or end is None:
            raise table.fault(row, "the annotation lacks its begin or end time; export both.")
        if unit < 1 and (start % 1 or end % 1):
            raise table.fault(row, "milliseconds are whole numbers; write 1.250 as 1250.")
        if end < start or (length and abs((length[0] or 0) - (end - start)) * unit > 0.01):
            raise table.fault(row, "these are not a begin and an end time; export both.")
        spans.append((round(start * unit, 3), round(end * unit, 3)))
    return spans


def _column_tiers(table: Table, path: Path, source: Source) -> list[Tier]:
    for ending, unit in _FORMATS.items():
        first, last = (table.column(edge + ending) for edge in ("begintime", "endtime"))
        if first is not None and last is not None:
            spans = _spans(table, [first, last], unit)
            break
    else:
        raise DataError(
            f"{table.name} has no begin and end times in msec, ss.msec or hh:mm:ss.ms; export them."
        )
    named = source.named_columns(table, "video")
    video = named[0] if named else table.column(*_VIDEO_KEYS)
    taken = {"video": video, "start": first, "end": last}
    source.taken[path.name] = {r: [table.header[at]] for r, at in taken.items() if at is not None}
    videos, tiers = _videos(table, video, path), []
    for at, (name, key) in enumerate(zip(table.header, table.keys, strict=True)):
        if name and at != video and key not in _VIDEO_KEYS and not _TIME_KEY.fullmatch(key):
            by_video: dict[str, list[Annotation]] = defaultdict(list)
            for own, value, span in zip(videos, table.cells(at), spans, strict=True):
                by_video[own] += [Annotation(value, span)] if value else []
            tiers += [
                Tier(path.name, own, name, annotations=_unrepeated(annotations))
                for own, annotations in by_video.items()
            ]
    return tiers


def _unrepeated(annotations: list[Annotation]) -> list[Annotation]:
    """ELAN repeats a value on the row of every shorter annotation that it spans."""
    kept, ends = [], dict[str, float]()
    spans = ((each.seconds, each) for each in annotations if each.seconds)
    for (_, end), each in sorted(spans, key=lambda pair: (pair[0][0], -pair[0][1])):
        if end > ends.get(each.value, -1):
            kept.append(each)
            ends[each.value] = end
    return kept


def _row_tiers(table: Table, path: Path) -> list[Tier]:
    rows = [cells for _, cells in table.rows]
    times, unit = _time_columns(rows)
    if not times:
        raise DataError(f"{table.name} has rows with no begin and end time; export it again.")
    last = max(at for cells in rows for at, cell in enumerate(cells) if cell)
    files = [at for at in range(last + 1) if all(c[at].lower().endswith(".eaf") for c in rows)]
    value = files[0] - 1 if files else max(last, times[-1] + 1)
    table.header = [f"column {at + 1}" for at in range(len(table.header))]
    videos = _videos(table, files[-1] if files else None, path)
    tiers: dict[tuple[str, str], Tier] = {}
    for cells, video, span in zip(rows, videos, _spans(table, times, unit), strict=True):
        participant = "" if re.fullmatch(r"[\d:.,]+", cells[1]) else cells[1]
        tier = tiers.setdefault((video, cells[0]), Tier(path.name, video, cells[0], participant))
        tier.annotations.append(Annotation(cells[value], span))
    return list(tiers.values())
