"""Bicubic warping of the second image and its slopes, fused with the linearised residual."""

from typing import Any

import numpy as np

from apezoo.flow.level import FIRST, FLOW, FLOW_Y, RESIDUAL, SLOPE_X, SLOPE_Y, TAP_BORDER, Level
from apezoo.flow.simd import (
    LANES,
    counting,
    deal_fours,
    deal_lanes,
    filled,
    floor,
    fma,
    if_less,
    inlined,
    kernel,
    load,
    load_fourfold,
    store,
)

_ACROSS, _DOWN = 0, 5  # rows of `Level.windows`: four weights, then the window's corner
_CORNER = 4


@kernel
def fill_taps(second: np.ndarray, taps: np.ndarray, top: int, bottom: int) -> None:
    """Put each pixel beside its central differences, so that one load fetches all three."""
    height, width = second.shape
    half = np.float32(0.5)
    for y in range(top, bottom):
        above, below = y - (y > 0), y + (y < height - 1)
        for x in range(width):
            left, right = x - (x > 0), x + (x < width - 1)
            row, column = y + TAP_BORDER, x + TAP_BORDER
            taps[row, column, 0] = second[y, x]
            taps[row, column, 1] = half * (second[y, right] - second[y, left])
            taps[row, column, 2] = half * (second[below, x] - second[above, x])
            taps[row, column, 3] = 0


@inlined
def _place_windows(
    windows: np.ndarray, band: int, axis: int, x: int, position: Any, size: int
) -> None:
    """Keys' cubic weights with a = -0.75, and where in `taps` they start."""
    whole = floor(position)
    t = position - whole
    rest = 1.0 - t
    before = -0.75 * (t * (rest * rest))
    near = fma(t * t, fma(1.25, t, -2.25), 1.0)
    after = -0.75 * (t * t * rest)
    store(windows, band, axis, x, before)
    store(windows, band, axis + 1, x, near)
    store(windows, band, axis + 2, x, 1.0 - before - near - after)
    store(windows, band, axis + 3, x, after)
    # Any position outside the image, even NaN, lands on the border of zeros.
    corner, last = whole + (TAP_BORDER - 1), size + TAP_BORDER
    corner = if_less(0.0, corner, if_less(corner, last, corner, last), 0.0)
    store(windows, band, axis + _CORNER, x, corner)


@inlined
def _corner(windows: np.ndarray, band: int, x: int) -> tuple[int, int]:
    return int(windows[band, _DOWN + _CORNER, x]), int(windows[band, _ACROSS + _CORNER, x])


@inlined
def _sample_four(taps: np.ndarray, windows: np.ndarray, band: int, x: int) -> Any:
    """The warped taps of four pixels. One vector holds a whole row of one pixel's window."""
    a, b = _corner(windows, band, x), _corner(windows, band, x + 1)
    c, d = _corner(windows, band, x + 2), _corner(windows, band, x + 3)
    sample = filled(0.0)
    for row in range(4):
        columns = deal_fours(
            load(taps, a[0] + row, a[1], 0),
            load(taps, b[0] + row, b[1], 0),
            load(taps, c[0] + row, c[1], 0),
            load(taps, d[0] + row, d[1], 0),
        )
        blend = columns[0] * load_fourfold(windows, band, _ACROSS, x)
        blend = fma(columns[1], load_fourfold(windows, band, _ACROSS + 1, x), blend)
        blend = fma(columns[2], load_fourfold(windows, band, _ACROSS + 2, x), blend)
        blend = fma(columns[3], load_fourfold(windows, band, _ACROSS + 3, x), blend)
        sample = fma(blend, load_fourfold(windows, band, _DOWN + row, x), sample)
    return sample


@kernel
def warp(level: Level, band: int, top: int, bottom: int) -> None:
    state, windows, samples = level.state, level.windows, level.samples
    height, width = level.second.shape
    for y in range(top, bottom):
        for x in range(0, width, LANES):
            _place_windows(windows, band, _ACROSS, x, counting(x) + load(state, FLOW, y, x), width)
            _place_windows(windows, band, _DOWN, x, y + load(state, FLOW_Y, y, x), height)
        for x in range(0, width, 4):
            store(samples, band, x, 0, _sample_four(level.taps, windows, band, x))
        for x in range(0, width, LANES):
            warped, slope_x, slope_y, _ = deal_lanes(
                load(samples, band, x, 0),
                load(samples, band, x + 4, 0),
                load(samples, band, x + 8, 0),
                load(samples, band, x + 12, 0),
            )
            store(state, SLOPE_X, y, x, slope_x)
            store(state, SLOPE_Y, y, x, slope_y)
            still = warped - slope_x * load(state, FLOW, y, x) - slope_y * load(state, FLOW_Y, y, x)
            store(state, RESIDUAL, y, x, still - load(state, FIRST, y, x))
