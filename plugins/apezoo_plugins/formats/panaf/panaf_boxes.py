"""Boxes for prediction from PanAf500's files; their behaviours are not read."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from apezoo import BoxesReader, Track, TrackSource
from apezoo.plugin_api import FileBoxes, Source, VideoInfo, read_json, split_named, walk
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
