"""The bytes, text or JSON in a user's file."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

import chardet

from apezoo.errors import DataError

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "cp932"]
MAX_BYTES = 256 << 20


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if its name ends in .gz."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            content = b"" if path.stat().st_size > MAX_BYTES else file.read(MAX_BYTES)
            if file.read(1):
                raise DataError(
                    f"{path.name} is over the limit of {MAX_BYTES >> 20} MB; divide it."
                )
            return content
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise DataError(f"Cannot read {path} ({reason}); check the file.") from error


def read_text(path: Path) -> str:
    content = read_bytes(path)
    found = chardet.detect(
        content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise DataError(f"{path.name} is not text in a known encoding; save it as UTF-8.")
    return content.decode(found["encoding"], errors="replace")


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path.name} is not valid JSON ({error}); restore or mend it.") from None
    if not isinstance(content, dict):
        raise DataError(f"{path.name} should hold one JSON object; restore or mend it.")
    return content
