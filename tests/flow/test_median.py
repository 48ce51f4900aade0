import numpy as np
import pytest

from apezoo.flow.median import two_medians


@pytest.mark.parametrize("size", [3, 5])
@pytest.mark.parametrize("levels", [2, 1000])
def test_the_network_finds_both_medians(size, levels):
    windows = np.random.default_rng(0).integers(levels, size=(size + 1, size, 20_000))
    found = two_medians(lambda a, b: (np.minimum(a, b), np.maximum(a, b)), list(map(list, windows)))
    expected = [np.median(rows, axis=(0, 1)) for rows in (windows[:-1], windows[1:])]
    np.testing.assert_array_equal(found, expected)
