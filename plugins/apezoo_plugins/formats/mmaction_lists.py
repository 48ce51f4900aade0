"""MMAction2's annotation lists: on each line a video, then its classes as numbers from 0."""

import re
from pathlib import Path

from apezoo import Annotations, Reader
from apezoo.plugin_api import DataError, Item, Source, is_video, read_text, split_named

_LINE = re.compile(r"(\S.*?\.[A-Za-z]\w{1,4}|\S+)((?:[ \t]+\d{1,9})+)")


class MMActionLists(Reader):
    priority = -17
    suffixes = (".txt", ".list")

    def recognises(self, source: Source) -> bool:
        if source.path.suffix.lower() not in self.suffixes:
            return False
        lines = [_LINE.fullmatch(text) for _, text in _lines(source.path)[:5]]
        if not (lines and lines[0]):
            return False
        return is_video(Path(lines[0][1])) or (
            all(line and re.fullmatch(r"[^,;]*[^\W\d][^,;]*", line[1]) for line in lines)
            and (source.alone or len(lines[0][2].split()) > 1)
        )

    def read(self, source: Source) -> Annotations:
        if source.order is None:
            raise DataError(
                f"{source.files[0].name} gives behaviours as numbers; give their names in order "
                "with --ethogram, as a table or as MMAction2's label map."
            )
        rows = [
            (source.name_in(path, name), labels, path)
            for path in source.files
            for name, labels in _rows(path, source.order.labels)
        ]
        found = source.find_videos(name for name, *_ in rows)
        annotations = Annotations({video.name: video for video in found.values()}, [])
        for name, labels, path in rows:
            video, words = found[name], re.split(r"[\W_\d]+|list", path.stem)
            split = None if source.alone else next(filter(None, map(split_named, words)), None)
            if video.split and split and split != video.split:
                source.note(
                    f"{name} is in {video.split} and in {split}; keep it in one.", fatal=True
                )
            video.split = video.split or split
            annotations.items.append(Item(video.name, labels))
        return annotations


def _lines(path: Path) -> list[tuple[int, str]]:
    lines = enumerate(map(str.strip, read_text(path).splitlines()), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("#")]


def _rows(path: Path, names: list[str]) -> list[tuple[str, tuple[str, ...]]]:
    rows = []
    for number, text in _lines(path):
        where = f"{path.name}, line {number}"
        if not (line := _LINE.fullmatch(text)):
            raise DataError(f"{where}: give a video, then the numbers of its classes.")
        classes = [int(word) for word in line[2].split()]
        if not is_video(Path(line[1])) and len(classes) > 1:
            # A list of folders of frames gives their count first, and perhaps an offset.
            if classes[0] < len(names) or len(classes) > 2:
                raise DataError(
                    f"{where}: frames cannot be told from classes; give the video list."
                )
            del classes[0]
        if max(classes) >= len(names) or len(set(classes)) < len(classes):
            raise DataError(
                f"{where}: classes are numbered from 0 to {len(names) - 1}, each given once; "
                "mend the line or give the right ethogram."
            )
        rows.append((line[1].strip('"'), tuple(names[each] for each in classes)))
    return rows
