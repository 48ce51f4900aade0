"""Watched time in which nothing was coded, which teaches a model to name no behaviour."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from math import inf

from apezoo.errors import VideoError
from apezoo.ethogram import NONE_OF_THESE, Ethogram
from apezoo.labels.annotations import Annotations, Item, Problem, Video
from apezoo.video.decoding import probe

Span = tuple[float, float]

# A shorter gap is the time between two key presses.
SHORTEST_GAP_S = 1.0
# A point labels the window around it.
POINT_REACH_S = 1.0


def span_of(item: Item) -> Span:
    return item.seconds or (0, inf)


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, and with those that touch made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(result[-1][1], end)
        else:
            result.append((start, end))
    return result


def outside(span: Span, busy: list[Span]) -> list[Span]:
    """What is left of a span without these, which are `joined`."""
    (start, end), parts = span, []
    place = bisect_right(busy, start, key=lambda each: each[1])
    while place < len(busy) and busy[place][0] < end:
        parts.append((start, busy[place][0]))
        start, place = busy[place][1], place + 1
    return [(a, b) for a, b in (*parts, (start, end)) if a < b]


def fill_gaps(annotations: Annotations, classes: Ethogram | None, multi_label: bool) -> None:
    """Single-label data gains a class; in multi-label data, a gap has no behaviours."""
    if multi_label:
        annotations.items = [
            replace(item, behaviours=tuple(n for n in item.behaviours if n != NONE_OF_THESE))
            if NONE_OF_THESE in item.behaviours
            else item
            for item in annotations.items
        ]
    elif classes is not None and NONE_OF_THESE not in classes.labels:
        return  # This model always names a behaviour, so it is scored only where there is one.
    if not (gaps := _gaps(annotations)):
        return
    label = () if multi_label else (NONE_OF_THESE,)
    annotations.multi_label = multi_label
    annotations.items += [Item(video, label, span) for video, span in gaps]
    annotations.items.sort(key=lambda item: (item.video, item.track or "", item.seconds or ()))
    seconds = sum(end - start for _, (start, end) in gaps)
    message = (
        f"{seconds:.0f} s with no event are taken as watched, and as none of these behaviours; "
        "if they were not watched, add --gaps unwatched."
    )
    annotations.problems.append(Problem(message))


def _gaps(annotations: Annotations) -> list[tuple[str, Span]]:
    observed, busy = defaultdict(list), defaultdict(list)
    for item in annotations.observed:
        observed[item.video].append(span_of(item))
    for item in (*annotations.events, *annotations.unsure):
        start, end = span_of(item)
        reach = POINT_REACH_S * (start == end)
        busy[item.video].append((start - reach, end + reach))
    gaps = []
    for name, spans in sorted(observed.items()):
        video, taken = annotations.videos[name], joined(busy[name])
        # A missing video in which nothing happened is no reason to stop.
        for span in joined(spans) if video.path else ():
            for start, end in outside(span, taken):
                last = end if end < inf else _duration(video)
                if last - start >= SHORTEST_GAP_S:
                    gaps.append((name, (round(start, 6), round(last, 6))))
    return gaps


def _duration(video: Video) -> float:
    with suppress(VideoError):
        if video.path:
            return probe(video.path).duration
    return 0
