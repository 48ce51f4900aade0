"""Whether evaluated footage, or its cameras, were seen in training.

A model keeps content hashes of its training videos, and neither their pictures nor their cameras'
names, which are often coordinates. So cameras are compared where the data holds those videos too.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from apezoo.labels.annotations import Annotations, Video
from apezoo.samples.labelled_windows import Footage
from apezoo.storage import fingerprint

HASH_LENGTH = 16
UNNAMED = (
    "The data names no cameras and the pictures show too little to tell, so the model may know "
    "these cameras; add a camera column."
)


def video_hashes(footages: Iterable[Footage]) -> list[str]:
    return sorted({footage.content[:HASH_LENGTH] for footage in footages})


def trained_videos(annotations: Annotations, trained_on: Collection[str]) -> dict[str, str]:
    """The hash of each of the data's videos that a model was trained on, by name."""
    known = set(trained_on)
    hashes = {
        video.name: fingerprint(video.path)[:HASH_LENGTH]
        for video in annotations.videos.values()
        if known and video.path
    }
    return {name: content for name, content in hashes.items() if content in known}


def cameras_to_resample(scored: Sequence[Video], trained: Iterable[Video]) -> list[str]:
    """Each video's scene; or its group, where scenes were not what was held out."""
    scenes = {video.scene for video in scored}
    held_out = len(scenes) > 1 and not scenes & {video.scene for video in trained}
    return [(video.scene if held_out else video.group) or video.name for video in scored]


def exposure(scored: Sequence[Video], trained: Sequence[Video], absent: int) -> dict[str, Any]:
    """`trained` are the model's training videos in this data, and `absent` counts its others."""
    repeated = len({video.name for video in scored} & {video.name for video in trained})
    cameras = {video.name: video.group or video.scene or video.name for video in scored}
    count = len(set(cameras.values()))
    groups = {video.group for video in trained} - {None}
    scenes = {video.scene for video in trained} - {None}
    known = [video for video in scored if video.group in groups or video.scene in scenes]
    seen: int | None = len({cameras[video.name] for video in known})
    these = "this camera" if count == 1 else f"these {count} cameras"
    if not trained and not absent:
        summary = "The model was trained on no labelled footage, so every camera is new to it."
    elif repeated:
        summary = f"{repeated} of these {len(scored)} videos were trained on; scores are inflated."
    elif seen:
        how = "" if all(video.group in groups for video in known) else ", as the pictures show"
        which = "This camera was" if count == 1 else f"{seen} of {these} were"
        summary = f"{which} seen in training{how}, so a new camera may score lower."
    elif absent:
        seen, some = None, "Some" if trained else "All"
        summary = (
            f"{some} of the model's training videos are absent from this data, so whether it has "
            f"seen {these} cannot be told."
        )
    elif all(video.view for video in scored):
        which = "This camera was not" if count == 1 else f"None of {these} was"
        summary = f"{which} seen in training, and the pictures agree."
    elif all(video.group for video in scored):
        summary = f"The labels keep {these} out of training; the pictures show too little to check."
    else:
        seen, summary = None, UNNAMED
    return {
        "groups": count,
        "seen_in_training": seen,
        "videos_trained_on": repeated,
        "summary": summary,
    }


def cross_validated(videos: Sequence[Video]) -> dict[str, Any]:
    """What `exposure` gives, where each scene was scored by a model fitted on the others."""
    count = len({video.scene for video in videos})
    seen: int | None = 0
    summary = f"Each of these {count} cameras was scored by a model fitted on the others"
    if all(video.view for video in videos):
        summary += ", and the pictures agree."
    elif all(video.group for video in videos):
        summary += ", going by the labels; the pictures show too little to check."
    else:
        seen, summary = None, UNNAMED
    return {"groups": count, "seen_in_training": seen, "videos_trained_on": 0, "summary": summary}
