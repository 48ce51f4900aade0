"""Scenes: the videos that a camera's name, its view or a copy ties together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from scipy.cluster.hierarchy import DisjointSet

from apezoo.labels.annotations import Annotations, Video
from apezoo.labels.camera_folders import camera_folders
from apezoo.labels.copies import copies
from apezoo.labels.views import glimpses_of, same_footage, same_view
from apezoo.storage import digest

# A second view is a place of its own if it has this share of the commonest one's videos.
RIVAL_SHARE = 1 / 3

Unit = list[Video]
"""Videos that stay together."""
Ties = Sequence[Sequence[str]]
"""Sets of videos, by name."""


@dataclass(frozen=True)
class Survey:
    """What ties videos together, beside the groups that the labels name."""

    folders: Mapping[str, str]
    """Each video's camera, as its folders tell."""
    copies: Ties
    views: Ties = field(default_factory=list)


def survey(annotations: Annotations) -> Survey:
    videos = [annotations.videos[name] for name in sorted(annotations.videos)]
    glimpses = glimpses_of(videos)
    same = units(videos, copies(videos), same_footage(glimpses))
    return Survey(
        camera_folders(annotations),
        sorted(sorted(video.name for video in unit) for unit in same if len(unit) > 1),
        same_view(glimpses),
    )


def sharing(keys: Mapping[str, str | None]) -> dict[str, list[str]]:
    """The videos that have each key."""
    members = defaultdict(list)
    for name, key in keys.items():
        if key:
            members[key].append(name)
    return members


def units(videos: Iterable[Video], *ties: Iterable[Sequence[str]]) -> list[Unit]:
    """Videos joined by any of the ties, in an order that looks random but is fixed."""
    named = {video.name: video for video in videos}
    joined = DisjointSet(named)
    for tied in (names for each in ties for names in each):
        present = [name for name in tied if name in named]
        for name in present[1:]:
            joined.merge(present[0], name)
    ordered = sorted(map(sorted, joined.subsets()), key=lambda names: digest(names[0]))
    return [[named[name] for name in names] for names in ordered]


def cameras_of(videos: Sequence[Video], found: Survey) -> tuple[dict[str, str | None], str]:
    """Each video's camera by name, and what told it: "group", "camera folder" or nothing."""
    if any(video.group for video in videos):
        return {video.name: video.group for video in videos}, "group"
    folders = {video.name: found.folders.get(video.name) for video in videos}
    return (folders, "camera folder") if len(set(folders.values())) > 1 else ({}, "")


def are_several(views: Ties, videos: Sequence[Video]) -> bool:
    """Whether these videos show several places, and not one with strays that an animal hid."""
    names = {video.name for video in videos}
    sizes = sorted(len(names.intersection(view)) for view in views)
    return len(sizes) > 1 and sizes[-2] >= max(sizes[-1] * RIVAL_SHARE, 1)


def mark_scenes(annotations: Annotations, found: Survey) -> None:
    """Set every video's view and scene."""
    videos = list(annotations.videos.values())
    for names in found.views:
        for name in names:
            annotations.videos[name].view = names[0]
    cameras, _ = cameras_of(videos, found)
    scenes = units(videos, sharing(cameras).values(), found.views, found.copies)
    if len(scenes) == 1 < len(sharing(cameras)) and are_several(found.views, videos):
        # The names cut across the views, as visits or observers do, so they are no cameras.
        cameras, scenes = {}, units(videos, found.views, found.copies)
    for scene in scenes:
        name = min(filter(None, (cameras.get(v.name) for v in scene)), default=scene[0].name)
        for video in scene:
            video.scene = name
