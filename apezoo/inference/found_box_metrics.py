"""Scoring labelled windows on boxes that were found, where the labels came with others or none."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from apezoo.console import progress
from apezoo.evaluation.answers import sample_starts
from apezoo.evaluation.metrics import measure
from apezoo.evaluation.scored import Scored
from apezoo.inference.window_scores import Predictor
from apezoo.labels.annotations import Item
from apezoo.samples.labelled_windows import Footage
from apezoo.tracking.box_files import TrackSource
from apezoo.tracking.box_overlap import overlaps
from apezoo.video.box_fit import tracks_within
from apezoo.video.tracks import Track, longest_gap
from apezoo.video.windows import Window, following

# A track stands for a labelled animal if their boxes overlap this much, averaged over the window.
MATCH_IOU = 0.5
# With no labelled boxes, a track counts if it is in view for this share of the window.
LEAST_IN_VIEW = 0.5
# A missed sample has no answer, so scores that count wrong answers by class do not apply.
_REPORTED = ("top1", "class_average", "map", "head", "middle", "tail", "per_class")


def rescore(
    predictor: Predictor,
    footages: Sequence[Footage],
    boxes_of: Callable[[str], TrackSource | None],
    given: Scored,
    train_shares: Sequence[float],
) -> dict[str, Any]:
    """Metrics on the samples of `given`. One whose animal was not found counts as wrong."""
    parts = []
    for footage in progress(footages, "Finding boxes", unit="video"):
        boxes = boxes_of(footage.video.name)
        tracks = tracks_within(footage.info, boxes.tracks(footage.info)) if boxes else []
        parts.append(_window_scores(predictor, footage, tracks, given))
    scores, seen = (np.concatenate(column) for column in zip(*parts, strict=True))
    starts = sample_starts(footages)
    counts = np.add.reduceat(seen.astype(int), starts)[:, None]
    wrong = 0 if given.multi_label else 1 - given.targets
    means = np.where(counts > 0, np.add.reduceat(scores, starts) / np.maximum(counts, 1), wrong)
    metrics = measure(replace(given, scores=means, logit_scores=None), train_shares=train_shares)
    return {key: metrics[key] for key in _REPORTED if key in metrics} | {
        "intervals": {k: v for k, v in metrics["intervals"].items() if k in _REPORTED},
        "found": float((counts > 0).mean()),
    }


def _window_scores(
    predictor: Predictor, footage: Footage, tracks: Sequence[Track], given: Scored
) -> tuple[np.ndarray, np.ndarray]:
    """Each window's scores, and whether any track stood for it."""
    sampling = predictor.recogniser.spec.sampling
    tracks = [track.filled(longest_gap(footage.info.frame_rate)) for track in tracks]
    pairs = [
        (number, following(window, track, footage.info, sampling))
        for number, (window, item) in enumerate(zip(footage.windows, footage.items, strict=True))
        for track in _standing_for(window, item, tracks)
    ]
    owners = np.array([number for number, _ in pairs], int)
    answers = predictor.score_windows(footage.info, [window for _, window in pairs]).scores
    scores = np.zeros((len(footage.windows), len(given.labels)))
    counts = np.bincount(owners, minlength=len(scores))
    if given.multi_label:
        np.maximum.at(scores, owners, answers)
    else:
        np.add.at(scores, owners, answers / counts[owners, None])
    return scores, counts > 0


def _standing_for(window: Window, item: Item, tracks: Sequence[Track]) -> list[Track]:
    first, last = window.frames[0], window.frames[-1]
    near = [track for track in tracks if track.frames[0] <= last and first <= track.frames[-1]]
    in_view = [np.isin(window.frames, track.frames) for track in near]
    if window.track is None:
        return [t for t, seen in zip(near, in_view, strict=True) if seen.mean() >= LEAST_IN_VIEW]
    fits = [
        (_fit(track, window, item) * seen).mean() for track, seen in zip(near, in_view, strict=True)
    ]
    return [near[int(np.argmax(fits))]] if fits and max(fits) >= MATCH_IOU else []


def _fit(track: Track, window: Window, item: Item) -> np.ndarray:
    """On each of the window's frames. A box that stays put may be a whole bout's extent."""
    fit = overlaps(track.boxes_at(window.frames), window.animals)
    if item.frames is None or np.ptp(window.animals, axis=0).any():
        return fit
    boxes = track.boxes_at(np.arange(item.frames[0], item.frames[1] + 1))
    extent = np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])
    return np.maximum(fit, overlaps(extent, window.animals))
