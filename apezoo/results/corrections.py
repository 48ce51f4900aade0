"""Reading the tables that reviewers downloaded back into a page. Nothing here writes them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from apezoo.errors import DataError
from apezoo.ethogram import label_key
from apezoo.files.cells import is_blank, numbers, split_list
from apezoo.files.tables import TABLE_SUFFIXES, Table, TableFile
from apezoo.storage import digest
from apezoo.video.path_matching import tidy_name

Mark = dict[str, Any]

NEEDED = ("video", "starts", "ends", "behaviour")
BOX = ("left", "top", "right", "bottom")


def correction_files(folder: Path) -> list[Path]:
    """Browsers number repeated downloads, so any name that starts with `corrections` counts."""
    return sorted(
        path
        for path in folder.iterdir()
        if path.name.lower().startswith("corrections") and path.suffix.lower() in TABLE_SUFFIXES
    )


def read_corrections(
    files: Iterable[Path], videos: Iterable[str], labels: Sequence[str]
) -> list[Mark]:
    """Every row, with videos and behaviours spelt as the results spell them."""
    names = {tidy_name(f"./{name}"): name for name in videos}
    spellings = {label_key(name): name for name in labels} | {name: name for name in labels}
    marks = []
    for file in files:
        if not (tables := TableFile(file).tables(lambda keys: set(NEEDED) <= set(keys))):
            raise DataError(
                f"{file.name} lacks the columns video, start_s, end_s and behaviour; give a table "
                "that was downloaded from the page, or rename this one."
            )
        saved = datetime.fromtimestamp(file.stat().st_mtime, UTC)
        marks += [mark for table in tables for mark in _marks(table, saved)]
    for mark in marks:
        mark["video"] = names.get(tidy_name(mark["video"]), mark["video"])
        spelt = (spellings.get(n) or spellings.get(label_key(n), n) for n in mark["labels"])
        mark["labels"] = list(dict.fromkeys(spelt))
    return marks


def _marks(table: Table, saved: datetime) -> Iterator[Mark]:
    texts = ("video", "track", "behaviour", "review", "reviewedat", "footage")
    for (row, _), video, track, behaviour, review, when, footage, start, end, *box in zip(
        table.rows,
        *(table.cells(table.column(key)) for key in texts),
        *numbers(table, [table.column(key) for key in ("starts", "ends", *BOX)]),
        strict=True,
    ):
        if not video or start is None or end is None or not 0 <= start < end:
            raise table.fault(row, "a correction needs a video, a start and a later end; mend it.")
        try:
            moment = saved if is_blank(when) else datetime.fromisoformat(when.upper())
        except ValueError:
            cure = "write it as 2026-03-31T14:05:00Z, or leave it blank"
            raise table.fault(row, f"'{when}' under reviewed_at is unclear; {cure}.") from None
        # The behaviour decides, as it does for training, if a row was edited by hand.
        if is_blank(behaviour):
            verdict = "excluded" if review.lower() == "excluded" else "withdrawn"
        else:
            verdict = "confirmed" if review.lower() == "confirmed" else "corrected"
        yield {
            "video": video,
            "footage": "" if is_blank(footage) else footage.lower(),
            "track": track,
            "start": round(1000 * start),
            "end": round(1000 * end),
            "labels": [] if is_blank(behaviour) else split_list(behaviour),
            "box": None if None in box else box,
            "verdict": verdict,
            "at": round(1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()),
        }


def content_key(content: object) -> str:
    """The short key by which a correction names its footage."""
    # The letter stops a spreadsheet from reading it as a number.
    return "f" + digest(content)[:12]
