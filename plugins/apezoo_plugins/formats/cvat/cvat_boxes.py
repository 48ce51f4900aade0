"""Boxes from CVAT's XML for video."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from apezoo import BoxesReader, Track, TrackSource
from apezoo.plugin_api import DataError, FileBoxes, Unusable, VideoInfo, walk
from apezoo_plugins.formats.cvat.cvat_files import is_cvat, read_task


class CvatBoxes(BoxesReader):
    def recognises(self, path: Path) -> bool:
        return any(map(is_cvat, _files(path).values()))

    def read(self, path: Path) -> Mapping[str, TrackSource]:
        boxes: dict[str, TrackSource] = {}
        for name, file in _files(path).items():
            if is_cvat(file):
                video = read_task(file, name).video
                # Cameras repeat their file names, so the file's own folder is part of the name.
                folder = name.rpartition("/")[0]
                video = video if "/" in video or not folder else f"/{folder}/{video}"
                twice = Unusable(f"Two CVAT files are of {video}; remove one.")
                boxes[video] = twice if video in boxes else _Task(file)
        return boxes


class _Task(FileBoxes):
    def tracks(self, info: VideoInfo) -> Sequence[Track]:
        task = read_task(self.path, "")
        if task.tracks and not any(each.boxes for each in task.tracks):
            raise DataError(f"{self.path.name} has tracks, but none of boxes; draw rectangles.")
        return task.tracks_in(info)


def _files(path: Path) -> dict[str, Path]:
    if path.is_file():
        return {path.stem: path}
    return {name[:-4]: path / name for name in walk(path, [".xml"])}
