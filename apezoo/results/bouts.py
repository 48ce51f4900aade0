"""Smoothing scored windows into bouts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

# A change of behaviour must gain this much, in seconds times score.
SWITCH_COST = 0.15
TOUCHING_S = 1e-3


class Bouts(NamedTuple):
    tracks: np.ndarray
    """Places in the video's tracks; -1 for the whole frame."""
    seconds: np.ndarray
    """Start and end, [bouts, 2]."""
    classes: np.ndarray
    scores: np.ndarray
    """The class's mean score over the bout."""


def own_seconds(tracks: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Each window's part of its track's time, [windows, 2]: an overlap is cut in the middle."""
    own = seconds.astype(float)
    touching = (tracks[1:] == tracks[:-1]) & (own[1:, 0] <= own[:-1, 1] + TOUCHING_S)
    middles = (own[1:, 0] + own[:-1, 1])[touching] / 2
    own[1:, 0][touching] = own[:-1, 1][touching] = middles
    return own


def find_bouts(
    tracks: np.ndarray,
    seconds: np.ndarray,
    scores: np.ndarray,
    cutoffs: Sequence[float] | None,
    unsure: np.ndarray | None = None,
) -> Bouts:
    """From windows in order of track and time. With `cutoffs`, classes are on or off apart."""
    own = own_seconds(tracks, seconds)
    if unsure is not None:
        tracks, own, scores = tracks[~unsure], own[~unsure], scores[~unsure]
    lengths = own[:, 1] - own[:, 0]
    breaks = np.flatnonzero((tracks[1:] != tracks[:-1]) | (own[1:, 0] != own[:-1, 1])) + 1
    found = []
    for unbroken in np.split(np.arange(len(tracks)), breaks) if len(tracks) else ():
        for places, label in _runs(scores[unbroken], lengths[unbroken], cutoffs):
            run = unbroken[places]
            score = np.average(scores[run, label], weights=lengths[run] + 1e-12)
            found.append((tracks[run[0]], own[run[0], 0], own[run[-1], 1], label, score))
    rows = np.array(sorted(found), float).reshape(-1, 5)
    return Bouts(rows[:, 0].astype(np.int32), rows[:, 1:3], rows[:, 3].astype(np.int32), rows[:, 4])


def _runs(
    scores: np.ndarray, lengths: np.ndarray, cutoffs: Sequence[float] | None
) -> Iterator[tuple[np.ndarray, int]]:
    if cutoffs is None:
        gains = scores[:, None]
    else:
        # Scaled so that a certain answer gains as much either way, wherever the cutoff lies.
        limits = np.clip(cutoffs, 1e-6, 1 - 1e-6)
        margins = (scores - limits) / np.where(scores < limits, limits, 1 - limits)
        gains = np.stack([np.zeros_like(margins), margins + 1e-9], axis=-1)
    for chain, states in enumerate(best_paths(gains * lengths[:, None, None]).T):
        for run in np.split(np.arange(len(states)), np.flatnonzero(np.diff(states)) + 1):
            if cutoffs is None:
                yield run, int(states[run[0]])
            elif states[run[0]]:
                yield run, chain


def best_paths(gains: np.ndarray) -> np.ndarray:
    """Viterbi: from gains [steps, chains, states], each chain's states, [steps, chains]."""
    totals = gains.astype(float)
    for step in range(1, len(totals)):
        before = totals[step - 1]
        totals[step] += np.maximum(before, before.max(1, keepdims=True) - SWITCH_COST)
    paths, switched = totals.argmax(2), totals.max(2) - SWITCH_COST
    chains = np.arange(totals.shape[1])
    for step in range(len(totals) - 2, -1, -1):
        stays = totals[step, chains, paths[step + 1]] >= switched[step]
        paths[step, stays] = paths[step + 1, stays]
    return paths
