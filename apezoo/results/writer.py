"""The interface of an export format."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from apezoo.results.findings import Results


@dataclass
class Export:
    """What an export has written, and what the user should know of it."""

    path: Path
    """Where the file or folder is, once the export has succeeded."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the user."""
    left_out: list[str] = field(default_factory=list)
    """Videos that have results, but that the format could not take."""


class Writer(ABC):
    """Writes results in one format. Its options are its constructor's keyword-only parameters."""

    suffix = ""
    """The ending of the file that it writes; empty if it writes a folder."""

    @abstractmethod
    def write(self, results: Results, scratch: Path, export: Export) -> None:
        """Write the file `scratch`, or fill that folder; it then becomes `export.path`."""
