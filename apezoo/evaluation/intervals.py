"""95% intervals from resampling whole cameras, since clips of one camera are much alike."""

from collections.abc import Callable

import numpy as np
from scipy.stats import beta, t

TAIL = 0.025
# More cameras than this are left out several at a time.
MOST_RESAMPLES = 500
# Resamples are scored in blocks of about this many numbers, to bound memory.
BLOCK = 2_000_000

# From how much each camera counts, [G, R], to K scores of each resample, [K, R].
Statistic = Callable[[np.ndarray], np.ndarray]


def jackknife(statistic: Statistic, cameras: int, samples: int) -> np.ndarray:
    """The variance of each of K scores, from leaving out each camera in turn."""
    parts = min(cameras, MOST_RESAMPLES)
    part = np.arange(cameras)[:, None] % parts
    blocks = np.array_split(np.arange(parts), min(-(-parts * samples // BLOCK), parts))
    scores = np.concatenate([statistic((part != block).astype(float)) for block in blocks], axis=1)
    return (parts - 1) * np.ma.masked_invalid(scores).var(axis=1).filled(0)


def interval(score: float, variance: float, cameras: int, videos: int, samples: int) -> list[float]:
    """Korn and Graubard's: the exact binomial interval, on as many samples as these are worth.

    Few cameras say little about how cameras differ, which Student's t allows for.
    """
    score = min(max(score, 0), 1)
    spread = score * (1 - score)
    worth = min(spread / variance, samples) if min(variance, spread) > 1e-12 else videos
    worth *= (t.isf(TAIL, videos - 1) / t.isf(TAIL, cameras - 1)) ** 2
    right, wrong = worth * score, worth * (1 - score)
    return [
        float(beta.ppf(TAIL, right, wrong + 1)) if right else 0.0,
        float(beta.isf(TAIL, right + 1, wrong)) if wrong else 1.0,
    ]
