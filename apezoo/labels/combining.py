"""The labels of several files as one set, with one rule for where they overlap."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from apezoo.errors import some
from apezoo.ethogram import Ethogram
from apezoo.labels.annotations import Annotations, Item, Problem, Video
from apezoo.labels.overlaps import SLIVER_SECONDS
from apezoo.labels.uncoded_time import Span, joined, outside, span_of


def counts_of(items: Sequence[Item]) -> Counter[str]:
    """A label that is given twice counts once, and so does a clip's behaviour on two rows."""
    return Counter(
        name
        for name, *_ in {
            (name, item.video, item.track, item.subject, item.seconds or item.frames)
            for item in items
            for name in item.behaviours
        }
    )


def combine(parts: Sequence[tuple[str, Annotations]]) -> Annotations:
    """Where named parts cover the same time in one video, the earliest part alone is read."""
    whole = parts[0][1]
    links: list[tuple[str, str]] = []
    if whole.coded is None:
        whole.coded = counts_of(whole.items)
    for name, part in parts[1:]:
        _adopt_videos(whole, part, links)
        _add(whole, part, name)
    _unite_cameras(list(whole.videos.values()), links)
    return whole


def _adopt_videos(whole: Annotations, part: Annotations, links: list[tuple[str, str]]) -> None:
    """Rename the part's videos and tracks, so that one file has one name, and two have two."""

    def identity(video: Video) -> str:
        return os.path.realpath(video.path) if video.path else video.name

    known = {identity(video): video for video in whole.videos.values()}
    names, tracks = {}, {}
    for old, video in part.videos.items():
        if (same := known.get(identity(video))) is None:
            if video.name in whole.videos:
                video.name = video.path.as_posix() if video.path else f"{video.name} (not found)"
            same = whole.videos.setdefault(video.name, video)
        elif same is not video:
            if same.split and video.split and same.split != video.split:
                message = f"{same.name} is in {same.split} and in {video.split}; keep it in one."
                whole.problems.append(Problem(message, fatal=True))
            if same.group and video.group:
                links.append((same.group, video.group))
            same.group, same.split = same.group or video.group, same.split or video.split
            same.aliases |= video.aliases
            for track in video.tracks.values():
                new = track.id
                while new in same.tracks:
                    new += "'"
                same.tracks[new], tracks[old, track.id] = replace(track, id=new), new
        names[old] = same.name
    for items in (part.items, part.observed, part.unsure):
        items[:] = [
            replace(i, video=names[i.video], track=tracks.get((i.video, i.track or ""), i.track))
            for i in items
        ]
    part.watched = {names[old]: whole.videos[names[old]] for old in part.watched}


def _add(whole: Annotations, part: Annotations, name: str) -> None:
    spans: dict[str, dict[str | None, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for item in (*whole.items, *whole.observed, *whole.unsure):
        spans[item.video][item.track and item.track.rstrip("'")].append(span_of(item))
    covered = {video: {t: joined(s) for t, s in own.items()} for video, own in spans.items()}
    given = {(item.video, item.behaviours, item.seconds, item.frames) for item in whole.items}
    kept, repeated, overruled = list[Item](), list[Item](), list[Item]()
    for item in part.items:
        track = item.track and item.track.rstrip("'")
        rivals = covered.get(item.video, {}).items()
        if any(
            _overlaps(item, busy) for own, busy in rivals if None in (own, track) or own == track
        ):
            same = (item.video, item.behaviours, item.seconds, item.frames) in given
            (repeated if same else overruled).append(item)
        elif item.track is None and (item.video, item.behaviours, item.seconds, None) in given:
            repeated.append(item)
        else:
            kept.append(item)
    coded = counts_of(part.items) if part.coded is None else part.coded
    whole.coded = whole.counts() + (coded - counts_of([*repeated, *overruled]))
    # What went on in an overruled label's other seconds is not known.
    whole.unsure += [*part.unsure, *(i for i in overruled if i.video not in whole.watched)]
    whole.items += kept
    whole.observed += part.observed
    whole.watched |= part.watched
    whole.problems += part.problems
    whole.multi_label |= part.multi_label
    whole.source = whole.source if whole.source == part.source else ""
    if whole.ethogram and part.ethogram:
        more = (each for each in part.ethogram if not whole.ethogram.find(each.name))
        whole.ethogram = Ethogram(whole.ethogram.name, (*whole.ethogram, *more))
    whole.ethogram = whole.ethogram or part.ethogram
    if overruled:
        message = (
            f"{len(overruled)} labels in {name} are left out, as a file with precedence "
            f"covers the same time in {some(sorted({item.video for item in overruled}), 3)}."
        )
        whole.problems.append(Problem(message))


def _overlaps(item: Item, busy: list[Span]) -> bool:
    start, end = span_of(item)
    # Bouts that meet may overlap by a key press.
    middle = min((start + end) / 2, start + SLIVER_SECONDS)
    inner = middle, max(end - SLIVER_SECONDS, middle + 1e-6)
    return outside(inner, busy) != [inner]


def _unite_cameras(videos: list[Video], links: list[tuple[str, str]]) -> None:
    """Files may call one camera by two names, such as its number and its station."""
    holders = defaultdict(set)
    for video in videos:
        for alias in video.aliases if video.group else ():
            holders[alias].add(str(video.group))
    # A site with several cameras is no other name for any one of them.
    bare = {video.group for video in videos if not video.aliases}
    links += [
        (min(own), alias) for alias, own in holders.items() if len(own) == 1 and alias in bare
    ]
    names: dict[str, set[str]] = {}
    for pair in set(links):
        together = set().union(*(names.get(name, {name}) for name in pair))
        names |= dict.fromkeys(together, together)
    for video in videos:
        if video.group in names:
            video.group = min(names[video.group])
