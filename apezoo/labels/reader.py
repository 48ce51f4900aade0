"""The interface of a labels reader, and what it is handed."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from apezoo import registry
from apezoo.errors import ConfigError, PluginError, did_you_mean
from apezoo.ethogram import Ethogram, label_key
from apezoo.files.tables import Table, TableFile, column_key
from apezoo.labels.annotations import Annotations, Problem, Split, Video
from apezoo.labels.video_finder import VideoFinder
from apezoo.video.path_matching import tidy_name

ROLES = (
    *("video", "folder", "behaviour", "start", "end", "duration", "status", "camera", "split"),
    *("subject", "track", "left", "top", "right", "bottom", "width", "height", "ignore"),
)
TIME_UNITS = ("s", "ms", "min", "frames", "mm:ss")
_OTHER_ROLE_NAMES = {"group": "camera", "stop": "end", "label": "behaviour"}
_SPLIT_WORDS: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "validate", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "holdout"), "test"),
}


def split_named(word: str) -> Split | None:
    """The split that a cell, folder or sheet names, in any usual spelling."""
    return _SPLIT_WORDS.get(re.sub(r"[\s_-]|set$", "", label_key(word)))


def column_choices(given: Mapping[str, str] | Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Role -> headings, from texts such as `start=Início` or from a mapping."""
    pairs = given.items() if isinstance(given, Mapping) else (t.partition("=")[::2] for t in given)
    choices: dict[str, tuple[str, ...]] = {}
    for word, heading in pairs:
        role = _OTHER_ROLE_NAMES.get(column_key(word), column_key(word))
        if not heading:
            raise ConfigError(f"--column {word} names no heading; write it as ROLE=HEADING.")
        if role not in ROLES:
            raise ConfigError(f"--column has no role '{word}'; {did_you_mean(role, ROLES)}")
        headings = [heading] if isinstance(heading, str) else heading
        choices[role] = (*choices.get(role, ()), *(each.strip() for each in headings))
    return choices


@dataclass
class Source:
    """The file or folder to read, with the user's options."""

    path: Path
    videos: Path | None = None
    ethogram: Ethogram | None = None
    modifier: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    order: Ethogram | None = None
    """What the places in a bare vector of 0 and 1 mean, where that is known."""
    problems: list[Problem] = field(default_factory=list)
    """Add what the user should know; it joins the result's problems."""
    tiers: tuple[str, ...] = ()
    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The headings that the user named for each role."""
    time_unit: str | None = None
    reviewed: bool = False
    """The user vouches for any of apezoo's predictions among the labels."""
    alone: bool = True
    """False for a file that is read with others, as those of a folder are."""
    files: list[Path] = field(default_factory=list)
    """For a reader with `suffixes`: the files that it recognised, or just `path`."""
    taken: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """For `check` to show: in each table, the headings that were taken for each role."""
    unreviewed: Counter[str] = field(default_factory=Counter)
    """By file: how many of apezoo's own predictions were passed over."""
    opened: dict[Path, TableFile] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    @property
    def table_file(self) -> TableFile:
        return self.open(self.path)

    def open(self, path: Path) -> TableFile:
        """One of `files` as tables, parsed once for all readers."""
        return self.opened.setdefault(path, TableFile(path))

    def named_columns(self, table: Table, role: str) -> list[int]:
        """The places of the columns that the user gave this role."""
        places = (
            table.header.index(heading)
            if table.header.count(heading) == 1
            else table.column(column_key(heading) or heading)
            for heading in self.columns.get(role, ())
        )
        return [place for place in places if place is not None]

    def note(self, message: str, *, fatal: bool = False) -> None:
        self.problems.append(Problem(message, fatal))

    def find_videos(self, names: Iterable[str]) -> dict[str, Video]:
        """A Video for each name, with its file if there is one. Give all the names in one call."""
        return self._finder.find(names)

    def name_in(self, file: Path, name: str) -> str:
        """For `find_videos`: a file in a subfolder means the video beside it, not a namesake."""
        folder, root = file.parent, self._finder.root
        if folder == root or not folder.is_relative_to(root) or not self.path.is_dir():
            return name
        if folder not in self._nearby:
            self._nearby[folder] = VideoFinder(folder, None, [])
        path = self._nearby[folder].locate(tidy_name(name))
        return path.relative_to(root).as_posix() if path and path.is_relative_to(root) else name

    @cached_property
    def _nearby(self) -> dict[Path, VideoFinder]:
        return {}

    @cached_property
    def _finder(self) -> VideoFinder:
        return VideoFinder(self.folder, self.videos, self.problems)


class Reader(ABC):
    """Reads one format of labels. Spellings, overlaps and missing videos are handled afterwards."""

    priority = 0
    """Of several readers that recognise the data, the highest reads it."""
    keeps_spelling = False
    """True where labels are codes from a list, so that `S` and `s` are two behaviours."""
    options: tuple[str, ...] = ()
    """Which of `modifier`, `subjects`, `tiers` and `time_unit` it heeds; others are refused."""
    suffixes: tuple[str, ...] = ()
    """Given these, it is asked about each such file in a folder, and then reads `source.files`."""
    corrects = False
    """True for corrections of a model's answers, which give way to a person's own coding."""

    @abstractmethod
    def recognises(self, source: Source) -> bool:
        """Whether the data is in this format, from a quick look."""

    @abstractmethod
    def read(self, source: Source) -> Annotations:
        """The labels as they were written; items may overlap."""

    def read_ethogram(self, path: Path) -> Ethogram | None:
        """The ethogram in this file, if the file is in this format and the format holds one."""
        return None


def usable_readers() -> tuple[list[Reader], str]:
    """In order of priority, and sentences about those that cannot be imported."""
    readers: list[Reader] = []
    broken = ""
    for component in registry.components("readers"):
        try:
            readers.append(component.load()())
        except PluginError as error:
            broken += f" {error}"
    return sorted(readers, key=lambda reader: -reader.priority), broken
