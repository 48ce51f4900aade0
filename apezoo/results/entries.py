"""A list of a store's videos, remembered so that 20,000 files need not be opened to make it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from apezoo.errors import DataError, OutputError
from apezoo.files.tables import TableFile
from apezoo.results.store_layout import STORE, result_files, waiting_names
from apezoo.results.stored_result import read_facts
from apezoo.storage import atomic_path, digest
from apezoo.video.clock import Stamp

# Fewer are listed quickly enough.
REMEMBERED_FROM = 200


class Entry(NamedTuple):
    name: str
    written: str
    """Changes whenever its file does."""
    footage: str = ""
    """Blank for a video that failed."""
    content: str = ""
    stamp: Stamp | None = None


def read_entries(folder: Path) -> dict[str, Entry]:
    """By name, in order."""
    memo, known = folder / STORE / "entries.json", {}
    with suppress(OSError, ValueError, TypeError):
        for *plain, stamp in json.loads(memo.read_text()):
            entry = Entry(*plain)._replace(stamp=stamp and Stamp(*stamp))
            known[entry.written] = entry
    entries, damaged = [], {}
    for file in result_files(folder):
        status = file.stat()
        if (written := f"{file.stem} {status.st_size} {status.st_mtime_ns}") in known:
            entries.append(known[written])
        elif video := read_facts(file, folder):
            footage = "" if video.status == "failed" else video.footage
            entries.append(Entry(video.name, written, footage, video.origin.content, video.stamp))
        else:
            damaged[file.stem] = written
    if len(entries) >= REMEMBERED_FROM and known.keys() != {entry.written for entry in entries}:
        with suppress(OutputError), atomic_path(memo, durable=False) as scratch:
            scratch.write_text(json.dumps(entries))
    if damaged:
        names = {digest(name): name for name in _names_written_elsewhere(folder)}
        entries += [Entry(names.get(stem, stem), written) for stem, written in damaged.items()]
    return {entry.name: entry for entry in sorted(entries, key=lambda entry: entry.name)}


def _names_written_elsewhere(folder: Path) -> list[str]:
    names = waiting_names(folder)
    with suppress(DataError):
        for table in TableFile(folder / "videos.csv").tables(lambda keys: "video" in keys):
            names += table.cells(table.column("video"))
    return names
