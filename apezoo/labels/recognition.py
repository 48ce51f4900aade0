"""Which reader reads a file, or each of the files in a folder."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from apezoo import registry
from apezoo.errors import DataError, some
from apezoo.labels.ethogram_files import is_ethogram_header
from apezoo.labels.reader import Reader, Source, usable_readers
from apezoo.video.decoding import is_video
from apezoo.video.video_files import RUN, walk


def readings(source: Source, name: str | None) -> list[tuple[Reader, Source]]:
    """Each reader that has something to read here, with what it reads, by priority."""
    if is_video(source.path) and source.path.is_file():
        raise DataError(f"{source.path.name} is a video; give the file or folder that labels it.")
    readers, broken = ([registry.find("readers", name).load()()], "") if name else usable_readers()
    if source.path.is_file():
        source.files = [source.path]
        if reader := next((each for each in readers if name or each.recognises(source)), None):
            return [(reader, source)]
        raise _unknown(source, broken)
    whole = next((r for r in readers if not r.suffixes and (name or r.recognises(source))), None)
    # Any folder of folders looks like class folders, so files of labels come before those.
    yields = whole is None or (whole.priority < 0 and not name)
    if yields and (by_file := _by_file(source, readers)):
        return by_file
    if whole is None:
        raise DataError(
            f"{source.path} holds no labels that can be recognised; give a file of labels, a PanAf "
            f"folder, or a folder with a folder of videos for each class.{broken}"
        )
    return [(whole, source)]


def _by_file(source: Source, readers: list[Reader]) -> list[tuple[Reader, Source]]:
    files: dict[Reader, list[Path]] = defaultdict(list)
    others = []
    for name in walk(source.path, {suffix for each in readers for suffix in each.suffixes}):
        file = replace(source, path=source.path / name, alone=False)
        willing = (each for each in readers if name.lower().endswith(each.suffixes))
        try:
            reader = next((each for each in willing if each.recognises(file)), None)
        except DataError as error:
            source.note(f"A file is left out: {error}")
            continue
        if reader:
            files[reader].append(file.path)
            continue
        source.opened.pop(file.path, None)
        if not any((folder / RUN).is_file() for folder in file.path.parents):
            others.append(name)
    if files and others:
        source.note(
            f"These hold no labels that can be recognised, and are left out: {some(others)}; "
            "check one alone to learn why."
        )
    return [(r, replace(source, files=files[r], alone=False)) for r in readers if r in files]


def _unknown(source: Source, broken: str) -> DataError:
    name = source.path.name
    if not (top := some(source.table_file.first_row(), 8)):
        return DataError(f"{name} is empty; add rows of a video and a behaviour.")
    if source.table_file.has(is_ethogram_header):
        return DataError(
            f"{name} is an ethogram, and labels no videos; give it with --ethogram, beside the "
            "labels."
        )
    return DataError(
        f"{name} starts with {top!r}, which is no known format of labels; a table needs columns "
        f"headed video and behaviour, or named as in --column video=HEADING.{broken}"
    )
