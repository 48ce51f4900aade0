"""Dividing videos into train, validation and test, with nothing on two sides."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from apezoo.errors import some
from apezoo.labels.annotations import SPLITS, Annotations, Problem, Split, Video
from apezoo.labels.hold_out import TRAIN, hold_out
from apezoo.labels.reader import split_named
from apezoo.labels.scenes import (
    Survey,
    Unit,
    are_several,
    cameras_of,
    mark_scenes,
    sharing,
    survey,
    units,
)

NEW_SHARES: dict[Split, float] = {"test": 0.2, "validation": 0.15}
CARVED_SHARES: dict[Split, float] = {"validation": 0.18}

Surveyor = Callable[[Annotations], Survey]


def assign_splits(annotations: Annotations, surveyor: Surveyor = survey) -> list[str]:
    """Set every video's scene and split, and return remarks. Leaks become problems.

    The result depends on the labels and the videos alone, not on row order or any seed.
    """
    if annotations.split_remarks is None:
        remarks = _assign(annotations, surveyor(annotations)) if annotations.items else []
        annotations.split_remarks = remarks
    return list(annotations.split_remarks)


def _assign(annotations: Annotations, found: Survey) -> list[str]:
    videos = [annotations.videos[name] for name in sorted(annotations.videos)]
    remarks = _take_from_folders(videos)
    mark_scenes(annotations, found)
    annotations.problems += _leaks(annotations, found)
    annotations.splits_given = frozenset(_sides(videos))
    remarks += (_complete if annotations.splits_given else _make)(annotations, videos, found)
    return remarks + _absences(annotations)


def _take_from_folders(videos: list[Video]) -> list[str]:
    if any(video.split for video in videos):
        return []
    named = [{*map(split_named, video.name.split("/")[:-1])} - {None} for video in videos]
    if any(len(sides) != 1 for sides in named) or len(set().union(*named)) < 2:
        return []
    for video, sides in zip(videos, named, strict=True):
        video.split = sides.pop()
    return ["The split is taken from the videos' folders."]


def _sides(videos: Iterable[Video]) -> list[Split]:
    present = {video.split for video in videos}
    return [split for split in SPLITS if split in present]


def _groups(videos: Iterable[Video]) -> dict[str, list[str]]:
    return sharing({video.name: video.group for video in videos})


def _leaks(annotations: Annotations, found: Survey) -> list[Problem]:
    def named(names: Iterable[str]) -> list[Video]:
        return [annotations.videos[name] for name in names]

    def places(videos: Iterable[Video]) -> str:
        return some(f"{video.name} ({video.split})" for video in videos if video.split)

    problems = []
    groups = {k: named(v) for k, v in sorted(_groups(annotations.videos.values()).items())}
    if crossing := [name for name, members in groups.items() if len(_sides(members)) > 1]:
        others = f" (as is {some(crossing[1:], 3)})" if crossing[1:] else ""
        message = (
            f"The group '{crossing[0]}' is in {' and '.join(_sides(groups[crossing[0]]))}{others}, "
            "which would flatter the scores; put each group in one split."
        )
        problems.append(Problem(message, fatal=True))
    if shared := [each for each in map(named, found.copies) if len(_sides(each)) > 1]:
        others = f", as are {len(shared) - 1} more sets" if shared[1:] else ""
        message = (
            f"{places(shared[0])} are the same footage in different splits{others}; keep one copy."
        )
        problems.append(Problem(message, fatal=True))
    views = [view for view in map(named, found.views) if _sides(view)[:1] == ["train"]]
    if seen := [v for view in views for v in view if v.split not in ("train", None)]:
        twin = next(
            v for view in views for v in view if (v.view, v.split) == (seen[0].view, "train")
        )
        message = (
            f"{len(seen)} held-out videos show the same view as a training video, such as "
            f"{places([seen[0], twin])}, so their scores say nothing of a new camera; leave the "
            "split out, and apezoo will keep each view on one side."
        )
        problems.append(Problem(message))
    return problems


def _apart(videos: list[Video], found: Survey) -> tuple[list[Unit], str]:
    """The coarsest units into which these videos fall, and their name in a sentence."""
    cameras, kind = cameras_of(videos, found)
    by_name = units(videos, sharing(cameras).values(), found.copies)
    by_both = units(videos, sharing(cameras).values(), found.copies, found.views)
    by_view = units(videos, found.copies, found.views)
    alone = units(videos, found.copies)
    if len(by_both) > 1:
        pictured = len(by_both) < len(by_name) or (not kind and all(v.view for v in videos))
        return by_both, " and ".join(filter(None, [kind, "view" * pictured])) or "video"
    if len(by_view) > 1 and are_several(found.views, videos):
        return by_view, "view"
    return (by_name, kind) if kind and len(by_name) > 1 else (alone, "video")


def _make(annotations: Annotations, videos: list[Video], found: Survey) -> list[str]:
    apart, kind = _apart(videos, found)
    cameras, _ = cameras_of(videos, found)
    remarks = []
    if kind == "view" and len(sharing(cameras)) > 1:
        remarks.append("Each group or folder shares a view with another, so they are no cameras.")
        cameras = {}
    for video in videos:
        video.group = cameras.get(video.name)
    if len({video.scene for video in videos}) == 1:
        what = "view" if any(video.view for video in videos) else "group"
        remarks.append(f"All videos are of one {what}, so the scores say nothing of other {what}s.")
    elif not cameras and not all(video.view for video in videos):
        remarks.append(
            "Some pictures show too little to tell their camera, so its clips may be on both "
            "sides, which flatters the scores; name each video's camera in a camera column."
        )
    elif cameras and (ungrouped := [video.name for video in videos if not video.group]):
        remarks.append(f"Each video with no group ({some(ungrouped, 3)}) goes by its view alone.")
    _divide(annotations, apart, NEW_SHARES)
    sizes = Counter(video.split for video in videos)
    told = ", ".join(f"{sizes[split]} {split}" for split in SPLITS)
    remarks.insert(0, f"No split was given, so the videos were split by {kind}: {told}.")
    if empty := [split for split in SPLITS if not sizes[split]]:
        remarks[1:] = [] if len(empty) > 1 else remarks[1:]
        remarks.append(_too_few(kind, " or ".join(empty)))
    return remarks


def _complete(annotations: Annotations, videos: list[Video], found: Survey) -> list[str]:
    remarks = []
    if unplaced := [video.name for video in videos if not video.split]:
        for unit in units(videos, _groups(videos).values(), found.copies):
            sides = _sides(unit)
            if len(sides) > 1 and not any(problem.fatal for problem in annotations.problems):
                message = (
                    f"Copies of one video link the groups of {some(v.name for v in unit)} across "
                    f"{' and '.join(sides)}; keep one copy."
                )
                annotations.problems.append(Problem(message, fatal=True))
            for video in unit:
                video.split = video.split or next(iter(sides), None)
        for unit in units(videos, _groups(videos).values(), found.copies, found.views):
            side: Split = next(iter(_sides(unit)), "train")
            for video in unit:
                video.split = video.split or side
        remarks.append(
            f"Videos with no split ({some(unplaced, 3)}) go with their group or view, or else to "
            "train."
        )
    training = [video for video in videos if video.split == "train"]
    if training and "validation" not in _sides(videos):
        apart, kind = _apart(training, found)
        _divide(annotations, apart, CARVED_SHARES)
        if carved := sum(video.split == "validation" for video in training):
            remarks.append(
                f"No validation split was given, so {carved} of the {len(training)} training "
                f"videos were set aside, by {kind}."
            )
        else:
            remarks.append(_too_few(kind, "validation"))
    return remarks


def _too_few(kind: str, splits: str) -> str:
    kind = "camera" if " and " in kind else kind
    return (
        f"There is no {splits} split, because no {kind} can be spared without taking a behaviour "
        f"out of training; label more {kind}s."
    )


def _divide(annotations: Annotations, apart: list[Unit], shares: dict[Split, float]) -> None:
    place = {video.name: row for row, unit in enumerate(apart) for video in unit}
    items = [item for item in annotations.items if item.video in place]
    labels = sorted({name for item in items for name in item.behaviours})
    column = {name: index for index, name in enumerate(labels)}
    counts = np.zeros((len(apart), len(labels)), np.int32)
    cells = Counter((place[item.video], column[name]) for item in items for name in item.behaviours)
    for cell, count in cells.items():
        counts[cell] = count
    sizes = np.bincount([place[item.video] for item in items], minlength=len(apart))
    names = list(shares)
    for unit, side in zip(apart, hold_out(counts, sizes, list(shares.values())), strict=True):
        for video in unit:
            video.split = "train" if side == TRAIN else names[side]


def _absences(annotations: Annotations) -> list[str]:
    remarks, labels = [], annotations.labels
    for split in SPLITS:
        present = {name for item in annotations.of_split(split) for name in item.behaviours}
        if present and (absent := [name for name in labels if name not in present]):
            effect = "learnt" if split == "train" else "scored there"
            remarks.append(f"The {split} split has no {some(absent, 8)}, which cannot be {effect}.")
    return remarks
