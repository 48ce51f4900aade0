"""The bytes, text or JSON in a user's file."""

import gzip
import json
import re
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import chardet

from apezoo.console import say
from apezoo.errors import DataError

ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "mac-roman", "cp932"),
]
MAX_BYTES = 256 << 20

_say_once = cache(say)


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
    """The text in a user's file, whatever its encoding."""
    content = read_bytes(path)
    found = chardet.detect(
        content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise DataError(f"{path.name} is not text in a known encoding; save it as UTF-8.")
    text = content.decode(found["encoding"], errors="replace")
    # Which older encoding a file has is only ever a guess, so the user sees a sample.
    if not found["encoding"].lower().startswith("utf") and (odd := re.search("[^\0-\x7f]", text)):
        sample = " ".join(text[max(odd.start() - 10, 0) : odd.end() + 10].split())
        _say_once(
            f"{path.name} is read as {found['encoding']}; if '{sample}' is garbled, "
            "save it as UTF-8."
        )
    return text


def read_json(path: Path) -> dict[str, Any]:
    """The JSON object in a user's file."""
    try:
        content = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path.name} is not valid JSON ({error}); restore or mend it.") from None
    if not isinstance(content, dict):
        raise DataError(f"{path.name} should hold one JSON object; restore or mend it.")
    return content
