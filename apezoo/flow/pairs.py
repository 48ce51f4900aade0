"""Flow between pairs of NumPy images."""

import multiprocessing
import os
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from numbers import Integral
from typing import Any

import cv2
import numba
import numpy as np

from apezoo.errors import ConfigError, DataError, PluginError, did_you_mean
from apezoo.flow.parameters import Parameters, check_images
from apezoo.flow.solver import solve

_BACKENDS = ("numba", "opencv")


def optical_flow(
    grey_a: np.ndarray,
    grey_b: np.ndarray,
    *,
    backend: str = "numba",
    threads: int | None = None,
    initial_flow: np.ndarray | None = None,
    **parameters: Any,
) -> np.ndarray:
    """Dual TV-L1 flow from one uint8 [H, W] image to the next, as float32 [H, W, 2].

    `flow[y, x]` is how far that pixel of `grey_a` moves right and down. `parameters` are the
    fields of `Parameters`. `threads` never changes the result; by default a large pair uses
    every core, unless the caller is itself a worker thread or process.
    """
    settings = Parameters.from_keywords(parameters)
    if backend not in _BACKENDS:
        hint = did_you_mean(str(backend), _BACKENDS)
        raise ConfigError(f"'{backend}' is not a flow backend; {hint}")
    threads = _thread_count(threads)
    grey_a, grey_b = np.asarray(grey_a), np.asarray(grey_b)
    check_images(grey_a, grey_b, np.uint8, "HW")
    if initial_flow is not None:
        initial_flow = np.array(initial_flow, np.float32, order="C")
        if initial_flow.shape != (*grey_a.shape, 2) or not np.isfinite(initial_flow).all():
            raise DataError(
                "initial_flow does not fit the images; "
                f"give finite numbers of shape {[*grey_a.shape, 2]}."
            )
    if backend == "opencv":
        return _opencv_flow(grey_a, grey_b, initial_flow, settings)
    return solve(grey_a, grey_b, initial_flow, settings, threads)


def optical_flows(
    pairs: Iterable[tuple[np.ndarray, np.ndarray]], *, threads: int | None = None, **options: Any
) -> list[np.ndarray]:
    """The `optical_flow` of each pair, in order, with the pairs shared among threads."""
    pairs, threads = list(pairs), _thread_count(threads)
    workers = min(threads, len(pairs))

    def flow(pair: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        if len(pair) != 2:
            raise DataError(
                "optical_flows takes pairs of images; for a clip, pass itertools.pairwise(frames)."
            )
        return optical_flow(*pair, threads=threads // workers, **options)

    if workers <= 1:
        return [flow(pair) for pair in pairs]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(flow, pairs))


def _thread_count(asked: int | None) -> int:
    if asked is not None:
        if not isinstance(asked, Integral) or asked < 1:
            raise ConfigError(f"threads is {asked!r}; give a whole number from 1 up.")
        return int(asked)
    if multiprocessing.parent_process() or threading.current_thread() != threading.main_thread():
        return 1  # whoever started this worker has already shared out the cores
    cores, limit = numba.config.NUMBA_NUM_THREADS, os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(limit) or cores) if limit.isdecimal() else cores


def _opencv_flow(
    grey_a: np.ndarray, grey_b: np.ndarray, initial_flow: np.ndarray | None, settings: Parameters
) -> np.ndarray:
    create = getattr(getattr(cv2, "optflow", None), "DualTVL1OpticalFlow_create", None)
    if create is None:
        raise PluginError(
            "This cv2 has no Dual TV-L1, usually because opencv-python overwrote the contrib "
            "build; run `pip install --force-reinstall --no-deps opencv-contrib-python-headless` "
            "or use backend='numba'."
        )
    if min(grey_a.shape) < 2:  # it would read outside the image
        raise DataError("OpenCV's TV-L1 needs at least 2x2 pixels; use backend='numba'.")
    return create(*astuple(settings), initial_flow is not None).calc(grey_a, grey_b, initial_flow)
