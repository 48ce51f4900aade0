"""Boxes for prediction from PanAf500's files; their behaviours are not read."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from apezoo.files.text import read_json
from apezoo.labels.reader import Source, split_named
from apezoo.tracking.box_files import BoxesReader, FileBoxes, TrackSource
from apezoo.video.decoding import VideoInfo
from apezoo.video.tracks import Track
from apezoo.video.video_files import walk
from apezoo_plugins.formats.panaf import panaf500


class PanAfBoxes(BoxesReader):
    def recognises(self, path: Path) -> bool:
        first = next(iter(_files(path).values()), None)
        return first is not None and "annotations" in panaf500.lowered(read_json(first))

    def read(self, path: Path) -> Mapping[str, TrackSource]:
        if path.is_file():
            # A fault in the only file is a wrong call, to be told before a model is loaded.
            panaf500.read_tracks(path, Source(path))
        return {name: _File(file) for name, file in _files(path).items()}


class _File(FileBoxes):
    def tracks(self, info: VideoInfo) -> Sequence[Track]:
        return panaf500.read_tracks(self.path, Source(self.path))


def _files(path: Path) -> dict[str, Path]:
    """By the video's name: the file's own, below any folders that are not the layout's."""
    files = panaf500.annotation_files(path) or [path / name for name in walk(path, [".json"])]
    named = {}
    for file in files:
        folders = file.relative_to(path).parts[:-1]
        own = [f for f in folders if f not in ("PanAf500", "annotations") and not split_named(f)]
        named["/".join([*own, file.stem])] = file
    return named
