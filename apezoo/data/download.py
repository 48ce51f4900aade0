"""Downloading one file. (A first version, to be replaced by the resumable one.)"""

from pathlib import Path


def download_file(url: str, destination: Path) -> None:
    from apezoo.errors import DataError

    raise DataError(f"{url} could not be downloaded.")
