"""The ways in which a labels table can give behaviours: names, vectors, or columns of 0 and 1."""

import re
from collections.abc import Iterable
from functools import cache

from apezoo.plugin_api import DataError, Source, Table, is_blank, number, some, split_list
from apezoo_plugins.formats.table.headings import BEHAVIOURS, BOX, CAMERAS, GROUP, Roles

# Excel writes TRUE and FALSE in the computer's language.
_TRUE = "x y yes true ✓ ✔ vrai oui wahr ja verdadero verdadeiro sim sí vero waar sant prawda истина"
_FALSE = "- n no false faux non falsch nein falso não onwaar falskt fałsz ложь"
_FLAGS: dict[str | float | None, bool] = {
    **dict.fromkeys((1, *_TRUE.split()), True),
    **dict.fromkeys((0, *_FALSE.split()), False),
}
HARMLESS = re.compile(
    r"unnamed\d*|(row|obs|observation|event|bout)?(id|index|no)|fold|n|.*count|number.*|"
    r"notes?|comments?|remarks?|checked|review(ed)?(at)?|verified|done|night|source|"
    r"species|sex|age(class)?|(individual|animal)(id|s)?|observer|coder|annotator|habitat|weather|"
    r"score|confidence|temp(erature)?c?|lat(itude)?|lon(g|gitude)?|[xy]|fps|frames|"
    r"date|year|month|day|hour|season|camera(model|make|type|height)|footage|videosfolder|earlier"
)
"""Headings that say well enough that the column holds no behaviours, times or cameras."""
VECTOR = re.compile(r"[\[(]?\s*[01](\.0*)?([\s,;]+[01](\.0*)?)+\s*[\])]?")

Labels = tuple[str, ...] | None
"""A row's behaviours: empty where it shows none, and None where nobody has labelled it."""


def row_labels(table: Table, roles: Roles, source: Source) -> list[Labels]:
    """Columns of 0 and 1 that are read as behaviours are added to `roles`."""
    columns = roles.get("behaviour", [])
    named = bool(source.named_columns(table, "behaviour"))
    if not columns:
        columns = roles["behaviour"] = _flag_columns(table, roles, source)
        return _flagged(table, columns)
    if named and all(are_flags(table.cells(at)) for at in columns):
        return _flagged(table, columns)
    if not named:
        _require_no_rivals(table, roles, source)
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


def are_flags(cells: Iterable[str]) -> bool:
    return all(_flag(cell) is not None or is_blank(cell) for cell in set(cells))


def _free(table: Table, roles: Roles) -> list[int]:
    """The columns that have no role, and no heading that rules out behaviours."""
    read = {place for places in roles.values() for place in places}
    return [
        at
        for at, key in enumerate(table.keys)
        if key
        and at not in read
        and key not in BOX
        and not any(re.fullmatch(each, key) for each in (HARMLESS, *CAMERAS, GROUP))
    ]


def _require_no_rivals(table: Table, roles: Roles, source: Source) -> None:
    """`label` or `class` may as well hold species, with the behaviours in other columns."""
    read, free = table.header[roles["behaviour"][0]], _free(table, roles)
    flags = [table.header[at] for at in free if any(table.cells(at)) and are_flags(table.cells(at))]
    if len(flags) > 1 and re.match("label|class", read, re.IGNORECASE):
        raise _which(table, read, flags)
    if rivals := [
        table.header[at] for at in free if re.fullmatch("|".join(BEHAVIOURS), table.keys[at])
    ]:
        source.note(
            f"{table.name}: behaviours are read from '{read}', and not from '{some(rivals)}'."
        )


def _which(table: Table, names: str, flags: list[str]) -> DataError:
    return DataError(
        f"In {table.name}, the behaviours may be under '{names}', or be the columns of 0 and 1 "
        f"({some(flags)}); say which with --column behaviour=HEADING, once for each column."
    )


def _flag_columns(table: Table, roles: Roles, source: Source) -> list[int]:
    read = {place for places in roles.values() for place in places}
    if source.ethogram:
        places = [
            at for at, h in enumerate(table.header) if at not in read and source.ethogram.find(h)
        ]
        texts = []
    else:
        places = [at for at in _free(table, roles) if _meant_as_flags(table.cells(at))]
        texts = [
            at for at in _free(table, roles) if at not in places and _are_names(table.cells(at))
        ]
    if table.rows and len(places) < (1 if source.ethogram else 2):
        raise DataError(
            f"{table.name} has no column of behaviours among {some(table.header, 8)}; name it "
            "with --column behaviour=HEADING, or give each behaviour a column of 0 and 1."
        )
    if texts:
        names = "' or '".join(table.header[at] for at in texts[:6])
        raise _which(table, names, [table.header[at] for at in places])
    return places


def _meant_as_flags(cells: list[str]) -> bool:
    """A column such as `1?` and `(0)` is meant as flags, however few of them can be read."""
    given = [cell for cell in cells if not is_blank(cell) or cell == "-"]
    like = {
        cell: _flag(cell) is not None or re.fullmatch(r"\W*[01]\W*", cell) for cell in set(given)
    }
    return 2 * sum(bool(like[cell]) for cell in given) > len(given)


def _are_names(cells: list[str]) -> bool:
    """Whether they differ, and are words rather than numbers, dates or sentences."""
    given = {cell for cell in cells if not is_blank(cell)}
    wordy = all(len(cell.split()) <= 6 and not cell[0].isdigit() for cell in given)
    return wordy and len(given) >= min(2, len(cells))


def _flagged(table: Table, places: list[int]) -> list[Labels]:
    """From a column of 0 and 1 for each behaviour."""
    columns = {table.header[at]: list(map(cache(_flag), table.cells(at))) for at in places}
    table.column(*(table.keys[at] for at in places if table.header.count(table.header[at]) > 1))
    labels: list[Labels] = []
    for (row, cells), *given in zip(table.rows, *columns.values(), strict=True):
        if all(
            flag is None and is_blank(cells[at]) for at, flag in zip(places, given, strict=True)
        ):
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


def _flag(cell: str) -> bool | None:
    return _FLAGS.get(cell.lower(), _FLAGS.get(number(cell)))
