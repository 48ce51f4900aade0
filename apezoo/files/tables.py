"""Tables as people save them: any usual separator or encoding, or a workbook."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import time, timedelta
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

import python_calamine

from apezoo.errors import DataError
from apezoo.files.text import read_bytes, read_text

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES)
SEPARATORS = "\t,;|"
INVISIBLE = "\0\x1a\u200b\ufeff "
HEADER_WITHIN = 1000

Row = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""


@lru_cache(4096)
def column_key(heading: str) -> str:
    """What spellings of a heading share: `Start (s)` and `start_s` give `starts`."""
    # Accents become marks of their own, and go with the punctuation.
    letters = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", heading).casefold())
    return letters.replace("behavior", "behaviour")


@dataclass
class Table:
    """A header and its rows, as text."""

    name: str
    """The file, and the sheet if there are several, for messages."""
    sheet: str
    """Empty unless the workbook has several."""
    separator: str
    preamble: list[list[str]]
    header: list[str]
    rows: list[Row]
    """Those that are not empty, each as wide as the header."""

    @property
    def keys(self) -> list[str]:
        return [column_key(heading) for heading in self.header]

    def column(self, *keys: str) -> int | None:
        """The place of the first of these columns that the table has."""
        for key in keys:
            if self.keys.count(key) > 1:
                heading = self.header[self.keys.index(key)]
                raise DataError(f"{self.name} has two columns named '{heading}'; rename one.")
            if key in self.keys:
                return self.keys.index(key)
        return None

    def cells(self, column: int | None) -> list[str]:
        """A column from top to bottom; blanks for one that the table lacks."""
        return [""] * len(self.rows) if column is None else [row[column] for _, row in self.rows]

    def fault(self, number: int, message: str) -> DataError:
        return DataError(f"{self.name}, row {number}: {message}")


class TableFile:
    """A file that may hold tables. The separator and the header are found by what is sought."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._tops: dict[tuple[str, str], list[tuple[int, list[str], list[str]]]] = {}

    def has(self, is_header: Callable[[list[str]], bool]) -> bool:
        return any(self._headers(is_header))

    def tables(self, is_header: Callable[[list[str]], bool]) -> list[Table]:
        """The table on each sheet that has a row whose column keys satisfy `is_header`."""
        return [self._table(*found) for found in self._headers(is_header)]

    def headerless(self, is_first: Callable[[list[str]], bool]) -> Table | None:
        """The table that starts at the first row whose cells satisfy `is_first`."""
        for sheet, separator in self._layouts():
            for number, cells, _ in self._top(sheet, separator):
                if not _is_comment(cells, len(cells)) and is_first(cells):
                    return self._table(sheet, separator, number, [""] * len(cells))
        return None

    def comments(self) -> list[list[str]]:
        """The rows near the top that start with #."""
        rows = (cells for layout in self._layouts() for _, cells, _ in self._top(*layout))
        return [cells for cells in rows if cells and cells[0].startswith("#")]

    def first_row(self) -> list[str]:
        """The top row under the separator that divides it most, for messages."""
        tops = (
            next((cells for _, cells, _ in self._top(*layout) if any(cells)), [])
            for layout in self._layouts()
        )
        return [cell[:40] for cell in max(tops, key=len, default=[]) if cell]

    def _headers(
        self, is_header: Callable[[list[str]], bool]
    ) -> Iterator[tuple[str, str, int, list[str]]]:
        best: dict[str, tuple[str, str, int, list[str]]] = {}
        for sheet, separator in self._layouts():
            top = self._top(sheet, separator)
            # A comment may describe the columns; it is the header only if nothing else is.
            rows = sorted(top, key=lambda row: _is_comment(row[1], len(row[1])))
            for number, cells, keys in rows:
                if is_header(keys):
                    if sheet not in best or len(cells) > len(best[sheet][3]):
                        best[sheet] = sheet, separator, number, cells
                    break
        yield from best.values()

    def _layouts(self) -> list[tuple[str, str]]:
        if self.path.suffix.lower() in WORKBOOK_SUFFIXES:
            return [(sheet, "") for sheet in self._sheets]
        return [("", separator) for separator in SEPARATORS]

    def _top(self, sheet: str, separator: str) -> list[tuple[int, list[str], list[str]]]:
        """The first rows, with their column keys; every reader in turn looks through them."""
        if (sheet, separator) not in self._tops:
            top = []
            # Under the wrong separator a quotation mark can swallow the file.
            with suppress(_OpenQuotation):
                for number, cells in islice(self._rows(sheet, separator), HEADER_WITHIN):
                    top.append((number, cells, [column_key(cell) for cell in cells]))
            self._tops[sheet, separator] = top
        return self._tops[sheet, separator]

    def _table(self, sheet: str, separator: str, header_row: int, header: list[str]) -> Table:
        one_of = sheet if sheet and len(self._sheets) > 1 else ""
        name = f"{self.path.name}, sheet '{one_of}'" if one_of else self.path.name
        table = Table(name, one_of, separator, [], header, [])
        width = len(header)
        for number, cells in self._rows(sheet, separator):
            if number < header_row:
                table.preamble.append(cells)
            elif _is_comment(cells, width):
                continue
            elif any(cells[width:]):
                raise table.fault(
                    number,
                    f"there are more cells than the {width} columns; put quotation marks round "
                    f"a cell that holds '{separator}'.",
                )
            elif any(cells) and (cells := cells[:width] + [""] * (width - len(cells))) != header:
                table.rows.append((number, cells))
        return table

    def _rows(self, sheet: str, separator: str) -> Iterator[Row]:
        rows: Iterable[Sequence[str]]
        if separator:
            lines = _Lines(self._text)
            rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        else:
            rows = ([_cell_text(value) for value in row] for row in self._sheets[sheet])
        number = 0
        try:
            for number, cells in enumerate(rows, 1):
                if separator and lines.ended:
                    number -= 1
                    raise csv.Error
                yield number, [_unguarded(cell.strip().strip(INVISIBLE)) for cell in cells]
        except csv.Error:
            raise _OpenQuotation(
                f"{self.path.name}, row {number + 1}: a quotation mark is never closed; "
                "close or remove it."
            ) from None

    @cached_property
    def _text(self) -> str:
        return read_text(self.path)

    @cached_property
    def _sheets(self) -> dict[str, list[list]]:
        try:
            book = python_calamine.load_workbook(io.BytesIO(read_bytes(self.path)))
            merges = self.path.suffix.lower() != ".ods"
            sheets = (book.get_sheet_by_name(n, load_merged_cells=merges) for n in book.sheet_names)
            return {sheet.name: _sheet_rows(sheet, merges) for sheet in sheets}
        except python_calamine.CalamineError as error:
            raise DataError(
                f"{self.path.name} is not a readable workbook ({error}); save it again, or as CSV."
            ) from error


def _is_comment(cells: list[str], width: int) -> bool:
    """A whole row that starts with `#1.mp4` is none, since a name may start so."""
    return bool(cells) and cells[0][:1] == "#" and (len(cells) != width or cells[0][1:2] == " ")


class _OpenQuotation(DataError):
    pass


class _Lines:
    """Tells when the parser ran off the end, which it does mid-row only inside a quotation."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.ended = False

    def __iter__(self) -> Iterator[str]:
        yield from (line[0] for line in re.finditer(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+", self.text))
        self.ended = True


def _sheet_rows(sheet: python_calamine.CalamineSheet, merges: bool) -> list[list]:
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged down several rows, such as a video's name, is meant for each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return value.isoformat() if isinstance(value, time) else str(value)


def _unguarded(cell: str) -> str:
    # Our own tables put an apostrophe before text that a spreadsheet would run as a formula.
    return cell[1:] if cell.startswith(("'=", "'-", "'+", "'@")) else cell
