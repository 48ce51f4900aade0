"""The bytes, text, JSON or XML in a user's file."""

import gzip
import json
import re
import zlib
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import chardet
from defusedxml import DefusedXmlException, ElementTree

from apezoo.console import say
from apezoo.errors import DataError

ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "mac-roman", "cp1250", "cp1251", "cp1253", "cp1254"),
    *("cp932", "gb18030", "big5", "cp949"),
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


def read_xml(path: Path) -> Element:
    """The root of a user's XML file. Entities are refused, as a few can expand to gigabytes."""
    try:
        return ElementTree.fromstring(read_text(path).lstrip())
    except DefusedXmlException:
        raise DataError(
            f"{path.name} defines XML entities, which are unsafe; remove them."
        ) from None
    except ParseError as error:
        raise DataError(f"{path.name} is not valid XML ({error}); restore or mend it.") from None
