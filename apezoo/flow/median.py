"""The median filter, as a sorting network that yields two rows of vectors at once."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from apezoo.flow.level import FLOW, MEDIAN_BORDER, PER_COMPONENT, Level
from apezoo.flow.simd import (
    LANES,
    VECTOR,
    counting,
    emit_if_less,
    emit_pointer,
    if_less,
    kernel,
    load,
    store,
)

Order = Callable[[Any, Any], tuple[Any, Any]]  # two values -> the lesser and the greater


def _merge(order: Order, a: list, b: list) -> list:
    """Batcher's odd-even merge of two sorted lists."""
    if not a or not b:
        return a + b
    if len(a) == len(b) == 1:
        return list(order(a[0], b[0]))
    evens, odds = _merge(order, a[::2], b[::2]), _merge(order, a[1::2], b[1::2])
    merged = evens[:1]
    for pair in zip(odds, evens[1:], strict=False):
        merged += order(*pair)
    return merged + odds[len(evens) - 1 :] + evens[len(odds) + 1 :]


def _merge_all(order: Order, runs: list[list]) -> list:
    if len(runs) == 1:
        return runs[0]
    half = len(runs) // 2
    return _merge(order, _merge_all(order, runs[:half]), _merge_all(order, runs[half:]))


def two_medians(order: Order, rows: list[list]) -> list:
    """Given n + 1 rows of n values, the medians of the first n rows and of the last n."""
    top, *middle, bottom = (_merge_all(order, [[value] for value in row]) for row in rows)
    shared = _merge_all(order, middle)
    rank = len(top) ** 2 // 2

    def median_with(own: list) -> Any:
        # Each way of drawing rank + 1 values from the two lists bounds the median from above.
        bounds = [order(shared[rank - 1 - i], value)[1] for i, value in enumerate(own)]
        return reduce(lambda a, b: order(a, b)[0], bounds, shared[rank])

    return [median_with(top), median_with(bottom)]


def _emit_order(builder: Any, a: Any, b: Any) -> tuple[Any, Any]:
    # LLVM drops whichever half the medians do not depend on.
    return emit_if_less(builder, a, b, a, b), emit_if_less(builder, b, a, a, b)


def _network(size: int) -> Any:
    margin = MEDIAN_BORDER - size // 2

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, component, y, x = values

        def read(down: int, right: int) -> Any:
            row, column = builder.add(y, y.type(down)), builder.add(x, x.type(right))
            at = emit_pointer(context, builder, signature.args[0], array, (component, row, column))
            return builder.load(at, align=4)

        rows = [[read(margin + j, margin + i) for i in range(size)] for j in range(size + 1)]
        medians = two_medians(partial(_emit_order, builder), rows)
        return context.make_tuple(builder, signature.return_type, medians)

    pair = types.UniTuple(VECTOR, 2)
    return intrinsic(lambda _, array, c, y, x: (pair(array, *[types.intp] * 3), generate))


_medians_of_9, _medians_of_25 = _network(3), _network(5)


@kernel
def repeat_edges(
    state: np.ndarray, bordered: np.ndarray, width: int, top: int, bottom: int
) -> None:
    last = state.shape[1] - 1
    for component in range(2):
        plane = FLOW + PER_COMPONENT * component
        start = top + MEDIAN_BORDER if top else 0
        stop = bottom + MEDIAN_BORDER if bottom <= last else bordered.shape[1]
        for row in range(start, stop):
            y = min(max(row - MEDIAN_BORDER, 0), last)
            for x in range(0, width, LANES):
                store(bordered, component, row, x + MEDIAN_BORDER, load(state, plane, y, x))
            for x in range(MEDIAN_BORDER):
                bordered[component, row, x] = state[plane, y, 0]
                bordered[component, row, x + MEDIAN_BORDER + width] = state[plane, y, width - 1]


@kernel
def filter_flow(level: Level, top: int, bottom: int) -> None:
    state, width = level.state, level.second.shape[1]
    for component in range(2):
        plane = FLOW + PER_COMPONENT * component
        for y in range(top, bottom, 2):
            for x in range(0, width, LANES):
                if level.median_filtering == 5:
                    upper, lower = _medians_of_25(level.bordered, component, y, x)
                else:
                    upper, lower = _medians_of_9(level.bordered, component, y, x)
                store(state, plane, y, x, if_less(counting(x), width, upper, 0.0))
                if y + 1 < bottom:
                    store(state, plane, y + 1, x, if_less(counting(x), width, lower, 0.0))
