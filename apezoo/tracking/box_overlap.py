"""How far boxes overlap."""

import numpy as np

NESTED_SHARE = 0.6


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union of boxes [..., 4], which broadcast."""
    shared = _shared(first, second)
    return shared / np.maximum(_area(first) + _area(second) - shared, 1e-9)


def is_nested(box: np.ndarray, others: np.ndarray) -> bool:
    """Whether it lies mostly inside one of the others, or one of them mostly inside it."""
    smaller = np.minimum(_area(box), _area(others))
    return bool((_shared(box, others) > NESTED_SHARE * smaller).any())


def _area(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2:] - boxes[..., :2]).prod(-1)


def _shared(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    low = np.maximum(first[..., :2], second[..., :2])
    return (np.minimum(first[..., 2:], second[..., 2:]) - low).clip(0).prod(-1)
