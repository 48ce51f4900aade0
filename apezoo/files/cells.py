"""Numbers, times and lists as people write them in a table's cells."""

import json
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

from apezoo.files.tables import Table

BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-", "?", "\N{EM DASH}", "\N{EN DASH}"})

_CLOCK = re.compile(r"(?:(\d{1,3}):(?=[0-5]?\d:))?(\d{1,5}):([0-5]?\d(?:[.,]\d+)?)")
_DECIMAL = re.compile(r"[-+]?(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,2})?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}((?!\1)[.,]\d+)?")
_UNIT_OR_GAP = re.compile(r"\s*(?:s|secs?|seconds?|px)$|(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")


def is_blank(cell: str) -> bool:
    """Whether a cell is empty, or says so as NA and its like do."""
    return cell.lower() in BLANKS


def split_list(cell: str) -> list[str]:
    """The members of `a; b`, `a|b`, `a, b` or `['a', 'b']`; brackets hold a name together."""
    if cell.startswith('["'):
        # Names in a JSON list are exact, whatever they hold.
        with suppress(ValueError, RecursionError):
            names = json.loads(cell)
            if all(isinstance(name, str) for name in names):
                return [name for name in names if name.strip()]
    if cell[:1] + cell[-1:] in ("[]", "{}"):
        cell = re.sub(r"""(?<!\w)["']|["'](?!\w)""", "", cell[1:-1])
    members = re.findall(r"(?:\([^()]*\)|[^,;|\r\n\u3001\uff0c\uff1b\uff5c])+", cell)
    return [member.strip() for member in members if member.strip()]


def number(cell: str) -> float | None:
    """A plain decimal with either mark, or a clock time in seconds; None for anything else."""
    if _DECIMAL.fullmatch(cell):
        return float(cell.replace(",", "."))
    if clock := _CLOCK.fullmatch(cell):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return round(hours * 3600 + minutes * 60 + seconds, 6)
    return None


def lone_number(cell: str) -> float | None:
    """As `number`, but with a unit or grouped thousands where they leave no doubt."""
    text = _plain(cell)
    if "." in text and "," in text and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped[1], "")
    return number(text)


def _plain(cell: str) -> str:
    text = _UNIT_OR_GAP.sub("", unicodedata.normalize("NFKC", cell))
    return text.replace("\N{MINUS SIGN}", "-")


def numbers(table: Table, columns: Sequence[int | None]) -> list[list[float | None]]:
    """These columns as numbers, with None for a blank. A lone `.` or `,` is a decimal mark."""
    texts = [table.cells(column) for column in columns]
    plain = {cell: _plain(cell) for cell in set().union(*texts) if not is_blank(cell)}
    doubtful = _doubtful_marks(set(plain.values()), table.separator)
    values = {cell: lone_number(cell) for cell in plain}
    faults = {}
    for cell, text in plain.items():
        if values[cell] is None:
            faults[cell] = "is not a number or a time; write it as 75.5 or 00:01:15.5"
        elif (grouped := _GROUPED.fullmatch(text)) and not grouped[2] and grouped[1] in doubtful:
            faults[cell] = "could be thousands or a decimal; write it as 1250 or 1.2500"
    for row, cells in table.rows if faults else ():
        for column in columns:
            if column is not None and (cell := cells[column]) in faults:
                raise table.fault(row, f"'{cell}' under '{table.header[column]}' {faults[cell]}.")
    return [[values.get(cell) for cell in column] for column in texts]


def _doubtful_marks(texts: set[str], separator: str) -> set[str]:
    """Those that might group thousands in a cell such as `1,250`, going by the other cells."""
    clear = (t for t in texts if ":" not in t and not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", t))
    if decimal := {mark for text in clear for mark in re.findall("[.,]", text)[-1:]}:
        return {".", ","} - decimal
    # Where every number has three decimals, none of them is a count of thousands.
    whole = any(text.isdigit() and text != "0" for text in texts)
    return set(".," if separator == ";" else ",") if whole else set()
