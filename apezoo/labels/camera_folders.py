"""Telling from the videos' folders which camera each came from."""

from collections import defaultdict
from collections.abc import Callable

from apezoo.ethogram import label_key
from apezoo.labels.annotations import Annotations
from apezoo.labels.reader import split_named
from apezoo.video.cameras import camera_of
from apezoo.video.path_matching import tidy_name

ENOUGH_CAMERAS = 3
TOP = "(top folder)"


def camera_folders(
    annotations: Annotations, rule: Callable[[str], str] = camera_of
) -> dict[str, str]:
    """Video -> camera; empty where folders are classes, or all videos share one.

    `rule` gives the folders of a video's path that name its camera.
    """
    labels: dict[str, set[str]] = defaultdict(set)
    for item in annotations.items:
        labels[item.video].update(item.behaviours)
    classes = {label_key(name) for names in labels.values() for name in names}
    ethogram = annotations.ethogram

    def telling(folder: str) -> bool:
        is_class = label_key(folder) in classes or (ethogram is not None and ethogram.find(folder))
        return not (is_class or split_named(folder) or not folder)

    parents = _parents(annotations, rule)
    kept = {parent: list(filter(telling, parent.split("/"))) for parent in set(parents.values())}
    best: dict[str, str] = {}
    # The shallowest level that divides the videos keeps a site's cameras together.
    for depth in range(1, max(map(len, kept.values()), default=0) + 1):
        cameras = {name: "/".join(kept[parent][:depth]) or TOP for name, parent in parents.items()}
        count = len(set(cameras.values()))
        if count > max(len(set(best.values())), 1) and not _are_classes(cameras, labels):
            best = cameras
            if count >= ENOUGH_CAMERAS:
                break
    return best


def _parents(annotations: Annotations, rule: Callable[[str], str]) -> dict[str, str]:
    """Each video's folder, below the one that they all share."""
    videos = annotations.videos.values()
    # Where a file was found says more than a bare name, or a path from another computer.
    found = all(video.path for video in videos)
    folders = {
        video.name: rule(tidy_name(str(video.path) if found else video.name)).split("/")
        for video in videos
    }
    levels = [len(set(level)) for level in zip(*folders.values(), strict=False)]
    shared = next((depth for depth, count in enumerate(levels) if count > 1), len(levels))
    return {name: "/".join(parts[shared:]) for name, parts in folders.items()}


def _are_classes(cameras: dict[str, str], labels: dict[str, set[str]]) -> bool:
    """Whether each folder holds one behaviour and each behaviour has one folder."""
    pairs = {(cameras[video], name) for video, names in labels.items() for name in names}
    return len(pairs) == len({camera for camera, _ in pairs}) == len({name for _, name in pairs})
