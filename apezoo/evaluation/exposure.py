"""Whether evaluated footage, or its cameras, were seen in training.

A model keeps content hashes of its training videos and no camera names, since cameras are often
named after coordinates. So a camera counts as seen when the data lists a training video under it.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from apezoo.labels.annotations import Annotations
from apezoo.samples.labelled_windows import Footage
from apezoo.storage import fingerprint

HASH_LENGTH = 16


def video_hashes(footages: Iterable[Footage]) -> list[str]:
    return sorted({footage.content[:HASH_LENGTH] for footage in footages})


def exposure(
    annotations: Annotations, scored: Sequence[Footage], trained_on: Collection[str]
) -> dict[str, Any]:
    known = set(trained_on)
    seen_videos = [
        video
        for video in annotations.videos.values()
        if known and video.path and fingerprint(video.path)[:HASH_LENGTH] in known
    ]
    seen_names = {video.name for video in seen_videos}
    groups = {footage.video.group for footage in scored}
    repeated = sum(footage.video.name in seen_names for footage in scored)
    seen = len((groups - {None}) & {video.group for video in seen_videos})
    if not known:
        summary = "The model was trained on no labelled footage, so every camera is new to it."
    elif repeated:
        summary = f"{repeated} of these {len(scored)} videos were trained on; scores are inflated."
    elif None in groups:
        summary = (
            "The data names no cameras, so these may have been seen in training; a `group` column "
            "would tell."
        )
    elif not seen_videos:
        summary = (
            "None of the model's training videos is in this data; whether its cameras were the "
            "same cannot be told."
        )
    elif len(groups) == 1:
        summary = f"This camera (group) was {'' if seen else 'not '}seen in training."
    elif seen:
        summary = f"{seen} of these {len(groups)} cameras (groups) were seen in training."
    else:
        summary = f"None of these {len(groups)} cameras (groups) was seen in training."
    told = not known or (None not in groups and bool(seen_videos))
    return {
        "groups": len(groups - {None}),
        "seen_in_training": seen if told else None,
        "videos_trained_on": repeated,
        "summary": summary,
    }
