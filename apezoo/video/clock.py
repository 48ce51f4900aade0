"""When a video was recorded, by the clock in its picture and by its metadata."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple

import numpy as np

from apezoo.errors import VideoError
from apezoo.video.clock_text import FIRST_YEAR, Shown, clock_in
from apezoo.video.decoding import Decoder, VideoInfo, tags_of
from apezoo.video.reel import Reel, reel_of

# Seconds at which the clock is read, until two readings agree.
MOMENTS = (0, 2, 4, 7)
LEAST_APART_S = 1.5
LEAST_SURE = 0.9
# Letters in a smaller picture cannot be told apart.
LEAST_HEIGHT = 150
STRIP = 6
MOST_LINES = 2


class Stamp(NamedTuple):
    """What a video says of its first frame's time, in ISO 8601."""

    clock: Mapping[str, str] = {}
    """By each order of day, month and year, such as `dmy`, that the picture allows."""
    to_the_minute: bool = False
    metadata: str = ""


def read_stamp(info: VideoInfo) -> Stamp:
    stamp = Stamp(metadata=_tagged_time(tags_of(info.path)))
    if info.height < LEAST_HEIGHT or info.times[-1] < LEAST_APART_S:
        return stamp
    # The reel has these frames already, but it may shrink a large picture's letters too far.
    reel = reel_of(info)
    decoders: list[Reel | Decoder] = [reel] if reel.scale == 1 else [reel, Decoder(info)]
    for decoder in decoders:
        readings: list[tuple[float, Shown]] = []
        with suppress(VideoError):
            for seconds, shown in _readings(info, decoder):
                for earlier in readings:
                    if clock := _agreed(earlier, (seconds, shown)):
                        return stamp._replace(clock=clock, to_the_minute=not shown.has_seconds)
                readings.append((seconds, shown))
    return stamp


def _tagged_time(tags: Mapping[str, str]) -> str:
    # An editor writes the time of saving; FFmpeg alone writes none but what it is given.
    if not tags.get("encoder", "Lavf").startswith("Lavf"):
        return ""
    # Traps write their own time whatever zone they claim. Phones write Greenwich's.
    local = tags.get("com.apple.quicktime.creationdate")
    if not local and any(key.startswith("com.android") for key in tags):
        return ""
    with suppress(ValueError):
        moment = datetime.fromisoformat(local or tags.get("creation_time", ""))
        if moment.year >= FIRST_YEAR:
            return moment.replace(tzinfo=None).isoformat(timespec="seconds")
    return ""


def _readings(info: VideoInfo, decoder: Reel | Decoder) -> Iterator[tuple[float, Shown]]:
    """Later frames are decoded only if the first shows something like a clock."""
    frames = np.unique(info.frames_at(np.array(MOMENTS))).tolist()
    with closing(decoder.images(frames)) as images:  # type: ignore[type-var]
        found = _find_clock(next(images)[1])
        if found is None:
            return
        place, shown = found
        if shown:
            yield 0, shown
        for number, (frame, image) in enumerate(images):
            # The scenery behind a date does not change, so another look must differ in itself.
            line = image[place].min(2, keepdims=True).repeat(3, 2) if number != 1 else image[place]
            if frame not in decoder.lost and (shown := _read(line, 0.8 - 0.05 * number)[1]):
                yield float(info.times[frame]), shown


def _find_clock(image: np.ndarray) -> tuple[tuple[slice, slice], Shown | None] | None:
    from apezoo.video.text_lines import long_lines

    height = len(image) // STRIP
    for start in (len(image) - height, 0):
        for left, top, right, bottom in long_lines(image[start : start + height])[:MOST_LINES]:
            place = slice(start + top, start + bottom), slice(left, right)
            text, shown = _read(image[place], 0.65)
            if len(re.findall(r"\d", text)) >= 9:
                return place, shown
    return None


def _read(line: np.ndarray, squeeze: float) -> tuple[str, Shown | None]:
    from apezoo.video.text_lines import read_line

    text, sureness = read_line(line, squeeze)
    # A doubtful digit spoils a clock that it is part of, and no other.
    marked = (
        "?" if sure < LEAST_SURE and character.isdigit() else character
        for character, sure in zip(text, sureness, strict=True)
    )
    shown = clock_in(text)
    return text, shown if shown == clock_in("".join(marked)) else None


def _agreed(first: tuple[float, Shown], second: tuple[float, Shown]) -> dict[str, str]:
    """The first frame's time by each order of the date under which two readings agree."""
    (before, a), (after, b) = first, second
    if after - before < LEAST_APART_S or a.has_seconds != b.has_seconds:
        return {}

    def agree(one: date, other: date) -> bool:
        passed = (datetime.combine(other, b.time) - datetime.combine(one, a.time)).total_seconds()
        return abs(passed - (after - before)) <= 1 if a.has_seconds else passed in (0, 60)

    back = timedelta(seconds=round(before) if a.has_seconds else 0)
    return {
        order: (datetime.combine(day, a.time) - back).isoformat()
        for order, day in a.dates.items()
        if order in b.dates and agree(day, b.dates[order])
    }
