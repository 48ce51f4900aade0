"""Per-class scores as functions of how often each video, or each camera, counts.

Each takes weights [V, R] and gives [C, R], with NaN for a class that has no samples. A column of
ones gives the plain score, and any other gives a resample.
"""

import numpy as np
from scipy.sparse import csr_array

from apezoo.evaluation.intervals import Statistic


def ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(top.shape, otherwise, float), where=bottom > 0)


def tally(flags: np.ndarray, video: np.ndarray) -> csr_array:
    """How many of each video's samples are flagged in each column of [N, C], as [C, V]."""
    sample, column = np.nonzero(flags)
    shape = (flags.shape[1], video.max() + 1)
    return csr_array((np.ones(len(sample)), (column, video[sample])), shape=shape)


def recall(truth: np.ndarray, said: np.ndarray, video: np.ndarray) -> Statistic:
    found, present = tally(truth & said, video), tally(truth, video)
    return lambda weights: ratio(found @ weights, present @ weights)


def f1(truth: np.ndarray, said: np.ndarray, video: np.ndarray) -> Statistic:
    found, present, claimed = (tally(flags, video) for flags in (truth & said, truth, said))

    def statistic(weights: np.ndarray) -> np.ndarray:
        positives = present @ weights
        return ratio(2 * (found @ weights), (positives + claimed @ weights) * (positives > 0))

    return statistic


def average_precision(truth: np.ndarray, scores: np.ndarray, video: np.ndarray) -> Statistic:
    curves = [_steps(*column, video) for column in zip(truth.T, scores.T, strict=True)]

    def area(found: np.ndarray, claimed: np.ndarray) -> np.ndarray:
        precision = ratio(found.cumsum(0), claimed.cumsum(0), 0)
        return ratio((found * precision).sum(0), found.sum(0))

    return lambda weights: np.stack([area(a @ weights, b @ weights) for a, b in curves])


def _steps(truth: np.ndarray, scores: np.ndarray, video: np.ndarray) -> tuple[csr_array, csr_array]:
    """The positives, and all the samples, that each step down the ranking adds, [steps, V]."""
    # Recall moves only at a positive's score, so no other threshold matters.
    levels = np.unique(-scores[truth])
    step = np.searchsorted(levels, -scores)

    def count(chosen: np.ndarray) -> csr_array:
        cells = (step[chosen], video[chosen])
        return csr_array((np.ones(chosen.sum()), cells), shape=(len(levels), video.max() + 1))

    return count(truth), count(step < len(levels))
