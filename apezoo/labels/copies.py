"""Finding byte-identical footage while reading as little of it as possible."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from pathlib import Path

import xxhash

from apezoo.console import progress
from apezoo.labels.annotations import Video
from apezoo.storage import fingerprint

SAMPLE_BYTES = 1 << 16


def copies(videos: Iterable[Video]) -> list[list[str]]:
    """The names in each set of two or more videos with the same content."""
    sets = [sorted(videos, key=lambda video: video.name)]
    # Some cameras write every clip at one size, so a sample comes before the whole hash.
    for measure in (_size, _sample, fingerprint):
        sets = _divided(sets, measure)
    return [[video.name for video in videos] for videos in sets]


def _divided(sets: list[list[Video]], measure: Callable[[Path], Hashable]) -> list[list[Video]]:
    alike = defaultdict(list)
    members = [(place, video) for place, videos in enumerate(sets) for video in videos]
    for place, video in progress(members, "Looking for copies", unit="video"):
        # Empty and unreadable files are reported as such, not as copies of each other.
        with suppress(OSError):
            if video.path and (value := measure(video.path)):
                alike[place, value].append(video)
    return [videos for videos in alike.values() if len(videos) > 1]


def _size(path: Path) -> int:
    return path.stat().st_size


def _sample(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(_size(path) - SAMPLE_BYTES, 0) // 2)
        return xxhash.xxh3_64_hexdigest(file.read(SAMPLE_BYTES))
