"""One primal-dual iteration, in a single pass over a band of rows.

The iteration amplifies a difference in the last bit into hundredths of a pixel, so each sum here
keeps the order that OpenCV gives it. Rearranging one loses the exact agreement.
"""

from typing import Any

import numpy as np

from apezoo.flow.level import (
    CHANGE,
    DUAL_X,
    DUAL_Y,
    FLOW,
    FLOW_Y,
    ILLUMINATION,
    RESIDUAL,
    SLOPE_X,
    SLOPE_Y,
    Level,
)
from apezoo.flow.parameters import FLAT
from apezoo.flow.simd import (
    LANES,
    counting,
    differ,
    filled,
    fma,
    hypot,
    if_less,
    inlined,
    kernel,
    lane,
    load,
    sqrt,
    store,
)

_TO_DUAL_X, _TO_DUAL_Y = DUAL_X - FLOW, DUAL_Y - FLOW
_DOUBT = 2.0**-16  # well above the relative error of the correction in `_length`
_ROUNDING = float(np.finfo(np.float32).eps)


@inlined
def _move_flow(state: np.ndarray, plane: int, y: int, x: int, pull: Any, theta: float) -> Any:
    """Add the data term's pull and the dual's divergence; returns the squared change."""
    across, down = load(state, plane + _TO_DUAL_X, y, x), load(state, plane + _TO_DUAL_Y, y, x)
    left = load(state, plane + _TO_DUAL_X, y, x - 1)
    above = load(state, plane + _TO_DUAL_Y, y - 1, x) if y else filled(0.0)
    divergence = (across - left) + (down - above)
    if x == 0:  # the first column has no left neighbour
        divergence = if_less(counting(0), 1.0, across + down - above, divergence)
    old = load(state, plane, y, x)
    new = old + pull + theta * divergence
    store(state, plane, y, x, new)
    return (new - old) * (new - old)


@inlined
def _length(x: Any, y: Any) -> Any:
    """`hypot`, without its slow float64 root: a float32 root, corrected for what rounding lost."""
    xx, yy = x * x, y * y
    squared = xx + yy
    root = sqrt(squared)
    lost_in_sum = if_less(xx, yy, xx, yy) - (squared - if_less(yy, xx, xx, yy))
    lost = lost_in_sum + fma(x, x, -xx) + fma(y, y, -yy) + fma(-root, root, squared)
    correction = lost / fma(2.0, root, 1e-30)
    length = fma(correction, 1 - _DOUBT, root)
    return hypot(x, y) if differ(length, fma(correction, 1 + _DOUBT, root)) else length


@inlined
def _move_dual(state: np.ndarray, plane: int, y: int, x: int, width: int, step: float) -> None:
    here = load(state, plane, y, x)
    across = if_less(counting(x), width - 1, load(state, plane, y, x + 1) - here, 0.0)
    down = load(state, plane, y + (y + 1 < state.shape[1]), x) - here
    shrink = 1.0 + step * _length(across, down)
    dual_x, dual_y = plane + _TO_DUAL_X, plane + _TO_DUAL_Y
    store(state, dual_x, y, x, (load(state, dual_x, y, x) + step * across) / shrink)
    store(state, dual_y, y, x, (load(state, dual_y, y, x) + step * down) / shrink)


@inlined
def _move_duals(level: Level, y: int, x: int) -> None:
    width = level.second.shape[1]
    _move_dual(level.state, FLOW, y, x, width, level.dual_step)
    _move_dual(level.state, FLOW_Y, y, x, width, level.dual_step)
    if level.gamma:
        _move_dual(level.state, ILLUMINATION, y, x, width, level.dual_step)


@kernel
def iterate(level: Level, band: int, top: int, bottom: int) -> None:
    """All of the band but the duals of its last row, which need the next band's new flow."""
    state, reach, theta, gamma = level.state, level.reach, level.theta, level.gamma
    band_change = filled(0.0)
    for y in range(top, bottom):
        for x in range(0, state.shape[2], LANES):
            slope_x, slope_y = load(state, SLOPE_X, y, x), load(state, SLOPE_Y, y, x)
            moved = slope_x * load(state, FLOW, y, x) + slope_y * load(state, FLOW_Y, y, x)
            residual = load(state, RESIDUAL, y, x) + moved
            if gamma:
                residual += gamma * load(state, ILLUMINATION, y, x)
            steepness = slope_x * slope_x + slope_y * slope_y
            pull = if_less(FLAT, steepness, -residual / steepness, 0.0)
            pull = if_less(reach * steepness, residual, -reach, pull)
            pull = if_less(residual, -reach * steepness, reach, pull)
            change = _move_flow(state, FLOW, y, x, pull * slope_x, theta)
            change += _move_flow(state, FLOW_Y, y, x, pull * slope_y, theta)
            if gamma:
                change += _move_flow(state, ILLUMINATION, y, x, pull * gamma, theta)
            store(state, CHANGE, y, x, change)
            band_change += change
            # Two rows behind, so that the processor overlaps the two halves.
            if y - 2 >= top:
                _move_duals(level, y - 2, x)
    if bottom - 2 >= top:
        finish_row(level, bottom - 2)
    total = 0.0
    for index in range(LANES):
        total += lane(band_change, index)
    level.band_changes[band] = total


@kernel
def finish_row(level: Level, y: int) -> None:
    for x in range(0, level.state.shape[2], LANES):
        _move_duals(level, y, x)


@kernel
def has_converged(level: Level) -> np.bool:
    """Whether the changes, added pixel by pixel in float32, stay within the tolerance.

    That slow sum is needed only when rounding could decide. So the answer is OpenCV's, however
    the rows were shared out.
    """
    height, width = level.second.shape
    estimate = 0.0
    for band in range(level.band_changes.size):
        estimate += level.band_changes[band]
    if abs(estimate - level.tolerance) > height * width * _ROUNDING * level.tolerance:
        return estimate < level.tolerance
    total = np.float32(0)
    for y in range(height):
        for x in range(width):
            total += level.state[CHANGE, y, x]
    return total <= level.tolerance
