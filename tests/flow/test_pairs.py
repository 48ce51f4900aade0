import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import cv2
import numpy as np
import pytest

from apezoo.errors import ConfigError, DataError, PluginError
from apezoo.flow import optical_flow, optical_flows

GREY = np.zeros((20, 30), np.uint8)


@pytest.mark.parametrize(("shift", "nscales"), [((1.5, -0.75), 5), ((-12, 9), 10)])
def test_flow_points_right_and_down_from_the_first_image(moving_pair, shift, nscales):
    flow = optical_flow(*moving_pair(120, 150, shift), nscales=nscales)
    assert (flow.shape, flow.dtype, flow.flags.c_contiguous) == ((120, 150, 2), np.float32, True)
    np.testing.assert_allclose(flow[50:100, 60:130].mean(axis=(0, 1)), shift, atol=0.1)


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (2, 2), (16, 16), (41, 33)])
@pytest.mark.parametrize("grey", [0, 255])
def test_flat_images_of_any_size_do_not_move(shape, grey):
    image = np.full(shape, grey, np.uint8)
    flow = optical_flow(image, image, initial_flow=np.zeros((*shape, 2)))
    assert flow.shape == (*shape, 2)
    assert np.abs(flow).max() < 1e-3


def test_memory_layout_does_not_matter(moving_pair):
    views = [image.T[::-2, 3:] for image in moving_pair(50, 70)]
    for view in views:
        view.flags.writeable = False
    copies = [view.copy() for view in views]
    np.testing.assert_array_equal(optical_flow(*views), optical_flow(*copies))


def test_stale_memory_does_not_matter(moving_pair, monkeypatch):
    pair = moving_pair(45, 53)
    expected = optical_flow(*pair)
    monkeypatch.setattr("apezoo.flow.solver.new_memory", lambda *_: np.full(10**5, np.nan, "f4"))
    np.testing.assert_array_equal(optical_flow(*pair), expected)


@pytest.mark.parametrize("parameters", [{}, {"gamma": 0.2, "median_filtering": 3}], ids=str)
def test_threads_do_not_change_the_result(moving_pair, parameters):
    pair = moving_pair(211, 333)
    alone, before = optical_flow(*pair, threads=1, **parameters), threading.active_count()
    for threads in 2, 3, 7:
        np.testing.assert_array_equal(optical_flow(*pair, threads=threads, **parameters), alone)
    assert threading.active_count() == before


def test_threaded_calls_can_overlap(moving_pair):
    pairs = [moving_pair(150, 200, seed=seed) for seed in range(6)]
    with ThreadPoolExecutor(3) as pool:
        flows = list(pool.map(lambda pair: optical_flow(*pair, threads=2), pairs))
    np.testing.assert_array_equal(flows, [optical_flow(*pair, threads=1) for pair in pairs])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")
def test_a_forked_worker_can_follow_threaded_use(moving_pair):
    pair = moving_pair(150, 200)
    expected = optical_flow(*pair, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        flow = pool.apply_async(optical_flow, pair, {"threads": 2}).get(timeout=60)
    np.testing.assert_array_equal(flow, expected)


@pytest.mark.parametrize("threads", [None, 1, 3])
def test_many_pairs_keep_their_order_and_options(moving_pair, threads):
    frames = [moving_pair(30, 40, (step, 0))[1] for step in (0, 1, 3, 2)]
    np.testing.assert_array_equal(
        optical_flows(pairwise(frames), threads=threads, warps=2),
        [optical_flow(a, b, warps=2) for a, b in pairwise(frames)],
    )
    assert optical_flows([], threads=threads) == []


def test_frames_in_place_of_pairs():
    with pytest.raises(DataError, match="pairwise"):
        optical_flows([GREY, GREY, GREY])


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (np.zeros((20, 30, 3), np.uint8), "colour to grey"),
        (GREY.astype(np.float32), "float32 pixels"),
        (GREY.T, r"\[20, 30\] and \[30, 20\]"),
        (GREY[:0], "non-empty"),
        (None, "shape"),
    ],
)
def test_wrong_images(other, message):
    with pytest.raises(DataError, match=message):
        optical_flow(GREY, other)


@pytest.mark.parametrize("start", [np.zeros((20, 30)), np.full((20, 30, 2), np.nan)])
def test_wrong_initial_flow(start):
    with pytest.raises(DataError, match=r"\[20, 30, 2\]"):
        optical_flow(GREY, GREY, initial_flow=start)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scaleStep": 0.5}, "did you mean 'scale_step'"),
        ({"backend": "OpenCV"}, "did you mean 'opencv'"),
        ({"median_filtering": 7}, "3 or 5"),
        ({"scale_step": 1}, "between 0 and 1"),
        ({"theta": 0}, "above 0"),
        ({"tau": float("inf")}, "tau is inf"),
        ({"epsilon": "1e-2"}, "epsilon is '1e-2'"),
        ({"warps": 2.5}, "whole number"),
        ({"threads": 0}, "threads is 0"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(ConfigError, match=message):
        optical_flow(GREY, GREY, **options)


def test_opencv_without_contrib_gets_the_cure(monkeypatch):
    monkeypatch.delattr(cv2.optflow, "DualTVL1OpticalFlow_create")
    with pytest.raises(PluginError, match="force-reinstall"):
        optical_flow(GREY, GREY, backend="opencv")


def test_opencv_is_kept_from_single_rows():
    with pytest.raises(DataError, match="2x2"):
        optical_flow(GREY[:1], GREY[:1], backend="opencv")


def test_a_new_process_reuses_the_kernels_and_imports_no_torch():
    optical_flow(GREY, GREY)
    script = """
import sys, numpy
from apezoo.flow import optical_flow, schedule
optical_flow(*numpy.zeros((2, 20, 20), "uint8"))
print("torch" in sys.modules, len(schedule.work.stats.cache_misses))
"""
    # -P, so that it imports the installed copy, as this process does, and not the checkout.
    printed = subprocess.check_output([sys.executable, "-P", "-c", script], text=True)
    assert printed.split() == ["False", "0"]
