"""Which windows make up each sample, and each animal in it."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from apezoo.samples.labelled_windows import Footage, is_whole


class Layout(NamedTuple):
    """Whole numbers for each window, [W]."""

    video: np.ndarray
    item: np.ndarray
    sample: np.ndarray
    """A clip labelled whole is one sample; otherwise each moment of a labelled item is."""
    animal: np.ndarray
    """An item has several where the detector found them."""

    @classmethod
    def of(cls, footages: Sequence[Footage]) -> "Layout":
        rows = [
            (n, item, None if is_whole(item) else (w.start_s, w.end_s), w.track)
            for n, footage in enumerate(footages)
            for w, item in zip(footage.windows, footage.items, strict=True)
        ]
        return cls(
            np.array([video for video, *_ in rows], int),
            _numbered(row[:2] for row in rows),
            _numbered(row[:3] for row in rows),
            _numbered((*row[:2], row[3]) for row in rows),
        )

    def only(self, rows: np.ndarray) -> "Layout":
        return Layout(*(column[rows] for column in self))

    @property
    def firsts(self) -> np.ndarray:
        """Each sample's first window."""
        return np.unique(self.sample, return_index=True)[1]

    @property
    def sightings(self) -> np.ndarray:
        """A key for each animal of each sample, which rises with the sample."""
        return self.sample * (self.animal.max() + 1) + self.animal

    def pooled(self, scores: np.ndarray) -> np.ndarray:
        """For each sample: each animal's mean over its windows, then the highest of its animals."""
        owners = self.sample[np.unique(self.sightings, return_index=True)[1]]
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        return np.maximum.reduceat(means(scores, self.sightings), starts)


def means(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The mean of the rows that have each key, in the keys' order."""
    _, place, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return csr_array((1 / counts[place], (place, np.arange(len(keys))))) @ values


def _numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)
