"""The order of the steps at one pyramid level, and how threads share their rows.

A step lasts about 100 microseconds, too short for a Python pool, and Numba's `prange` aborts or
hangs under concurrent callers and forks. So the calling thread offers each step's bands on a
board and takes them itself, alongside any assistants. It never waits for one to turn up.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash
from numba import njit

from apezoo.flow import atomics
from apezoo.flow.iteration import finish_row, has_converged, iterate
from apezoo.flow.level import Level
from apezoo.flow.median import filter_flow, repeat_edges
from apezoo.flow.simd import kernel
from apezoo.flow.warp import fill_taps, warp

_FILL_TAPS, _WARP, _REPEAT_EDGES, _FILTER, _ITERATE = range(5)
# Slots of the board. The first three count bands since the level began.
_OFFERED, _TAKEN, _DONE, _STEP, _CLOSED = range(5)
# Idle turns, per pixel, after which an assistant concludes that the cores are needed elsewhere.
_PATIENCE = 16


def new_board() -> np.ndarray:
    return np.zeros(_CLOSED + 1, np.int64)


def close_board(board: np.ndarray) -> None:
    board[_CLOSED] = 1


@kernel
def _take_bands(level: Level, board: np.ndarray) -> None:
    (height, width), bands = level.second.shape, level.band_changes.size
    while True:
        ticket = atomics.read(board, _TAKEN)
        if ticket >= atomics.read(board, _OFFERED):
            return
        if not atomics.replace(board, _TAKEN, ticket, ticket + 1):
            continue
        step, band = board[_STEP], ticket % bands
        top, bottom = height * band // bands, height * (band + 1) // bands
        if step == _ITERATE:
            iterate(level, band, top, bottom)
        elif step == _WARP:
            warp(level, band, top, bottom)
        elif step == _REPEAT_EDGES:
            repeat_edges(level.state, level.bordered, width, top, bottom)
        elif step == _FILTER:
            filter_flow(level, top, bottom)
        else:
            fill_taps(level.second, level.taps, top, bottom)
        atomics.add(board, _DONE, 1)


@njit(inline="always")
def _run(level: Level, board: np.ndarray, step: int) -> None:
    board[_STEP] = step
    atomics.add(board, _OFFERED, level.band_changes.size)
    _take_bands(level, board)
    while atomics.read(board, _DONE) < board[_OFFERED]:
        pass


@njit(inline="always")
def _assist(level: Level, board: np.ndarray) -> None:
    idle = 0
    while idle < _PATIENCE * level.second.size and not atomics.read(board, _CLOSED):
        idle += 1
        if atomics.read(board, _TAKEN) < atomics.read(board, _OFFERED):
            _take_bands(level, board)
            idle = 0


@njit(inline="always")
def _lead(level: Level, board: np.ndarray) -> None:
    height, bands = level.second.shape[0], level.band_changes.size
    _run(level, board, _FILL_TAPS)
    for _ in range(level.warps):
        _run(level, board, _WARP)
        for done in range(level.outer_iterations * level.inner_iterations):
            if level.median_filtering > 1 and done % level.inner_iterations == 0:
                _run(level, board, _REPEAT_EDGES)
                _run(level, board, _FILTER)
            _run(level, board, _ITERATE)
            for band in range(bands):
                finish_row(level, height * (band + 1) // bands - 1)
            if has_converged(level):
                break


def _unless_full(save: Callable[..., None]) -> Callable[..., None]:
    def attempt(*arguments: object) -> None:
        with suppress(OSError):
            save(*arguments)

    return attempt


def _entry_point(digest: int) -> Callable[[Level, np.ndarray, bool], int]:
    """Numba's disk cache is keyed on one file and on closures, so close over all the sources.

    Otherwise an upgrade that changed another file would run the old kernels on a new layout.
    """

    @njit(nogil=True, error_model="numpy", _nrt=False)
    def work(level: Level, board: np.ndarray, leads: bool) -> int:
        """Solve the level in place, or assist the one thread that leads."""
        if leads:
            _lead(level, board)
        else:
            _assist(level, board)
        return digest  # only so that the closure holds it

    with suppress(RuntimeError):  # nowhere to write, as in a read-only container
        work.enable_caching()
        # Numba raises if the disk is full, when the compiled code is already in hand.
        work._cache.save_overload = _unless_full(work._cache.save_overload)
    return work


_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
work = _entry_point(xxhash.xxh32_intdigest(_SOURCES))
