"""What `apezoo check` finds: the checks that need every video opened, and the summary."""

import difflib
import os
import re
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from typing import Any

from apezoo.console import progress
from apezoo.errors import DataError, VideoError, some
from apezoo.ethogram import label_key
from apezoo.labels.annotations import SPLITS, Annotations, Item, Problem, Video
from apezoo.labels.splits import assign_splits
from apezoo.labels.video_ends import past_the_end
from apezoo.video.box_fit import fitting, tracks_within
from apezoo.video.decoding import VideoInfo, probe

ALIKE = 0.82


def check(annotations: Annotations) -> dict[str, Any]:
    """Split the data, open every video, and report as plain data."""
    remarks = assign_splits(annotations)
    unreadable, of_videos = _inspect_videos(annotations)
    problems = [*annotations.problems, *of_videos, *_untrained(annotations), *_alike(annotations)]
    problems.sort(key=lambda problem: not problem.fatal)
    videos = annotations.videos
    sizes = Counter(video.split for video in videos.values())
    return {
        "labels": _ordered(annotations.counts()),
        "videos": len(videos),
        "missing_videos": sorted(name for name, video in videos.items() if video.path is None),
        "unreadable_videos": unreadable,
        "multi_label": annotations.multi_label,
        "columns": annotations.columns,
        "splits": {
            split: {"videos": sizes[split], "labels": _count(annotations.of_split(split))}
            for split in SPLITS
        },
        "remarks": remarks,
        "problems": [problem.message for problem in problems],
        "fatal": [problem.message for problem in problems if problem.fatal],
    }


def _ordered(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))


def _count(items: list[Item]) -> dict[str, int]:
    return _ordered(Counter(name for item in items for name in item.behaviours))


def _inspect_videos(annotations: Annotations) -> tuple[list[str], list[Problem]]:
    items: dict[str, list[Item]] = defaultdict(list)
    for item in annotations.items:
        items[item.video].append(item)

    def inspect(video: Video) -> tuple[bool, list[Problem]]:
        assert video.path
        try:
            return True, _against_video(video, items[video.name], probe(video.path))
        except VideoError as error:
            # Cameras repeat file names, so the message needs the folder too.
            named = video.name.endswith(video.path.name)
            message = str(error).replace(video.path.name, video.name, 1) if named else str(error)
            return False, [Problem(message, fatal=True)]

    present = [video for video in annotations.videos.values() if video.path]
    pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
    try:
        found = pool.map(inspect, present)
        results = list(progress(found, "Opening videos", total=len(present), unit="video"))
    finally:
        pool.shutdown(cancel_futures=True)
    unreadable = [video.name for video, (ok, _) in zip(present, results, strict=True) if not ok]
    return unreadable, [problem for _, problems in results for problem in problems]


def _against_video(video: Video, items: list[Item], info: VideoInfo) -> list[Problem]:
    problems = []
    if info.damage:
        problems.append(Problem(f"{video.name}: {info.damage}; {info.duration:.1f} s can be read."))
    return problems + past_the_end(items, info) + _stray_boxes(video, info)


def _stray_boxes(video: Video, info: VideoInfo) -> list[Problem]:
    try:
        tracks_within(info, list(video.tracks.values()))
    except DataError as error:
        return [Problem(str(error).replace(info.path.name, video.name, 1), fatal=True)]
    if not (
        names := [n for n, t in video.tracks.items() if not fitting(info, t.frames, t.boxes).all()]
    ):
        return []
    return [Problem(f"Some boxes of track {some(names, 3)} lie outside {video.name}.")]


def _untrained(annotations: Annotations) -> list[Problem]:
    trained = _count(annotations.of_split("train"))
    if not trained or not (absent := [name for name in annotations.labels if name not in trained]):
        return []
    message = f"No training video shows {some(absent)}; add one, or leave it out with --ignore."
    return [Problem(message, fatal=True)]


def _alike(annotations: Annotations) -> list[Problem]:
    """Labels that are read as two, but may be one misspelt."""
    counts, ethogram = annotations.counts(), annotations.ethogram
    meant = set(ethogram.labels if ethogram else ())
    by_initial = defaultdict(list)
    for name in sorted(counts):
        by_initial[label_key(name)[:1]].append(name)
    return [
        Problem(
            f"'{a}' ({counts[a]}) and '{b}' ({counts[b]}) are read as two labels; "
            "if they are one, spell them alike."
        )
        for names in by_initial.values()
        for a, b in combinations(names, 2)
        if not {a, b} <= meant and _look_alike(label_key(a), label_key(b))
    ]


def _look_alike(a: str, b: str) -> bool:
    if a != b and re.sub(r"[\d+-]", "", a) == re.sub(r"[\d+-]", "", b):
        return False  # wave1 and wave2
    stems = {re.sub(r"(.)\1?(ing|ed|es|e|s)$", r"\1", word) for word in (a, b)}
    if len(stems) == 1 or sorted(a) == sorted(b):
        return True
    matcher = difflib.SequenceMatcher(None, a, b)
    return matcher.quick_ratio() >= ALIKE and matcher.ratio() >= ALIKE
