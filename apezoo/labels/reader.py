"""The interface of a labels reader, and what it is handed."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from apezoo import registry
from apezoo.errors import PluginError
from apezoo.ethogram import Ethogram, label_key
from apezoo.files.tables import TableFile
from apezoo.labels.annotations import Annotations, Problem, Split, Video
from apezoo.labels.video_finder import VideoFinder

_SPLIT_WORDS: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "validate", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "holdout"), "test"),
}


def split_named(word: str) -> Split | None:
    """The split that a cell, folder or sheet names, in any usual spelling."""
    return _SPLIT_WORDS.get(re.sub(r"[\s_-]|set$", "", label_key(word)))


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

    @property
    def folder(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    @cached_property
    def table_file(self) -> TableFile:
        return TableFile(self.path)

    def note(self, message: str, *, fatal: bool = False) -> None:
        self.problems.append(Problem(message, fatal))

    def find_videos(self, names: Iterable[str]) -> dict[str, Video]:
        """A Video for each name, with its file if there is one. Give all the names in one call."""
        return self._finder.find(names)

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
    """Which of `modifier` and `subjects` it heeds; the others are refused."""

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
