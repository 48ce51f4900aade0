"""Whether a video's file lacks its end, which often gives no error when it is read."""

from pathlib import Path
from typing import Any

BLANK_TAIL = 4096
MATROSKA_SEGMENT = b"\x18\x53\x80\x67\x01"
TRANSPORT_PACKETS = (188, 192, 204)


def written_size(path: Path, stream: Any) -> int:
    """Windows gives a copy its full size at once, so an unfinished one ends in zeros."""
    end = size = path.stat().st_size
    if stream.codec_context.name == "rawvideo":  # where zeros are black frames
        return size
    with path.open("rb", buffering=0) as file:
        block = BLANK_TAIL
        while end:
            file.seek(start := max(end - block, 0))
            if written := len(file.read(end - start).rstrip(b"\0")):
                return size if end == size else start + written
            end, block = start, 2**20
    return size


def is_cut_short(path: Path, container: Any, stream: Any, written: int, last_stamp: int) -> bool:
    """Some cameras pad whole files with zeros, so a container that knows its length decides."""
    kind = container.format.name
    if kind == "avi":
        declared = int.from_bytes(_head(path)[4:8], "little")
        return declared > written and last_stamp + 1 < stream.frames
    if kind.startswith("mov"):
        entries = stream.index_entries
        return len(entries) > 0 and entries[len(entries) - 1].pos >= written
    if kind.startswith("matroska"):
        header, found, rest = _head(path).partition(MATROSKA_SEGMENT)
        if found and rest[:7] != b"\xff" * 7:
            # The last element may itself end in a few zeros.
            return len(header) + int.from_bytes(rest[:7], "big") > written
    if kind == "mxf" and stream.duration:
        return last_stamp + 1 < (stream.start_time or 0) + stream.duration
    if kind == "mpegts" and all(written % size for size in TRANSPORT_PACKETS):
        return True
    return written < path.stat().st_size


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(128)
