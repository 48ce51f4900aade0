"""95% intervals from resampling whole videos, since windows of one video are much alike."""

from collections.abc import Callable

import numpy as np

RESAMPLES = 1000
TAIL = 0.025
# Resamples are scored in blocks of about this many numbers, to bound memory.
BLOCK = 2_000_000

# From how often each video is drawn, [V, R], to K scores of each resample, [K, R].
Statistic = Callable[[np.ndarray], np.ndarray]


def bootstrap(statistic: Statistic, videos: int, samples: int) -> np.ndarray:
    """Percentile intervals, [K, 2]. A resample in which a score is NaN does not count for it."""
    random = np.random.default_rng(0)
    step = max(1, BLOCK // samples)
    blocks = []
    for done in range(0, RESAMPLES, step):
        width = min(step, RESAMPLES - done)
        cells = random.integers(videos, size=(width, videos)) * width + np.arange(width)[:, None]
        drawn = np.bincount(cells.ravel(), minlength=videos * width).reshape(videos, width)
        blocks.append(statistic(drawn.astype(float)))
    scores = np.concatenate(blocks, axis=1)
    defined = ~np.isnan(scores).all(axis=1)
    bounds = np.full((len(scores), 2), np.nan)
    if defined.any():
        bounds[defined] = np.nanquantile(scores[defined], [TAIL, 1 - TAIL], axis=1).T
    return bounds


def widen_unanimous(low: float, high: float, videos: int) -> list[float]:
    """Resampling cannot vary an accuracy of 0 or 1, so those get the exact binomial bound."""
    bound = TAIL ** (1 / videos)
    return [bound if low == 1 else low, 1 - bound if high == 0 else high]
