"""Flow between pairs of NumPy images."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from typing import Any

import cv2
import numpy as np

from apezoo.errors import ConfigError, DataError, did_you_mean
from apezoo.flow.parameters import Parameters
from apezoo.flow.solver import solve


def optical_flow(
    grey_a: np.ndarray, grey_b: np.ndarray, *, backend: str = "numba", **parameters: Any
) -> np.ndarray:
    """Dual TV-L1 flow from one uint8 [H, W] image to the next, as float32 [H, W, 2]."""
    settings = Parameters.from_keywords(parameters)
    a, b = np.asarray(grey_a), np.asarray(grey_b)
    if a.shape != b.shape or a.ndim != 2 or not a.size or not a.dtype == b.dtype == np.uint8:
        raise DataError("Optical flow needs two grey uint8 [H, W] images of one size.")
    if backend == "opencv":
        return cv2.optflow.DualTVL1OpticalFlow_create(*astuple(settings)).calc(a, b, None)
    if backend != "numba":
        hint = did_you_mean(backend, ["numba", "opencv"])
        raise ConfigError(f"'{backend}' is not a flow backend; {hint}")
    return solve(a, b, settings)


def optical_flows(
    pairs: Iterable[tuple[np.ndarray, np.ndarray]], *, threads: int | None = None, **options: Any
) -> list[np.ndarray]:
    """The flow of each pair, in order, computed on several threads."""
    with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
        return list(pool.map(lambda pair: optical_flow(*pair, **options), pairs))
