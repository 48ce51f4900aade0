"""Sequentially consistent operations on the slots of an int64 array, for Numba kernels."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic

_ORDER = "seq_cst"


def _on_slot(emit: Callable[..., Any], result: Any, array: Any, operands: int) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = context.make_array(array)(context, builder, values[0]).data
        return emit(builder, builder.gep(start, [values[1]]), *values[2:])

    return result(array, types.intp, *[types.int64] * operands), generate


@intrinsic
def read(_: Any, array: Any, slot: Any) -> Any:
    return _on_slot(lambda builder, at: builder.load_atomic(at, _ORDER, 8), types.int64, array, 0)


@intrinsic
def add(_: Any, array: Any, slot: Any, amount: Any) -> Any:
    def emit(builder: Any, at: Any, amount: Any) -> Any:
        return builder.atomic_rmw("add", at, amount, _ORDER)

    return _on_slot(emit, types.int64, array, 1)


@intrinsic
def replace(_: Any, array: Any, slot: Any, expected: Any, new: Any) -> Any:
    """Write `new` if the slot still holds `expected`, and say whether it did."""

    def emit(builder: Any, at: Any, expected: Any, new: Any) -> Any:
        return builder.extract_value(builder.cmpxchg(at, expected, new, _ORDER), 1)

    return _on_slot(emit, types.boolean, array, 2)
