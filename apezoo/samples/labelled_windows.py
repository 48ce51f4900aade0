"""Labelled items turned into windows, video by video."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from apezoo.config.sampling import Sampling
from apezoo.console import progress
from apezoo.errors import DataError, VideoError
from apezoo.labels.annotations import Annotations, Item, Split, Video
from apezoo.samples import array_cache
from apezoo.storage import digest, fingerprint
from apezoo.video.box_fit import tracks_within
from apezoo.video.crop_plan import CropPlan
from apezoo.video.decoding import VideoInfo, probe
from apezoo.video.motion_crops import cropped_to, focus_on_motion
from apezoo.video.windows import Window, cut_windows, seconds_of

# BORIS and spreadsheets round times, so an event may fall just past the last frame.
END_TOLERANCE_S = 1.0


@dataclass(eq=False)
class Footage:
    """One video's labelled windows."""

    video: Video
    info: VideoInfo
    windows: list[Window]
    items: list[Item]
    """The item that each window shows."""
    rate: float | None

    @cached_property
    def content(self) -> str:
        return fingerprint(self.info.path)

    @cached_property
    def key(self) -> str:
        """What decides the pixels that are cut from it."""
        return digest(self.content, self.plan.rate, self.plan.rows.tolist())

    def labelled_key(self) -> str:
        """Differs when the video, a window or a label does."""
        places = [(window.frames.tolist(), window.crops.tolist()) for window in self.windows]
        return digest(self.content, places, [item.behaviours for item in self.items])

    @cached_property
    def plan(self) -> CropPlan:
        return CropPlan(self.info, self.windows, self.rate)


def is_whole(item: Item) -> bool:
    return item.seconds is None and item.frames is None


def on_animals(footages: Iterable[Footage]) -> bool:
    """Whether most labels of a behaviour are shown on an animal's box, given or found."""
    shown = [(i, w.track) for f in footages for i, w in zip(f.items, f.windows, strict=True)]
    acts = [(item, track) for item, track in shown if item.behaviours] or shown
    boxed = {item for item, track in acts if track is not None}
    return 2 * len(boxed) > len({item for item, _ in acts})


def probe_videos(annotations: Annotations, splits: Sequence[Split]) -> dict[str, VideoInfo]:
    labelled = {item.video for item in annotations.items}
    videos = [v for v in annotations.videos.values() if v.split in splits and v.name in labelled]

    def open_one(video: Video) -> VideoInfo:
        assert video.path is not None
        try:
            return probe(video.path)
        except VideoError as error:
            raise VideoError(f"In the labelled video {video.name}: {error}") from None

    with ThreadPoolExecutor(4) as pool:
        infos = progress(pool.map(open_one, videos), "Opening videos", total=len(videos))
        return {video.name: info for info, video in zip(infos, videos, strict=True)}


def usual_rate(infos: Iterable[VideoInfo]) -> float:
    return statistics.median_low(info.frame_rate for info in infos)


def plan_split(
    annotations: Annotations, infos: Mapping[str, VideoInfo], sampling: Sampling, split: Split
) -> list[Footage]:
    """In order of name, so that the order of rows in a labels file changes nothing."""
    by_video = defaultdict(list)
    for item in annotations.of_split(split):
        by_video[item.video].append(item)
    hop = sampling.train_hop if split == "train" else None
    planned = (
        plan_video(annotations.videos[name], infos[name], by_video[name], sampling, hop)
        for name in sorted(by_video)
    )
    return [footage for footage in planned if footage.windows]


def plan_video(
    video: Video, info: VideoInfo, items: Iterable[Item], sampling: Sampling, hop: int | None
) -> Footage:
    tracks_within(info, list(video.tracks.values()))
    footage = Footage(video, info, [], [], sampling.frame_rate)
    for item in sorted(items, key=lambda i: (i.track or "", i.frames or i.seconds or ())):
        seconds = _stretch(item, info)
        track = video.tracks[item.track] if item.track is not None else None
        steps = round((seconds[1] - seconds[0]) * (sampling.frame_rate or info.frame_rate))
        if track is None or max(steps, 1) >= sampling.min_run:
            windows = cut_windows(
                info, sampling, seconds, track, hop=hop, most=sampling.max_windows
            )
            footage.windows += windows
            footage.items += [item] * len(windows)
    return footage


def apply_focus(footages: Sequence[Footage], sampling: Sampling) -> None:
    """Crop unboxed windows to what moves in them, where the recipe asks for that."""
    if sampling.focus != "motion":
        return
    for footage in progress(footages, "Finding motion"):
        unboxed = [n for n, window in enumerate(footage.windows) if window.track is None]
        if not unboxed:
            continue
        windows = [footage.windows[n] for n in unboxed]
        frames = np.array([window.frames for window in windows]).tolist()
        settings = sampling.frame_rate, sampling.context, sampling.square
        path = array_cache.entry("focus", footage.content, frames, settings)
        if not array_cache.is_filled(path):
            crops = focus_on_motion(footage.info, windows, sampling)
            array_cache.write({"crops": path}, len(crops), [{"crops": crops}])
        for n, window in zip(unboxed, cropped_to(windows, np.load(path)), strict=True):
            footage.windows[n] = window


def _stretch(item: Item, info: VideoInfo) -> tuple[float, float]:
    first, last = item.frames or (0, 0)
    start, end = item.seconds or (first / info.frame_rate, info.duration)
    if start > info.duration + END_TOLERANCE_S and (item.seconds or first >= info.frames):
        raise DataError(
            f"A label in {item.video} starts at {start:.1f} s, but the video ends at "
            f"{info.duration:.1f} s; run `apezoo check` and mend the label or the video."
        )
    if item.frames is not None:
        return seconds_of(info, min(first, info.frames - 1), min(last, info.frames - 1))
    return min(max(start, 0), info.duration), min(max(end, 0), info.duration)
