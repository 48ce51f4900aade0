"""The table of a reviewer's decisions. Its rows may come in any order: the latest decision wins."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NotRequired, TypedDict

from apezoo.errors import DataError
from apezoo.ethogram import label_key
from apezoo.files.cells import is_blank, numbers, split_list
from apezoo.files.tables import TABLE_SUFFIXES, Table, TableFile
from apezoo.results.csv_files import Row, write_csv
from apezoo.storage import digest
from apezoo.video.path_matching import tidy_name

NEEDED = ("video", "starts", "ends", "behaviour")
BOX = ("left", "top", "right", "bottom")
HEADER = (
    *("video", "track", "start_s", "end_s", "behaviour", *BOX),
    *("review", "reviewed_at", "footage", "videos_folder", "species", "earlier"),
)
LABELLING = ("confirmed", "corrected")


class Mark(TypedDict):
    """A row of a corrections table. Times are whole milliseconds."""

    video: str
    footage: str
    track: str
    start: int
    end: int
    labels: list[str]
    box: list[float] | None
    verdict: str
    """`confirmed`, `corrected`, `excluded`, or `withdrawn`, where the model's answer stands."""
    at: int
    """When it was decided, since 1970."""
    species: NotRequired[str]
    earlier: NotRequired[str]
    """The review page's note of what this decision replaced."""


def correction_files(folder: Path) -> list[Path]:
    """Browsers number repeated downloads, so any name that starts with `corrections` counts."""
    return sorted(
        path
        for path in folder.iterdir()
        if path.name.lower().startswith("corrections") and path.suffix.lower() in TABLE_SUFFIXES
    )


def read_corrections(
    files: Iterable[Path], videos: Iterable[str] = (), labels: Sequence[str] = ()
) -> list[Mark]:
    """Every row of these corrections tables, with videos and behaviours spelt as given."""
    marks = []
    for file in files:
        if not (tables := TableFile(file).tables(lambda keys: set(NEEDED) <= set(keys))):
            raise DataError(
                f"{file.name} lacks the columns video, start_s, end_s and behaviour; give a table "
                "that was saved from the review page, or rename this one."
            )
        saved = datetime.fromtimestamp(file.stat().st_mtime, UTC)
        marks += [mark for table in tables for mark in _marks(table, saved)]
    names = {tidy_name(f"./{name}"): name for name in videos}
    spellings = {label_key(name): name for name in labels} | {name: name for name in labels}
    for mark in marks:
        mark["video"] = names.get(tidy_name(mark["video"]), mark["video"])
        spelt = (spellings.get(n) or spellings.get(label_key(n), n) for n in mark["labels"])
        mark["labels"] = list(dict.fromkeys(spelt))
    return marks


def _marks(table: Table, saved: datetime) -> Iterator[Mark]:
    texts = ("video", "track", "behaviour", "review", "reviewedat", "footage", "species", "earlier")
    cells = zip(*(table.cells(table.column(key)) for key in (*texts, "source")), strict=True)
    values = numbers(table, [table.column(key) for key in ("starts", "ends", *BOX)])
    for (row, _), text, start, end, *box in zip(table.rows, cells, *values, strict=True):
        video, track, behaviour, review, when, footage, species, earlier, source = text
        if source.lower() == "model" and is_blank(review):
            continue
        if not video or start is None or end is None or not 0 <= start < end:
            raise table.fault(row, "a correction needs a video, a start and a later end; mend it.")
        try:
            moment = saved if is_blank(when) else datetime.fromisoformat(when.upper())
        except ValueError:
            cure = "write it as 2026-03-31T14:05:00Z, or leave it blank"
            raise table.fault(row, f"'{when}' under reviewed_at is unclear; {cure}.") from None
        mark: Mark = {
            "video": video,
            "footage": "" if is_blank(footage) else footage.lower(),
            "track": "" if is_blank(track) else track,
            "start": round(1000 * start),
            "end": round(1000 * end),
            "labels": [] if is_blank(behaviour) else split_list(behaviour),
            "box": None if None in box else box,
            "verdict": _verdict(review.lower(), behaviour),
            "at": round(1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()),
        }
        if not is_blank(species):
            mark["species"] = species
        if not is_blank(earlier):
            mark["earlier"] = earlier
        yield mark


def _verdict(review: str, behaviour: str) -> str:
    """The behaviour decides, as it does for training, if a row was edited by hand."""
    if not is_blank(behaviour):
        return "confirmed" if review == "confirmed" else "corrected"
    return "excluded" if review == "excluded" else "withdrawn"


def write_corrections(file: Path, marks: Iterable[Mark], root: Path) -> None:
    """Write the table whole or not at all. `root` is the videos' folder."""
    write_csv(file, [HEADER, *(_row(mark, root) for mark in marks)], encoding="utf-8-sig")


def _row(mark: Mark, root: Path) -> Row:
    moment = datetime.fromtimestamp(mark["at"] / 1000, UTC).isoformat(timespec="milliseconds")
    return (
        # The reader would trim these from the start of a name, but drops `./` instead.
        re.sub(r"""^(?=['"\s])""", "./", mark["video"]),
        mark["track"],
        mark["start"] / 1000,
        mark["end"] / 1000,
        _behaviour_cell(mark["labels"]) if mark["verdict"] in LABELLING else "",
        *(mark["box"] or ("",) * 4),
        mark["verdict"],
        moment.replace("+00:00", "Z"),
        mark["footage"],
        str(root),
        mark.get("species", ""),
        mark.get("earlier", ""),
    )


def _behaviour_cell(names: Sequence[str]) -> str:
    """Names that the labels reader would split, or take for a blank, go in a JSON list."""
    if names and all(re.fullmatch(r"[^\W\d_]([\w -]*\w)?", n) and not is_blank(n) for n in names):
        return "; ".join(names)
    # Where lists are separated by semicolons, a spreadsheet would start a new cell at one.
    return json.dumps(list(names), ensure_ascii=False).replace(";", "\\u003b")


def content_key(content: object) -> str:
    """The short key by which a correction names its footage."""
    # The letter stops a spreadsheet from reading it as a number.
    return "f" + digest(content)[:12]
