"""Reading what `Model.predict` and `apezoo predict` found. Nothing here needs torch.

A results folder's truth is `store/`, with the user's corrections and coding. The CSV tables are
derived from those.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from apezoo import __version__
from apezoo.console import say
from apezoo.errors import DataError, OutputError, some
from apezoo.ethogram import Ethogram
from apezoo.results.camera_table import CameraTable, read_camera_table
from apezoo.results.corrections import Mark, correction_files, read_corrections
from apezoo.results.csv_files import Row, csv_writer
from apezoo.results.entries import Entry, read_entries
from apezoo.results.lanes import standing_labels
from apezoo.results.model_description import ModelDescription
from apezoo.results.own_coding import read_coding
from apezoo.results.recordings import Recording, recordings
from apezoo.results.resolution import Answer, Coding, marks_by_video, resolve
from apezoo.results.result_tables import TABLES, class_columns, table_rows
from apezoo.results.store_layout import STORE, WAITING, Run, result_file, waiting_names
from apezoo.results.stored_result import read_result
from apezoo.results.video_result import VideoResult
from apezoo.storage import digest

if TYPE_CHECKING:
    from pandas import DataFrame

CAMERAS = f"{STORE}/cameras"
DAMAGED = "Its stored result is damaged; run `apezoo predict` again, with the video in place."


class Findings(ABC):
    """Videos' results, and the tables as DataFrames. Text in them has no formula guard."""

    model: ModelDescription

    @abstractmethod
    def __iter__(self) -> Iterator[VideoResult]:
        """What the model found in each video, in the order of the tables."""

    @property
    @abstractmethod
    def recordings(self) -> dict[str, Recording]:
        """Where and when each video was recorded."""

    def answer(self, video: VideoResult) -> Answer:
        return resolve(video, self.model)

    def answers(self) -> Iterator[Answer]:
        return map(self.answer, self)

    @property
    def kinds(self) -> dict[str, str]:
        """`state`, `point` or `none`, for the model's behaviours and any that people added."""
        return self.model.kinds

    @property
    def labels(self) -> list[str]:
        return self.model.labels

    @property
    def ethogram(self) -> Ethogram:
        return self.model.ethogram

    @property
    def multi_label(self) -> bool:
        return self.model.multi_label

    @property
    def class_columns(self) -> list[str]:
        """The windows table's heading for each of `labels`."""
        return class_columns(self.labels)

    @cached_property
    def videos(self) -> "DataFrame":
        return self._table("videos").astype(dict.fromkeys(("frames", "width", "height"), "Int64"))

    @cached_property
    def windows(self) -> "DataFrame":
        return self._table("windows")

    @cached_property
    def bouts(self) -> "DataFrame":
        return self._table("bouts")

    @cached_property
    def tracks(self) -> "DataFrame":
        return self._table("tracks")

    @cached_property
    def budget_by_video(self) -> "DataFrame":
        return self._table("budget_by_video")

    @cached_property
    def budget_by_camera(self) -> "DataFrame":
        return self._table("budget_by_camera")

    def _table(self, name: str) -> "DataFrame":
        from pandas import DataFrame

        header, *rows = (row for _, rows in self._rows([name]) for row in rows)
        return DataFrame(rows, columns=list(header))

    def _rows(self, tables: Sequence[str]) -> Iterator[tuple[str, Iterable[Row]]]:
        answers = ((answer, self.recordings[answer.video.name]) for answer in self.answers())
        return table_rows(tables, answers, self.model, self.kinds)


class Predictions(Findings):
    """One video's results, in memory."""

    def __init__(self, video: VideoResult, model: ModelDescription) -> None:
        self.video = video
        self.model = model

    def __iter__(self) -> Iterator[VideoResult]:
        yield self.video

    @cached_property
    def recordings(self) -> dict[str, Recording]:
        video = self.video
        return recordings({video.name: video.stamp}, video.path.absolute().parent, CameraTable())

    def __repr__(self) -> str:
        video = self.video
        counts = f"{len(video.scores)} windows, {len(video.bouts.classes)} bouts"
        remarks = "".join(f". {text.rstrip('.')}" for text in (video.message, self.notice) if text)
        return f"<apezoo.Predictions {video.name}, {video.status}, {counts}{remarks}>"

    @property
    def notice(self) -> str:
        return self.model.notice

    @property
    def embeddings(self) -> np.ndarray:
        """A row for each row of `windows`."""
        return self.video.embeddings


class Results(Findings):
    """A folder that `apezoo predict` wrote. Iterate over it, or index it by a video's name.

    Its tables take the user's coding first, then corrections, then the model; or, with
    `model_only`, the model alone.
    """

    def __init__(self, folder: str | Path, *, model_only: bool = False) -> None:
        self.folder = Path(folder).expanduser()
        run = Run.read(self.folder)
        if run is None:
            raise DataError(f"{folder} holds no results; name the --out of `apezoo predict`.")
        self.run = run
        self.model = run.model
        self.settings = run.settings
        self.root = run.videos_folder(self.folder)
        self.model_only = model_only

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return read_entries(self.folder)

    @cached_property
    def names(self) -> list[str]:
        return list(self.entries)

    @cached_property
    def footage(self) -> dict[str, str]:
        """The footage key of each video that did not fail."""
        return {name: entry.footage for name, entry in self.entries.items() if entry.footage}

    @cached_property
    def marks(self) -> dict[str, list[Mark]]:
        """The rows of the folder's corrections tables, by video."""
        if self.model_only:
            return {}
        marks = read_corrections(correction_files(self.folder), self.names, self.labels)
        found, aside = marks_by_video(marks, self.footage)
        if aside:
            videos = some(sorted({mark["video"] for mark in aside}), 3)
            say(f"Corrections of footage that has no results here are not used: {videos}.")
        return found

    @cached_property
    def coding(self) -> dict[str, Coding]:
        """The user's own coding, by video."""
        return {} if self.model_only else read_coding(self)

    @cached_property
    def camera_table(self) -> CameraTable:
        return read_camera_table(sorted((self.folder / CAMERAS).glob("[!.]*")))

    @cached_property
    def recordings(self) -> dict[str, Recording]:
        stamps = {name: entry.stamp for name, entry in self.entries.items()}
        return recordings(stamps, self.root, self.camera_table)

    @cached_property
    def kinds(self) -> dict[str, str]:
        marks = standing_labels(mark for marks in self.marks.values() for mark in marks)
        added = {label: "state" for mark in marks for label in mark["labels"]}
        lanes = (spans for coding in self.coding.values() for spans in coding.lanes.values())
        for span in (span for spans in lanes for span in spans):
            for label in span.labels:
                is_point = span.start == span.end and added.get(label) != "state"
                added[label] = "point" if is_point else "state"
        return self.model.kinds | {n: added[n] for n in sorted(added.keys() - self.model.kinds)}

    @cached_property
    def unfinished(self) -> str:
        """A sentence if the run that wrote these results has videos left to do, or else blank."""
        if not (self.folder / WAITING).is_file():
            return ""
        left = len(set(waiting_names(self.folder)) - self.entries.keys())
        done = f"only {len(self):,} of {len(self) + left:,} videos have results"
        state = done if left else "some videos were to be done again"
        return f"The run is unfinished: {state}. Run `apezoo predict` again to finish it."

    def answer(self, video: VideoResult) -> Answer:
        marks, coding = self.marks.get(video.name, ()), self.coding.get(video.name)
        return resolve(video, self.model, marks, coding)

    def write_tables(self) -> None:
        with ExitStack() as stack:
            add = {t: stack.enter_context(csv_writer(self.folder / f"{t}.csv")) for t in TABLES}
            for table, rows in self._rows(list(TABLES)):
                add[table](rows)
        with suppress(OSError):
            (self.folder / STORE / "tables.txt").write_text(self._tables_key())

    def refresh_tables(self) -> None:
        """Write the CSV tables again if anything that they rest on has changed."""
        current = Results(self.folder) if self.model_only else self
        with suppress(OSError):
            if (self.folder / STORE / "tables.txt").read_text() == current._tables_key():
                return
        try:
            current.write_tables()
        except OutputError as error:
            say(f"The tables in {self.folder} are out of date. {error}")

    def _tables_key(self) -> str:
        there = [(self.folder / f"{table}.csv").is_file() for table in TABLES]
        entries = [entry.written for entry in self.entries.values()]
        people = self.marks, self.coding, self.camera_table
        return digest(__version__, TABLES, there, entries, self.model, people)

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[VideoResult]:
        return (self[name] for name in self.names)

    def __contains__(self, name: str) -> bool:
        return result_file(self.folder, name).is_file()

    def __getitem__(self, name: str) -> VideoResult:
        if name not in self and name not in self.entries:
            raise DataError(f"{self.folder} has no video '{name}'; name it as videos.csv does.")
        try:
            return read_result(result_file(self.folder, name), self.root)
        except DataError:
            return VideoResult(name, self.root / name, "failed", DAMAGED)
