"""Dividing videos into train, validation and test, with nothing on two sides."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from apezoo.errors import some
from apezoo.labels.annotations import SPLITS, Annotations, Problem, Split, Video
from apezoo.labels.camera_folders import camera_folders
from apezoo.labels.copies import copies
from apezoo.labels.hold_out import TRAIN, hold_out
from apezoo.labels.reader import split_named
from apezoo.storage import digest

NEW_SHARES: dict[Split, float] = {"test": 0.2, "validation": 0.15}
CARVED_SHARES: dict[Split, float] = {"validation": 0.18}

Unit = list[Video]
"""Videos that stay together."""


def assign_splits(annotations: Annotations) -> list[str]:
    """Set every video's split, and return remarks for the user. Leaks become fatal problems.

    The result depends on the labels and the videos alone, not on row order or any seed.
    """
    if annotations.split_remarks is None:
        annotations.split_remarks = _assign(annotations) if annotations.items else []
    return list(annotations.split_remarks)


def _assign(annotations: Annotations) -> list[str]:
    videos = [annotations.videos[name] for name in sorted(annotations.videos)]
    remarks = _take_from_folders(videos)
    identical = copies(videos)
    annotations.problems += _leaks(videos, identical)
    if any(video.split for video in videos):
        remarks += _complete(annotations, videos, identical)
    else:
        remarks += _make(annotations, videos, identical)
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


def _by(videos: list[Video], keys: dict[str, str | None]) -> dict[str, list[Video]]:
    members = defaultdict(list)
    for video in videos:
        if key := keys.get(video.name):
            members[key].append(video)
    return members


def _groups(videos: list[Video]) -> dict[str, str | None]:
    return {video.name: video.group for video in videos}


def _leaks(videos: list[Video], identical: list[list[Video]]) -> list[Problem]:
    messages = []
    groups = _by(videos, _groups(videos))
    if crossing := [name for name, members in groups.items() if len(_sides(members)) > 1]:
        others = f" (as is {some(crossing[1:], 3)})" if crossing[1:] else ""
        messages.append(
            f"The group '{crossing[0]}' is in {' and '.join(_sides(groups[crossing[0]]))}{others}, "
            "which would flatter the scores; put each group in one split."
        )
    if shared := [members for members in identical if len(_sides(members)) > 1]:
        places = some(f"{video.name} ({video.split})" for video in shared[0] if video.split)
        others = f", as are {len(shared) - 1} more sets" if shared[1:] else ""
        messages.append(
            f"{places} are the same footage in different splits{others}; keep one copy."
        )
    return [Problem(message, fatal=True) for message in messages]


def _units(videos: list[Video], keys: dict[str, str | None], identical: list[Unit]) -> list[Unit]:
    """Videos joined by group or by being copies, in an order that looks random but is fixed."""
    unit_of = {video.name: [video] for video in videos}
    for linked in [*_by(videos, keys).values(), *identical]:
        joined = {id(unit): unit for video in linked if (unit := unit_of.get(video.name))}
        by_size = sorted(joined.values(), key=len)
        for smaller in by_size[:-1]:
            by_size[-1] += smaller
            unit_of.update({video.name: by_size[-1] for video in smaller})
    units = {id(unit): unit for unit in unit_of.values()}.values()
    return sorted(units, key=lambda unit: digest(min(video.name for video in unit)))


def _grouping(annotations: Annotations, videos: list[Video]) -> tuple[dict[str, str | None], str]:
    """What keeps these videos together, and its name in a sentence."""
    groups = _groups(videos)
    if any(groups.values()):
        return groups, "group"
    cameras = camera_folders(annotations)
    if len({cameras.get(video.name) for video in videos}) > 1:
        return dict(cameras), "camera folder"
    return {}, "video"


def _make(annotations: Annotations, videos: list[Video], identical: list[Unit]) -> list[str]:
    keys, kind = _grouping(annotations, videos)
    remarks = []
    for video in videos:
        video.group = keys.get(video.name)
    if len(set(keys.values())) == 1:
        keys, kind = {}, "video"
        remarks.append("All videos are of one group, so the scores say nothing of other groups.")
    elif kind == "video":
        remarks.append(
            "Clips from one camera may be on both sides, which flatters the scores; "
            "name each video's camera in a group column."
        )
    elif ungrouped := [video.name for video in videos if not video.group]:
        remarks.append(f"Each video with no group ({some(ungrouped, 3)}) is a group of its own.")
    _divide(annotations, _units(videos, keys, identical), NEW_SHARES)
    sizes = Counter(video.split for video in videos)
    told = ", ".join(f"{sizes[split]} {split}" for split in SPLITS)
    remarks.insert(0, f"No split was given, so the videos were split by {kind}: {told}.")
    if empty := [split for split in SPLITS if not sizes[split]]:
        remarks[1:] = [] if len(empty) > 1 else remarks[1:]
        remarks.append(_too_few(kind, " or ".join(empty)))
    return remarks


def _complete(annotations: Annotations, videos: list[Video], identical: list[Unit]) -> list[str]:
    remarks = []
    if unplaced := [video.name for video in videos if not video.split]:
        for unit in _units(videos, _groups(videos), identical):
            sides = _sides(unit)
            if len(sides) > 1 and not any(problem.fatal for problem in annotations.problems):
                message = (
                    f"Copies of one video link the groups of {some(v.name for v in unit)} across "
                    f"{' and '.join(sides)}; keep one copy."
                )
                annotations.problems.append(Problem(message, fatal=True))
            for video in unit:
                video.split = video.split or (sides[0] if sides else "train")
        remarks.append(
            f"Videos with no split ({some(unplaced, 3)}) go with their group, or else to train."
        )
    training = [video for video in videos if video.split == "train"]
    if training and "validation" not in _sides(videos):
        keys, kind = _grouping(annotations, training)
        _divide(annotations, _units(training, keys, identical), CARVED_SHARES)
        if carved := sum(video.split == "validation" for video in training):
            remarks.append(
                f"No validation split was given, so {carved} of the {len(training)} training "
                f"videos were set aside, by {kind}."
            )
        else:
            remarks.append(_too_few(kind, "validation"))
    return remarks


def _too_few(kind: str, splits: str) -> str:
    return (
        f"There is no {splits} split, because no {kind} can be spared without taking a behaviour "
        f"out of training; label more {kind}s."
    )


def _divide(annotations: Annotations, units: list[Unit], shares: dict[Split, float]) -> None:
    place = {video.name: row for row, unit in enumerate(units) for video in unit}
    items = [item for item in annotations.items if item.video in place]
    labels = sorted({name for item in items for name in item.behaviours})
    column = {name: index for index, name in enumerate(labels)}
    counts = np.zeros((len(units), len(labels)), np.int32)
    cells = Counter((place[item.video], column[name]) for item in items for name in item.behaviours)
    for cell, count in cells.items():
        counts[cell] = count
    sizes = np.bincount([place[item.video] for item in items], minlength=len(units))
    names = list(shares)
    for unit, side in zip(units, hold_out(counts, sizes, list(shares.values())), strict=True):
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
