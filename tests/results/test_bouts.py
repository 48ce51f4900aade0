from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from apezoo.results.bouts import SWITCH_COST, best_paths, find_bouts


@given(arrays(float, st.tuples(st.integers(1, 5), st.just(3)), elements=st.floats(0, 0.5)))
def test_the_path_is_the_best_of_all(gains):
    def worth(path):
        return gains[range(len(path)), path].sum() - SWITCH_COST * np.count_nonzero(np.diff(path))

    best = max(map(worth, product(range(3), repeat=len(gains))))
    assert worth(best_paths(gains[:, None])[:, 0]) == pytest.approx(best)


def test_a_flicker_is_smoothed_away_and_overlaps_count_once():
    first = np.array([0.9, 0.9, 0.45, 0.9, 0.1, 0.1])
    seconds = np.arange(6)[:, None] / 2 + [0, 1]
    bouts = find_bouts(np.zeros(6, int), seconds, np.stack([first, 1 - first], 1), None)
    assert bouts.classes.tolist() == [0, 1]
    assert bouts.seconds.tolist() == [[0, 2.25], [2.25, 3.5]]


def test_bouts_stop_at_gaps_and_may_overlap_when_multi_label():
    seconds = np.array([[0, 1], [1, 2], [5, 6], [6, 7.0]])
    scores = np.array([[0.9, 0.1], [0.9, 0.9], [0.9, 0.1], [0.9, 0.1]])
    bouts = find_bouts(np.array([0, 0, 0, 1]), seconds, scores, [0.5, 0.5])
    rows = np.column_stack([bouts.tracks, bouts.seconds, bouts.classes]).tolist()
    assert rows == [[0, 0, 2, 0], [0, 1, 2, 1], [0, 5, 6, 0], [1, 6, 7, 0]]
