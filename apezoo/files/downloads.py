"""Downloading over HTTP. A cut transfer carries on, and a file has its name only once whole."""

import os
import time
from collections.abc import Callable
from contextlib import nullcontext
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

import httpx2

from apezoo import __version__
from apezoo.console import progress
from apezoo.errors import DataError, OutputError

PATIENCE_S = 30
# The pause before each new attempt. One that brought more bytes starts the count again.
PAUSES_S = (0.5, 2.0, 6.0)
BAR_ABOVE_BYTES = 32 << 20

Result = TypeVar("Result")


def new_client() -> httpx2.Client:
    # Ranges count the bytes as sent, so those must be the file's own.
    headers = {"User-Agent": f"apezoo/{__version__}", "Accept-Encoding": "identity"}
    return httpx2.Client(headers=headers, timeout=PATIENCE_S, follow_redirects=True)


def download_text(url: str, client: httpx2.Client) -> str:
    return _persist(url, lambda: client.get(url).raise_for_status().text)


def download_file(url: str, destination: Path, client: httpx2.Client | None = None) -> None:
    """The caller sees to it that no other process is fetching the same file."""
    part = _Part(destination)
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with nullcontext(client) if client else new_client() as session:
            _persist(url, lambda: part.fill(url, session), part.size)
        part.path.replace(destination)
        part.discard()
    except OSError as error:
        raise OutputError(
            f"Cannot write {destination} ({error.strerror}); free some space or choose another "
            "folder, and run the command again."
        ) from error


class _Part:
    """The bytes so far, and the server's mark of the version that they belong to."""

    def __init__(self, destination: Path) -> None:
        self.name = destination.name
        self.path = destination.with_name(f".{self.name}.part")
        self.version = destination.with_name(f".{self.name}.version")

    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self.version.unlink(missing_ok=True)

    def fill(self, url: str, client: httpx2.Client) -> None:
        version = self.version.read_text() if self.version.exists() else ""
        have = self.size() if version else 0
        # With If-Range, a file that has changed since comes whole instead of being spliced.
        headers = {"Range": f"bytes={have}-", "If-Range": version} if have else {}
        with client.stream("GET", url, headers=headers) as response:
            if have and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                self.discard()
                return self.fill(url, client)
            response.raise_for_status()
            if response.headers.get("Content-Type", "").startswith("text/html"):
                raise DataError(
                    f"{url} gave a web page in place of the file; if this network asks for a "
                    "login, log in and run the command again."
                )
            if response.status_code != HTTPStatus.PARTIAL_CONTENT:
                self.discard()
                self.version.write_text(_version_of(response))
            return self._append(response)

    def _append(self, response: httpx2.Response) -> None:
        have = self.size()
        total = have + int(response.headers.get("Content-Length", 0))
        counting = {"total": total, "initial": have, "unit": "B", "unit_scale": True}
        bar = progress(None, self.name, **counting) if total > BAR_ABOVE_BYTES else None
        with self.path.open("ab") as file, nullcontext() if bar is None else bar:
            for chunk in response.iter_bytes():
                file.write(chunk)
                if bar is not None:
                    bar.update(len(chunk))
            file.flush()
            os.fsync(file.fileno())


def _version_of(response: httpx2.Response) -> str:
    # If-Range may not be given a weak tag.
    tag = response.headers.get("ETag", "")
    return tag if tag.startswith('"') else response.headers.get("Last-Modified", "")


def _persist(url: str, attempt: Callable[[], Result], got: Callable[[], int] = int) -> Result:
    pauses, most = iter(PAUSES_S), got()
    while True:
        try:
            return attempt()
        except httpx2.HTTPStatusError as error:
            cause = f"the server answered {error.response.status_code}"
            passing = error.response.is_server_error or error.response.status_code == 429
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            cause = str(error).rstrip(".") or type(error).__name__
            passing = isinstance(error, httpx2.TransportError)
        if got() > most:
            pauses, most = iter(PAUSES_S), got()
        if not passing or (pause := next(pauses, None)) is None:
            raise DataError(
                f"{url} could not be downloaded ({cause}); check the address and the connection, "
                "and run the command again to carry on."
            )
        time.sleep(pause)
