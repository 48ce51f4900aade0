"""Cutting labels that overlap into items that do not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from apezoo.labels.annotations import Item

# Bouts that overlap by less than this, about a frame, were meant to meet.
SLIVER_SECONDS = 0.05


def without_overlaps(items: Iterable[Item]) -> list[Item]:
    """Each stretch once, with all that goes on in it, in an order that ignores the file's."""
    timelines: dict[tuple[str, str | None], list[Item]] = defaultdict(list)
    for item in items:
        timelines[item.video, item.track].append(item)
    result: list[Item] = []
    for key in sorted(timelines, key=lambda key: (key[0], key[1] or "")):
        timeline = timelines[key]
        result += timeline if len(timeline) == 1 else _separated(timeline)
    return result


def _separated(items: list[Item]) -> Iterator[Item]:
    untimed: dict[tuple[int, int] | None, set[str]] = defaultdict(set)
    for item in items:
        if item.seconds is None:
            untimed[item.frames].update(item.behaviours)
    for frames in sorted(untimed, key=lambda frames: frames or ()):
        yield Item(items[0].video, tuple(sorted(untimed[frames])), None, items[0].track, frames)
    timed = sorted(
        ((item.seconds, item) for item in items if item.seconds), key=lambda pair: pair[0]
    )
    if all(a[1] <= b[0] and a[0] < b[0] for (a, _), (b, _) in pairwise(timed)):
        yield from (item for _, item in timed)
    else:
        yield from sorted(_swept(timed), key=lambda item: item.seconds or ())


def _swept(timed: list[tuple[tuple[float, float], Item]]) -> Iterator[Item]:
    starting: dict[float, list[Item]] = defaultdict(list)
    ending: dict[float, list[Item]] = defaultdict(list)
    points: dict[float, list[Item]] = defaultdict(list)
    frame_at: dict[float, int] = {}
    for (start, end), item in timed:
        if start == end:
            points[start].append(item)
            continue
        starting[start].append(item)
        ending[end].append(item)
        if item.frames:
            frame_at.setdefault(end, item.frames[1] + 1)
            frame_at[start] = item.frames[0]
    active: Counter[str] = Counter()
    depth, since, current = 0, 0.0, None
    for moment in sorted({*starting, *ending, *points}):
        ended, started = ending.get(moment, []), starting.get(moment, [])
        active -= Counter(name for item in ended for name in item.behaviours)
        unbroken = depth > len(ended)
        active.update(name for item in started for name in item.behaviours)
        depth += len(started) - len(ended)
        now = tuple(sorted(active)) if depth else None
        if now != current or not unbroken:
            whole = any(item.seconds == (since, moment) for item in ended)
            if current is not None and (whole or moment - since >= SLIVER_SECONDS):
                frames = None
                if frame_at:
                    frames = frame_at[since], max(frame_at[since], frame_at[moment] - 1)
                yield replace(
                    timed[0][1], behaviours=current, seconds=(since, moment), frames=frames
                )
            since, current = moment, now
        if here := points.get(moment):
            names = {name for item in here for name in item.behaviours}
            yield replace(here[0], behaviours=tuple(sorted({*names, *active})))
