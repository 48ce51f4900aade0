"""Checks of the components that read and write files."""

import tempfile
from pathlib import Path
from typing import Any

from apezoo.labels.label_files import read_annotations
from apezoo.labels.reader import Reader, Source
from apezoo.results.export import export
from apezoo.results.own_files import up_to_date
from apezoo.results.writer import Writer
from apezoo.storage import fingerprint
from apezoo.testing._contract import Options, maker, pickled, require
from apezoo.tracking.box_files import BoxesReader, TrackSource


def check_reader(name: str, sample: str | Path, **reading: Any) -> None:
    """`sample` holds labels in the reader's format, with their videos."""
    reader = maker("readers", name, None, Reader)()
    require(reader.recognises(Source(Path(sample))), "it must recognise its own format")
    annotations = read_annotations(sample, reader=name, **reading)
    require(annotations.items, "it must find labels in the sample")
    for item in annotations.items:
        require(item.video in annotations.videos, "each item's video must be among the videos")
        tracks = annotations.videos[item.video].tracks
        require(item.track is None or item.track in tracks, "each item's track must exist")
        start, end = item.frames or item.seconds or (0, 0)
        require(start <= end, "an item must not end before it starts")
    chosen = read_annotations(sample, **reading)
    require(chosen.items == annotations.items, "its priority must win it the sample")


def check_boxes(name: str, sample: str | Path) -> None:
    """`sample` holds boxes in the reader's format."""
    reader = maker("boxes", name, None, BoxesReader)()
    require(reader.recognises(Path(sample)), "it must recognise its own format")
    entries, again = reader.read(Path(sample)), reader.read(Path(sample))
    require(entries, "it must find boxes in the sample")
    for video, boxes in entries.items():
        require(isinstance(boxes, TrackSource), "read must give a TrackSource for each video")
        require(pickled(boxes).key == again[video].key, "the same boxes must have the same key")


def check_writer(name: str, results: str | Path, options: Options = None) -> None:
    """`results` is a folder that `apezoo predict` wrote."""
    maker("writers", name, options, Writer)

    def contents(folder: Path) -> dict[Path, str]:
        return {path: fingerprint(path) for path in folder.rglob("*") if path.is_file()}

    before = contents(up_to_date(results).folder)
    with tempfile.TemporaryDirectory() as scratch:
        export(results, name, Path(scratch, "export"), **options or {})
        written = contents(Path(scratch))
        require(any(path.stat().st_size for path in written), "it must write something")
    require(contents(Path(results)) == before, "it must leave the results as they are")
