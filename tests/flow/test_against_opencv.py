import platform

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apezoo.flow import Parameters, optical_flow

# OpenCV 4 warps to the nearest 1/32 px, and Arm builds round differently.
SAME_ROUNDING = int(cv2.__version__.split(".")[0]) >= 5 and platform.machine() == "x86_64"
needs_same_rounding = pytest.mark.skipif(not SAME_ROUNDING, reason="needs OpenCV 5 on x86-64")


def assert_matches_opencv(a, b, **parameters):
    ours = optical_flow(a, b, **parameters)
    theirs = optical_flow(a, b, backend="opencv", **parameters)
    if SAME_ROUNDING:
        np.testing.assert_array_equal(ours, theirs)
    assert np.linalg.norm(ours - theirs, axis=-1).mean() < 0.02
    return ours


def test_defaults_are_opencvs(moving_pair):
    a, b = moving_pair(40, 50)
    stock = cv2.optflow.DualTVL1OpticalFlow_create().calc(a, b, None)
    np.testing.assert_array_equal(optical_flow(a, b, backend="opencv"), stock)


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"tau": 0.2, "lambda_": 0.05, "theta": 0.5},
        {"nscales": 2, "warps": 2, "epsilon": 0.002},
        {"inner_iterations": 3, "outer_iterations": 4, "epsilon": 0},
        {"scale_step": 0.5},
        {"scale_step": 0.7, "nscales": 20},
        {"gamma": 0.3},
        {"median_filtering": 3},
        {"median_filtering": 1},
    ],
    ids=str,
)
def test_each_parameter_means_what_it_does_in_opencv(moving_pair, parameters):
    assert_matches_opencv(*moving_pair(67, 91), **parameters)


def test_initial_flow_is_used_and_left_alone(moving_pair):
    start = np.full((67, 91, 2), 1.3, np.float32)
    a, b = moving_pair(67, 91)
    assert not np.array_equal(assert_matches_opencv(a, b, initial_flow=start), optical_flow(a, b))
    assert (start == np.float32(1.3)).all()


@needs_same_rounding
@pytest.mark.parametrize("distance", [30, -1e4, 1e9])
def test_flow_that_leaves_the_image(moving_pair, distance):
    assert_matches_opencv(*moving_pair(33, 40), initial_flow=np.full((33, 40, 2), distance))


@needs_same_rounding
@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(2, 50), st.integers(2, 50), st.floats(-20, 20), st.sampled_from([3, 5]))
def test_any_size_and_motion(moving_pair, height, width, shift, median):
    assert_matches_opencv(*moving_pair(height, width, (shift, 1)), median_filtering=median)


@needs_same_rounding
def test_a_flat_shape_on_a_flat_background():
    a = np.zeros((60, 80), np.uint8)
    a[20:30, 20:30] = 255
    assert_matches_opencv(a, np.roll(a, 3, axis=1))


@needs_same_rounding
def test_trap_footage_where_rounding_matters_most(test_data):
    with av.open(test_data / "camera-traps" / "chimps.mp4") as video:
        frames = [
            frame.to_ndarray(format="gray")
            for _, frame in zip(range(57), video.decode(video=0), strict=False)
        ]
    assert_matches_opencv(*frames[-2:])


@pytest.mark.parametrize(("name", "opencv_error"), [("RubberWhale", 0.156), ("Dimetrodon", 0.180)])
def test_error_against_middlebury_ground_truth(test_data, name, opencv_error):
    folder = test_data / "middlebury" / name
    a, b = (cv2.imread(str(folder / f"frame{n}.png"), cv2.IMREAD_GRAYSCALE) for n in (10, 11))
    truth = cv2.readOpticalFlow(str(folder / "flow10.flo"))
    known = (np.abs(truth) < 1e9).all(axis=-1)
    error = np.linalg.norm((optical_flow(a, b) - truth)[known], axis=-1).mean()
    assert error == pytest.approx(opencv_error, abs=0.005)


@pytest.mark.parametrize("step", [0.5, 0.8, 0.95])
def test_pyramid_sizes_are_opencvs(step):
    for side in range(33, 120):
        shrunk = cv2.resize(np.zeros((side, 200), np.float32), None, fx=step, fy=step)
        assert Parameters(scale_step=step).pyramid((side, 200))[1] == shrunk.shape
