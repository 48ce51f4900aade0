"""Bounded types for components' options. A saved model's options come from a stranger."""

import hashlib
import re
import shutil
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo

from apezoo.errors import WeightsError
from apezoo.storage import atomic_path, cache_dir

Width = Annotated[int, Field(ge=1, le=8192)]
Depth = Annotated[int, Field(ge=1, le=48)]
Count = Annotated[int, Field(ge=1, le=256)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0, le=1e6)]
NonNegative = Annotated[float, Field(ge=0, le=1e6)]
# Cells along time, height and width; null keeps an axis as it is.
GridShape = tuple[Count | None, Count | None, Count | None]

_STORED = re.compile(r"sha256:([0-9a-f]{64})")


def store_file(path: Path) -> str:
    """Copy a file into the cache, and return the name by which models refer to it."""
    with path.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    if not (stored := cache_dir("files", content)).is_file():
        with atomic_path(stored) as scratch:
            shutil.copyfile(path, scratch)
    return f"sha256:{content}"


def stored_file(reference: str) -> Path:
    """The file behind the value of a `LocalFile` option."""
    path = cache_dir("files", reference.removeprefix("sha256:"))
    if not path.is_file():
        raise WeightsError(
            f"This model was made with a file ({reference}) that is not on this machine; "
            f"get it from the model's author and copy it to {path}."
        )
    return path


def _by_content(value: str, info: ValidationInfo) -> str:
    if _STORED.fullmatch(value):
        return value
    if (info.context or {}).get("saved"):
        raise ValueError("a saved model may name a file only by its hash.")
    if not (path := Path(value).expanduser()).is_file():
        raise ValueError(f"there is no file {value}; check the path.")
    return store_file(path)


# A recipe gives a path. The component gets its hash, so no path ever enters a saved model.
LocalFile = Annotated[str, AfterValidator(_by_content)]
