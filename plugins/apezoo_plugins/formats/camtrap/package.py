"""A user's Camtrap DP package: its tables, and a copy of it with more observations."""

import csv
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from apezoo.plugin_api import DataError, Table, TableFile, read_json, read_text, some, write_json

DESCRIPTOR = "datapackage.json"
TABLES = ("deployments", "media", "observations")


class Package:
    def __init__(self, path: Path) -> None:
        file = path / DESCRIPTOR if path.is_dir() else path
        if not file.is_file() or file.suffix.lower() != ".json":
            raise DataError(
                f"{path} is no Camtrap DP package; give the unzipped folder with {DESCRIPTOR}."
            )
        self.folder = file.parent
        self.descriptor = read_json(file)
        listed = self.descriptor.get("resources")
        self.resources: dict[str, dict[str, Any]] = {
            str(each.get("name")): each
            for each in (listed if isinstance(listed, list) else [])
            if isinstance(each, dict)
        }
        self.files = {name: self._file(name) for name in TABLES}

    def table(self, name: str, columns: Iterable[str]) -> Table:
        """One of the three tables, which must have these columns."""
        file = TableFile(self.files[name])
        tables = file.tables(lambda keys: "deploymentid" in keys)
        if lacking := [each for each in columns if not tables or each not in tables[0].header]:
            raise DataError(
                f"{file.path.name} lacks the column {some(lacking)}; give a package in Camtrap DP "
                "1.0 or later."
            )
        return tables[0]

    def copy(self, folder: Path, observations: Table, rows: Iterable[dict[str, object]]) -> None:
        """Write the descriptor and the tables, but not the media files, with these rows added."""
        for resource in self.resources.values():
            for key in ("path", "schema", "dialect"):
                given = resource.get(key)
                for name in given if isinstance(given, list) else [given]:
                    if source := self._inside(name):
                        (folder / str(name)).parent.mkdir(parents=True, exist_ok=True)
                        shutil.copyfile(source, folder / str(name))
        resource = self.resources["observations"]
        # The user's own rows stay as they are written.
        text = read_text(self.files["observations"])
        ending = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        with (folder / resource["path"]).open(
            "w", encoding="utf-8", errors="backslashreplace", newline=""
        ) as file:
            file.write(text.rstrip("\r\n") + ending)
            csv.DictWriter(
                file, observations.header, delimiter=observations.separator, lineterminator=ending
            ).writerows(rows)
        resource["encoding"] = "utf-8"
        for stale in ("bytes", "hash", "rows"):
            resource.pop(stale, None)
        write_json(folder / DESCRIPTOR, self.descriptor)

    def _file(self, name: str) -> Path:
        file = self._inside(self.resources.get(name, {}).get("path"))
        if file is None or file.suffix.lower() not in (".csv", ".tsv", ".txt"):
            raise DataError(
                f"The package in {self.folder} has no CSV file of {name} in its folder; put one "
                f"there, and give its path in {DESCRIPTOR}."
            )
        return file

    def _inside(self, name: object) -> Path | None:
        """A package may come from anyone, so its paths must not lead out of its folder."""
        if not isinstance(name, str) or Path(name).anchor or ".." in Path(name).parts:
            return None
        file = self.folder / name
        inside = file.is_file() and file.resolve().is_relative_to(self.folder.resolve())
        return file if inside else None
