"""The memory that the CPU kernels share while they solve one level of the pyramid."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from apezoo.flow.parameters import Parameters
from apezoo.flow.simd import LANES

# Planes of `Level.state`. Component c (horizontal, vertical, illumination) has its flow at
# FLOW + 3c and its dual variables just after.
FIRST, SLOPE_X, SLOPE_Y, RESIDUAL, CHANGE, FLOW, DUAL_X, DUAL_Y = range(8)
PER_COMPONENT = 3
FLOW_Y, ILLUMINATION = FLOW + PER_COMPONENT, FLOW + 2 * PER_COMPONENT
TAP_BORDER = 4  # a whole bicubic window of zeros on each side
MEDIAN_BORDER = 2


class Level(NamedTuple):
    second: np.ndarray  # [H, W]
    state: np.ndarray  # [plane, H, W rounded up to whole vectors]; the added columns stay 0
    taps: np.ndarray  # [H + borders, W + borders, 4]: the second image, its two slopes, unused
    bordered: np.ndarray  # the flow with its edges repeated, for the median filter
    windows: np.ndarray  # per band, one row's bicubic weights and corners
    samples: np.ndarray  # per band, one row of warped taps
    band_changes: np.ndarray
    reach: np.float32
    theta: np.float32
    dual_step: np.float32
    gamma: np.float32
    tolerance: np.float32
    warps: int
    inner_iterations: int
    outer_iterations: int
    median_filtering: int


def new_memory(shape: tuple[int, ...], settings: Parameters) -> np.ndarray:
    """Room for a level of this size or less. Sharing it among levels saves page faults."""
    return np.empty(sum(math.prod(part) + LANES for part in _layout(shape, settings)), np.float32)


def new_level(
    memory: np.ndarray, first: np.ndarray, second: np.ndarray, settings: Parameters, bands: int
) -> Level:
    """A level with no flow yet, which overwrites any earlier one in `memory`."""
    state, taps, bordered = _carve(memory, _layout(first.shape, settings))
    width, stride = first.shape[1], state.shape[2]
    state[FIRST, :, :width], state[FIRST, :, width:], state[FLOW:] = first, 0, 0
    taps[:TAP_BORDER] = taps[-TAP_BORDER:] = taps[:, :TAP_BORDER] = taps[:, -TAP_BORDER:] = 0
    return Level(
        second,
        state,
        taps,
        bordered,
        windows=np.zeros((bands, 10, stride), np.float32),
        samples=np.zeros((bands, stride, 4), np.float32),
        band_changes=np.zeros(bands),
        reach=np.float32(settings.reach),
        theta=np.float32(settings.theta),
        dual_step=np.float32(settings.dual_step),
        gamma=np.float32(settings.gamma),
        tolerance=np.float32(settings.tolerance(first.size)),
        warps=settings.warps,
        inner_iterations=settings.inner_iterations,
        outer_iterations=settings.outer_iterations,
        median_filtering=settings.median_filtering,
    )


def _layout(shape: tuple[int, ...], settings: Parameters) -> list[tuple[int, int, int]]:
    height, width = shape
    stride = math.ceil(width / LANES) * LANES
    return [
        (FLOW + PER_COMPONENT * settings.components, height, stride),
        (height + 2 * TAP_BORDER, width + 2 * TAP_BORDER, 4),
        # Medians come two rows at a time, so an odd height reads one row more.
        (2, height + 2 * MEDIAN_BORDER + 1, stride + LANES),
    ]


def _carve(memory: np.ndarray, shapes: list[tuple[int, int, int]]) -> Iterator[np.ndarray]:
    """Arrays that each start on a cache line, so that a vector does not straddle two."""
    address, stop = memory.ctypes.data // memory.itemsize, 0
    for shape in shapes:
        start = stop + -(address + stop) % LANES
        stop = start + math.prod(shape)
        yield memory[start:stop].reshape(shape)
