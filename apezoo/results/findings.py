"""Reading what `Model.predict` and `apezoo predict` found. Nothing here needs torch.

A results folder's truth is `store/`: `run.json`, and a safetensors file for each video. The CSV
tables beside it are derived from it, and are never read back.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from apezoo.config.validation import Strict, validate
from apezoo.errors import DataError
from apezoo.ethogram import Ethogram
from apezoo.files.text import read_json
from apezoo.results.answer import Answer, Coding, marks_by_video, resolve
from apezoo.results.corrections import Mark, correction_files, read_corrections
from apezoo.results.csv_files import write_csv
from apezoo.results.model_description import ModelDescription
from apezoo.results.result_tables import TABLES, class_columns
from apezoo.results.video_result import VideoResult, read_result
from apezoo.storage import digest, write_text

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT_VERSION = 1
STORE = "store"


class Run(Strict):
    """What every video in one results folder has in common."""

    format_version: int = FORMAT_VERSION
    root: str
    """The folder to which the videos' names are relative."""
    model: ModelDescription
    settings: dict[str, Any]
    """Whatever decides the results; a rerun must have the same."""

    def write(self, folder: Path) -> None:
        # Escapes, because a folder's name need not be valid Unicode.
        write_text(folder / STORE / "run.json", json.dumps(self.model_dump(), indent=2))

    @classmethod
    def read(cls, folder: Path) -> "Run | None":
        if not (path := folder / STORE / "run.json").is_file():
            return None
        content = read_json(path)
        if content.get("format_version") != FORMAT_VERSION:
            raise DataError(f"{folder} was written by another version of apezoo; upgrade apezoo.")
        return validate(cls, content, str(path))


def result_file(folder: Path, name: str) -> Path:
    return folder / STORE / "videos" / f"{digest(name)}.safetensors"


def result_files(folder: Path) -> list[Path]:
    return list((folder / STORE / "videos").glob("[!.]*.safetensors"))


class Findings(ABC):
    """Videos' results, and the tables as DataFrames. Text in them has no formula guard."""

    model: ModelDescription

    @abstractmethod
    def __iter__(self) -> Iterator[VideoResult]:
        """Each video's result, in the order of the tables."""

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

        header, *rows = TABLES[name](self, self.model)
        return DataFrame(rows, columns=list(header))


class Predictions(Findings):
    """One video's results, in memory."""

    def __init__(self, video: VideoResult, model: ModelDescription) -> None:
        self.video = video
        self.model = model

    def __iter__(self) -> Iterator[VideoResult]:
        yield self.video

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
    """A folder that `apezoo predict` wrote. Iterate over it, or index it by a video's name."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser()
        run = Run.read(self.folder)
        if run is None:
            raise DataError(f"{folder} holds no results; name the --out of `apezoo predict`.")
        self.model = run.model
        self.settings = run.settings
        self.root = Path(run.root)

    @cached_property
    def names(self) -> list[str]:
        return sorted(read_result(file, self.root).name for file in result_files(self.folder))

    @cached_property
    def footage(self) -> dict[str, str]:
        """The footage key of each video that did not fail."""
        return {video.name: video.footage for video in self if video.status != "failed"}

    @cached_property
    def marks(self) -> dict[str, list[Mark]]:
        """The rows of the folder's corrections tables, by video."""
        marks = read_corrections(correction_files(self.folder), self.names, self.labels)
        return marks_by_video(marks, self.footage)[0]

    @cached_property
    def coding(self) -> dict[str, Coding]:
        """The user's own coding, by video."""
        return {}

    def answer(self, video: VideoResult) -> Answer:
        marks, coding = self.marks.get(video.name, ()), self.coding.get(video.name)
        return resolve(video, self.model, marks, coding)

    @property
    def unfinished(self) -> str:
        """A sentence if the run that wrote these results has videos left to do, or else blank."""
        return ""

    def write_tables(self) -> None:
        """Bring the folder's CSV tables up to date."""
        for table, rows in TABLES.items():
            write_csv(self.folder / f"{table}.csv", rows(self, self.model))

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[VideoResult]:
        return (self[name] for name in self.names)

    def __contains__(self, name: str) -> bool:
        return result_file(self.folder, name).is_file()

    def __getitem__(self, name: str) -> VideoResult:
        if name not in self:
            raise DataError(f"{self.folder} has no video '{name}'; name it as videos.csv does.")
        return read_result(result_file(self.folder, name), self.root)
