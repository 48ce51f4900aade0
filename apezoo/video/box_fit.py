"""Telling boxes that were made for another video from a few that stray."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from apezoo.errors import DataError
from apezoo.video.decoding import VideoInfo
from apezoo.video.tracks import Track

MOST_ASTRAY = 0.5


def fitting(info: VideoInfo, frames: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Which boxes show part of the video. Boxes in shares of the frame show none."""
    low, high = np.maximum(boxes[:, :2], 0), np.minimum(boxes[:, 2:], [info.width, info.height])
    return (frames >= 0) & (frames < info.frames) & (low < high).all(1) & (boxes.max(initial=0) > 1)


def require_own(info: VideoInfo, frames: np.ndarray, boxes: np.ndarray) -> None:
    # The boxes of a file that breaks off rightly go on past its end.
    counted = (frames < info.frames).sum() if info.damage else len(frames)
    if fitting(info, frames, boxes).sum() < (1 - MOST_ASTRAY) * counted:
        raise DataError(
            f"Most boxes lie outside {info.path.name}, which has {info.frames} frames of "
            f"{info.width}x{info.height}; give the boxes that were made for this file, in pixels."
        )


def tracks_within(info: VideoInfo, tracks: Sequence[Track]) -> list[Track]:
    """Without the boxes that lie beyond the video's end or edges; refused if most do."""
    if len({track.id for track in tracks}) < len(tracks):
        raise DataError(f"Two tracks of {info.path.name} have one id; give each its own.")
    whole = []
    for track in tracks:
        frames, boxes = np.asarray(track.frames), np.asarray(track.boxes, float)
        if boxes.shape != (len(frames), 4) or (np.diff(frames, prepend=-1) <= 0).any():
            raise DataError(f"Track {track.id} needs rising frames from 0, and a box for each.")
        whole.append(replace(track, id=str(track.id), frames=frames, boxes=boxes))
    if whole:
        require_own(info, np.hstack([t.frames for t in whole]), np.vstack([t.boxes for t in whole]))
    return [
        replace(track, frames=track.frames[seen], boxes=track.boxes[seen])
        for track in whole
        if (seen := fitting(info, track.frames, track.boxes)).any()
    ]
