"""Telling from the videos' folders which camera each came from."""

import re
from collections import defaultdict

from apezoo.data.annotations import Annotations
from apezoo.data.locating import tidy_name
from apezoo.data.reader import split_named
from apezoo.ethogram import label_key

ENOUGH_CAMERAS = 3
_CARD_FOLDER = re.compile(r"dcim|\d{3}[a-z_][a-z0-9_]{4}|\.\.|")


def camera_of(video: str) -> str:
    """A video's folder, without those that a camera makes on its card; "." for the top."""
    folders = video.split("/")[:-1]
    while folders and _CARD_FOLDER.fullmatch(label_key(folders[-1])):
        folders.pop()
    return "/".join(folders) or "."


def camera_folders(annotations: Annotations) -> dict[str, str]:
    """Video -> camera; empty where folders are classes, or all videos share one."""
    labels: dict[str, set[str]] = defaultdict(set)
    for item in annotations.items:
        labels[item.video].update(item.behaviours)
    classes = {label_key(name) for names in labels.values() for name in names}
    ethogram = annotations.ethogram

    def telling(folder: str) -> bool:
        key = label_key(folder)
        is_class = key in classes or (ethogram is not None and ethogram.find(folder))
        return not (is_class or split_named(folder) or _CARD_FOLDER.fullmatch(key))

    parents = _parents(annotations)
    kept = {parent: list(filter(telling, parent.split("/"))) for parent in set(parents.values())}
    best: dict[str, str] = {}
    # The shallowest level that divides the videos keeps a camera's visits together.
    for depth in range(1, max(map(len, kept.values()), default=0) + 1):
        cameras = {name: "/".join(kept[parent][:depth]) or "." for name, parent in parents.items()}
        count = len(set(cameras.values()))
        if count > max(len(set(best.values())), 1) and not _are_classes(cameras, labels):
            best = cameras
            if count >= ENOUGH_CAMERAS:
                break
    return best


def _parents(annotations: Annotations) -> dict[str, str]:
    """Each video's folder, below the one that they all share."""
    videos = annotations.videos.values()
    # Where a file was found says more than a bare name, or a path from another computer.
    found = all(video.path for video in videos)
    folders = {
        video.name: tidy_name(str(video.path) if found else video.name).split("/")[:-1]
        for video in videos
    }
    levels = [len(set(level)) for level in zip(*folders.values(), strict=False)]
    shared = next((depth for depth, count in enumerate(levels) if count > 1), len(levels))
    return {name: "/".join(parts[shared:]) for name, parts in folders.items()}


def _are_classes(cameras: dict[str, str], labels: dict[str, set[str]]) -> bool:
    """Whether each folder holds one behaviour and each behaviour has one folder."""
    pairs = {(cameras[video], name) for video, names in labels.items() for name in names}
    return len(pairs) == len({camera for camera, _ in pairs}) == len({name for _, name in pairs})
