"""What lies where in a results folder's `store/`, which is its truth."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from apezoo.config.validation import Strict, validate
from apezoo.errors import DataError
from apezoo.files.text import read_json
from apezoo.results.model_description import ModelDescription
from apezoo.storage import digest, write_text

FORMAT_VERSION = 1
STORE = "store"
# The videos that a run set out to do. It is removed when they are all done.
WAITING = f"{STORE}/waiting.json"


class Run(Strict):
    """What every video in one results folder has in common."""

    format_version: int = FORMAT_VERSION
    root: str
    """The folder to which the videos' names are relative."""
    root_from_here: str = ""
    """The same from the results folder, for when both are moved together."""
    model: ModelDescription
    settings: dict[str, Any]
    """Whatever decides the results; a rerun must have the same."""
    trained_on: list[str] = []
    """The first digits of the content hash of each of the model's training videos."""

    def placed(self, root: Path, folder: Path) -> "Run":
        relative = ""
        with suppress(ValueError):  # They may be on two drives.
            relative = Path(os.path.relpath(root, folder)).as_posix()
        return self.model_copy(update={"root": str(root), "root_from_here": relative})

    def videos_folder(self, folder: Path) -> Path:
        beside = Path(os.path.abspath(folder / self.root_from_here))  # noqa: PTH100
        moved = self.root_from_here and not Path(self.root).is_dir() and beside.is_dir()
        return beside if moved else Path(self.root)

    def write(self, folder: Path) -> None:
        save_json(folder / STORE / "run.json", self.model_dump())

    @classmethod
    def read(cls, folder: Path) -> "Run | None":
        if not (path := folder / STORE / "run.json").is_file():
            return None
        content = read_json(path)
        if content.get("format_version") != FORMAT_VERSION:
            raise DataError(f"{folder} was written by another version of apezoo; upgrade apezoo.")
        return validate(cls, content, str(path))


def save_json(path: Path, content: dict[str, Any]) -> None:
    # In escapes, because a file's name need not be valid Unicode.
    write_text(path, json.dumps(content, indent=1))


def result_file(folder: Path, name: str) -> Path:
    return folder / STORE / "videos" / f"{digest(name)}.safetensors"


def result_files(folder: Path) -> list[Path]:
    return list((folder / STORE / "videos").glob("[!.]*.safetensors"))


def waiting_names(folder: Path) -> list[str]:
    return read_json(folder / WAITING)["videos"] if (folder / WAITING).is_file() else []
