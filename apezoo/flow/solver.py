"""Coarse-to-fine Dual TV-L1 on the CPU."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from apezoo.flow.level import FLOW, PER_COMPONENT, Level, new_level, new_memory
from apezoo.flow.parameters import Parameters
from apezoo.flow.schedule import close_board, new_board, work

# Below these, a thread's share of a step does not pay for the hand-over.
_PIXELS_PER_BAND = 10_000
_ROWS_PER_BAND = 16


def solve(
    grey_a: np.ndarray,
    grey_b: np.ndarray,
    initial_flow: np.ndarray | None,
    settings: Parameters,
    threads: int,
) -> np.ndarray:
    step = settings.scale_step
    pyramid = [[np.ascontiguousarray(grey, np.float32) for grey in (grey_a, grey_b)]]
    flow = [] if initial_flow is None else list(cv2.split(initial_flow))
    for _ in settings.pyramid(grey_a.shape)[1:]:
        pyramid.append([_shrink(image, step) for image in pyramid[-1]])
        flow = [_shrink(plane, step) * step for plane in flow]
    memory = new_memory(grey_a.shape, settings)

    # The pool starts a thread only when given work, and none outlives the call to upset a fork.
    with ThreadPoolExecutor(threads) as pool:
        while pyramid:
            first, second = pyramid.pop()
            height, width = first.shape
            bands = max(1, min(threads, first.size // _PIXELS_PER_BAND, height // _ROWS_PER_BAND))
            level = new_level(memory, first, second, settings, bands)
            planes = level.state[FLOW::PER_COMPONENT, :, :width]
            for plane, start in zip(planes, flow, strict=False):
                plane[:] = start
            _solve_level(level, pool)
            if pyramid:
                flow = [cv2.resize(plane, pyramid[-1][0].shape[::-1]) for plane in planes]
                for plane in flow[:2]:  # illumination is not a length
                    plane *= 1 / step
    return np.stack((planes[0], planes[1]), axis=-1)


def _shrink(image: np.ndarray, step: float) -> np.ndarray:
    return cv2.resize(image, None, fx=step, fy=step)


def _solve_level(level: Level, pool: ThreadPoolExecutor) -> None:
    board = new_board()
    try:
        for _ in range(level.band_changes.size - 1):
            pool.submit(work, level, board, False)
        work(level, board, True)
    finally:
        close_board(board)
