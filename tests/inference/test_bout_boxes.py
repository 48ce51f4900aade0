import numpy as np

from apezoo.inference.found_box_metrics import _standing_for
from apezoo.labels.annotations import Item
from apezoo.video.tracks import Track
from apezoo.video.windows import Window


def test_a_box_round_a_whole_bout_is_matched_to_the_animal_that_crossed_it():
    frames = np.arange(40)
    walker = Track("walker", frames, 2.0 * frames[:, None] * [1, 0, 1, 0] + [0, 0, 20, 20])
    sitter = Track("sitter", frames, np.tile([40.0, 0, 60, 20], (40, 1)))
    extent = np.tile([0, 0, 98, 20], (8, 1))
    window = Window(frames=frames[:8], crops=extent, animals=extent, track="1", start_s=0, end_s=1)
    item = Item("v.mp4", ("walking",), track="1", frames=(0, 39))
    assert _standing_for(window, item, [sitter, walker]) == [walker]
    assert _standing_for(window, item, [sitter]) == []
