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
from apezoo.ethogram import NONE_OF_THESE
from apezoo.labels.annotations import Annotations, Item, Split, Video
from apezoo.labels.video_ends import is_on_screen, past_the_end
from apezoo.samples import array_cache
from apezoo.storage import digest, fingerprint
from apezoo.video.box_fit import tracks_within
from apezoo.video.crop_plan import CropPlan
from apezoo.video.decoding import VideoInfo, probe
from apezoo.video.motion_crops import cropped_to, focus_on_motion
from apezoo.video.tracks import Track, longest_gap
from apezoo.video.windows import Window, cut_windows, following, seconds_of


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


def is_act(item: Item) -> bool:
    """Whether it says that some animal does something."""
    return bool({*item.behaviours} - {NONE_OF_THESE})


def on_animals(footages: Iterable[Footage]) -> bool:
    """Whether most labels of a behaviour are shown on an animal's box, given or found."""
    shown = [(i, w.track) for f in footages for i, w in zip(f.items, f.windows, strict=True)]
    acts = [(item, track) for item, track in shown if is_act(item)] or shown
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
    hop = hop_of(sampling, split)
    planned = (
        plan_video(annotations.videos[name], infos[name], by_video[name], sampling, hop)
        for name in sorted(by_video)
    )
    return [footage for footage in planned if footage.windows]


def hop_of(sampling: Sampling, split: Split | None) -> int | None:
    return sampling.train_hop if split == "train" else None


def plan_video(
    video: Video,
    info: VideoInfo,
    items: Iterable[Item],
    sampling: Sampling,
    hop: int | None,
    found: Sequence[Track] = (),
) -> Footage:
    """An item with no box is shown on each of the `found` animals in view, if any is."""
    items = list(items)
    for problem in past_the_end(items, info):
        if problem.fatal:
            raise DataError(problem.message)
    found = [track.filled(longest_gap(info.frame_rate)) for track in found]
    tracks_within(info, list(video.tracks.values()))
    footage = Footage(video, info, [], [], sampling.frame_rate)
    for item in sorted(items, key=lambda i: (i.track or "", i.frames or i.seconds or ())):
        if not is_on_screen(item, info):
            continue
        seconds, cover = _stretch(item, info), sampling.cover and is_whole(item)
        track = video.tracks[item.track] if item.track is not None else None
        steps = round((seconds[1] - seconds[0]) * (sampling.frame_rate or info.frame_rate))
        if track is None or max(steps, 1) >= sampling.min_run:
            windows = []
            if found and track is None:
                moments = cut_windows(info, sampling, seconds, hop=hop, cover=cover)
                windows = _on_each_animal(moments, found, info, sampling, is_whole(item))
            windows = windows or cut_windows(
                info, sampling, seconds, track, hop=hop, most=sampling.max_windows, cover=cover
            )
            footage.windows += windows
            footage.items += [item] * len(windows)
    return footage


def _on_each_animal(
    moments: list[Window], tracks: Sequence[Track], info: VideoInfo, sampling: Sampling, whole: bool
) -> list[Window]:
    """A whole clip is thinned animal by animal, so that one which passes quickly is kept."""
    seen = [[n for n, w in enumerate(moments) if in_view(track, w)] for track in tracks]
    if whole:
        seen = [evenly(numbers, sampling.max_windows) for numbers in seen]
    else:
        kept = set(evenly(sorted({n for numbers in seen for n in numbers}), sampling.max_windows))
        seen = [[n for n in numbers if n in kept] for numbers in seen]
    pairs = sorted((n, place) for place, numbers in enumerate(seen) for n in numbers)
    return [following(moments[n], tracks[place], info, sampling) for n, place in pairs]


def in_view(track: Track, window: Window) -> bool:
    """For half of the window or more. `track` has a box on every frame that it is seen in."""
    if window.frames[-1] < track.frames[0] or track.frames[-1] < window.frames[0]:
        return False
    return bool(np.isin(window.frames, track.frames).mean() >= 0.5)


def evenly(numbers: list[int], most: int | None) -> list[int]:
    if not most or len(numbers) <= most:
        return numbers
    return [numbers[int((n + 0.5) * len(numbers) / most)] for n in range(most)]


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
    start, end = item.seconds or (0, info.duration)
    if item.frames is not None:
        return seconds_of(info, min(first, info.frames - 1), min(last, info.frames - 1))
    return min(max(start, 0), info.duration), min(max(end, 0), info.duration)
