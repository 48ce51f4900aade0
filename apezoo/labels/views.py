"""Which videos show one camera's view, and which are the same footage, by their pictures."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from apezoo.console import progress
from apezoo.errors import VideoError
from apezoo.labels.annotations import Video
from apezoo.video.glimpses import Glimpse, detail, glimpse, likeness, shows_a_place

# Pictures of different places stay under 0.3; one place with an animal in it is near 0.8.
SAME_VIEW = 0.4
# Each picture is compared closely with only this many, the likeliest by a coarse summary.
CANDIDATES = 6
COARSE = 2
# Footage is the same if what changes in it correlates this well, and its colours are this close.
SAME_CHANGE = 0.98
SAME_COLOURS = 3.0
# Grey levels. Clips with less change than this cannot be told from others of their camera.
LEAST_CHANGE = 0.5
BLOCK = 256


def glimpses_of(videos: Sequence[Video]) -> dict[str, Glimpse]:
    """By name, without the videos that cannot be read, which are reported elsewhere."""

    def look(video: Video) -> Glimpse | None:
        try:
            return glimpse(video.path) if video.path else None
        except (VideoError, OSError):
            return None

    pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
    try:
        taken = progress(pool.map(look, videos), "Comparing views", total=len(videos), unit="video")
        return {video.name: each for each, video in zip(taken, videos, strict=True) if each}
    finally:
        pool.shutdown(cancel_futures=True)


def same_view(glimpses: Mapping[str, Glimpse]) -> list[list[str]]:
    """The videos of each view. One whose picture shows no place, such as a blank, is in none."""
    views = [[name] for name, each in glimpses.items() if shows_a_place(detail(each.scene))]
    # The nearest pictures may all be of one afternoon, so what they form is compared in turn.
    while len(views) > 1:
        pictures = [_mean_scene(glimpses, names) for names in views]
        coarse = [detail(each, COARSE)[:: 2 * COARSE, :: 2 * COARSE].copy() for each in pictures]
        joined = DisjointSet(range(len(views)))
        for a, b, _ in _nearest(coarse):
            if not joined.connected(a, b) and (
                likeness(detail(pictures[a]), detail(pictures[b])) >= SAME_VIEW
            ):
                joined.merge(a, b)
        if joined.n_subsets == len(views):
            break
        views = [sorted(name for n in subset for name in views[n]) for subset in joined.subsets()]
    return views


def _mean_scene(glimpses: Mapping[str, Glimpse], names: Sequence[str]) -> np.ndarray:
    if len(names) == 1:
        return glimpses[names[0]].scene
    return sum(glimpses[name].scene.astype(np.float32) for name in names) / len(names)  # type: ignore[return-value]


def same_footage(glimpses: Mapping[str, Glimpse]) -> list[list[str]]:
    """Pairs of videos that show the same events, whatever their size, format or quality."""
    changes = {name: _change(each.moments) for name, each in glimpses.items()}
    names = [name for name, change in changes.items() if change.std() >= LEAST_CHANGE]
    return [
        [names[a], names[b]]
        for a, b, correlation in _nearest([changes[name] for name in names])
        if correlation >= SAME_CHANGE
        and cv2.absdiff(glimpses[names[a]].moments, glimpses[names[b]].moments).mean()
        <= SAME_COLOURS
    ]


def _change(moments: np.ndarray) -> np.ndarray:
    greys = moments.mean(-1, dtype=np.float32)
    return np.diff([cv2.pyrDown(grey) for grey in greys], axis=0)


def _nearest(summaries: Sequence[np.ndarray]) -> Iterator[tuple[int, int, float]]:
    """Each one's most alike others, with their cosines. Memory holds a block of rows at a time."""
    if (count := min(CANDIDATES, len(summaries) - 1)) < 1:
        return
    vectors = np.reshape(summaries, (len(summaries), -1))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    for start in range(0, len(vectors), BLOCK):
        cosines = vectors[start : start + BLOCK] @ vectors.T
        np.fill_diagonal(cosines[:, start:], -2)
        for row, others in enumerate(np.argpartition(cosines, -count)[:, -count:].tolist()):
            yield from ((start + row, other, float(cosines[row, other])) for other in others)
