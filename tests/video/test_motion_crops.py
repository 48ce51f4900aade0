"""Finding the animal with no detector, through the camera's own shake and flicker."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apezoo.config.sampling import Sampling
from apezoo.video.camera_drift import camera_drift
from apezoo.video.decoding import probe
from apezoo.video.motion_crops import focus_on_motion
from apezoo.video.windows import cut_windows
from support.shaky import SIDE, SIZE, filmed, shifted, texture
from support.tiny import write_video

SAMPLING = Sampling(frames=8, focus="motion")
shifts = st.floats(0.5, 3) | st.floats(-3, -0.5)


def crops_of(images, folder):
    info = probe(write_video(folder / "clip.mp4", images))
    return focus_on_motion(info, cut_windows(info, SAMPLING, (0, info.duration)), SAMPLING)


@given(across=shifts, down=shifts, light=st.floats(0.1, 1))
def test_drift_is_the_cameras_shift(across, down, light):
    scene = texture(0) * light
    drift = camera_drift(scene, shifted(scene, (across, down)))
    np.testing.assert_allclose(drift.shift, [across, down], atol=0.15)


def test_undoing_drift_restores_the_frame():
    scene = texture(0)
    later = 1.2 * shifted(scene, (2, -1))
    restored = camera_drift(scene, later).undone(later)
    assert np.abs(restored - scene)[5:-5, 5:-5].mean() < 0.05 * np.abs(later - scene).mean()


def test_an_animal_on_a_blank_scene_is_not_taken_for_shake():
    before = np.zeros(SIZE[::-1], np.float32)
    before[30:90, 60:90] = texture(0, (30, 60))
    assert not camera_drift(before, np.roll(before, 3, axis=1)).shift.any()


@pytest.mark.parametrize(
    "camera", [{}, {"light": 0.1}, {"shake": 1.5}, {"flicker": 0.15}, {"noise": 5}], ids=str
)
def test_the_crop_holds_the_whole_path_and_little_else(tmp_path, camera):
    [(x0, y0, x1, y1)] = crops_of(filmed((2, 0), start=(100, 70), **camera), tmp_path)
    assert x0 <= 100 < 114 + SIDE <= x1
    assert y0 <= 70 < 70 + SIDE <= y1
    assert max(x1 - x0, y1 - y0) < 80


def test_each_window_has_its_own_crop(tmp_path):
    first, second = crops_of(filmed((6, 0), start=(10, 40), frames=16), tmp_path)
    assert second[0] - first[0] == pytest.approx(48, abs=10)


def test_a_running_clock_does_not_widen_the_crop(tmp_path):
    images = filmed((2, 0), start=(20, 20))
    for number, image in enumerate(images):
        image[-4:, 130:150] = 255 * (number % 2)
    [(_, _, right, bottom)] = crops_of(images, tmp_path)
    assert max(right, bottom) < 85
