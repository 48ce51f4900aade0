import numpy as np
import pytest

from apezoo.tracking.detector import Detections
from apezoo.tracking.linking import link
from apezoo.tracking.scene_change import brightness
from apezoo.tracking.species_pooling import Evidence, Study, over_clip
from apezoo.tracking.stillness import Stillness
from apezoo.video.decoding import VideoInfo

INFO = VideoInfo("a.mp4", 320, 180, np.arange(100) / 10, np.arange(100), 10.0)
FRAMES = range(0, 100, 10)


def box(left):
    return [left, 60, left + 40, 100]


def tracks(painted, detected, confidence=0.9):
    """Each gives a frame's dark boxes."""
    views, found = {}, {}
    for frame in FRAMES:
        image = np.full((180, 320, 3), 150, np.uint8)
        for left, top, right, bottom in painted(frame):
            image[top:bottom, left:right] = 30
        views[frame], boxes = brightness(image), np.reshape(detected(frame), (-1, 4)).astype(float)
        found[frame] = Detections(boxes, np.full(len(boxes), confidence), ["bear"] * len(boxes))
    return link(INFO, found, 0.5, Stillness(views, (320, 180)))


def test_a_sitter_that_is_seen_once_is_followed_for_as_long_as_it_stays():
    [track] = tracks(lambda n: [box(100)] * (20 <= n <= 50), lambda n: [box(100)] * (n == 40))
    assert (track.stretches(10), track.lifeless) == ([(16, 55)], False)


def test_a_stump_is_lifeless_and_is_not_prolonged():
    [track] = tracks(lambda n: [box(100)], lambda n: [box(100)] * (n == 40))
    assert (track.stretches(10), track.lifeless) == ([(36, 45)], True)
    assert tracks(lambda n: [box(100)], lambda n: [box(100)], confidence=0.6) == []


def test_a_walkers_track_does_not_stay_on_the_stump_that_hid_it():
    def walker(frame):
        return [box(20 + 2 * frame)] * (frame < 60)

    walking, stump = tracks(lambda n: [box(150), *walker(n)], lambda n: walker(n) or [box(150)])
    assert walking.boxes[:, 0].max() == 120
    assert (walking.lifeless, stump.lifeless) == (False, True)


@pytest.mark.parametrize(
    ("chance", "lifeless", "kept"), [(0.3, False, True), (0.7, True, False), (0.99, True, True)]
)
def test_company_helps_only_what_stirs(chance, lifeless, kept):
    own = Evidence({"ape": chance, "nothing": 1 - chance}, lifeless=lifeless)
    assert over_clip([own, Evidence({"ape": 1.0})], Study({"ape"}, {}))[0].study == kept
