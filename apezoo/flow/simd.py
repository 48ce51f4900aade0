"""Float32 vectors for Numba kernels; LLVM maps them to the processor's registers.

Nothing is reordered or fused unasked, so a kernel decides its own rounding. Scalars are broadcast.
Indices are neither checked nor wrapped.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16

# Kernels allocate nothing, so they can do without reference counts and Python wrappers.
_INTERNAL = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
kernel = njit(error_model="numpy", **_INTERNAL)
inlined = njit(error_model="numpy", forceinline=True, **_INTERNAL)


_VECTOR_IR = ir.VectorType(ir.FloatType(), LANES)


class _VectorType(types.Type):
    pass


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR_IR)


VECTOR = _VectorType(f"float32x{LANES}")


def _shuffle(builder: Any, first: Any, second: Any, order: Sequence[int]) -> Any:
    indices = ir.VectorType(cgutils.int32_t, len(order))(list(order))
    return builder.shuffle_vector(first, second, indices)


def _call(builder: Any, name: str, *operands: Any) -> Any:
    kind = operands[0].type
    bits = 32 if kind.element == ir.FloatType() else 64
    function = cgutils.get_or_insert_function(
        builder.module,
        ir.FunctionType(kind, [kind] * len(operands)),
        f"llvm.{name}.v{kind.count}f{bits}",
    )
    return builder.call(function, operands)


def _broadcasting(emit: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def broadcast(value: Any, kind: Any) -> Any:
            if kind == VECTOR:
                return value
            scalar = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_VECTOR_IR(None), scalar, cgutils.int32_t(0))
            return _shuffle(builder, first, first, [0] * LANES)

        return emit(builder, *map(broadcast, values, signature.args))

    return generate


def _lanewise(emit: Callable[..., Any], *kinds: Any) -> tuple[Any, Any]:
    return VECTOR(*kinds), _broadcasting(emit)


for _operator, _emit in {
    operator.add: ir.IRBuilder.fadd,
    operator.iadd: ir.IRBuilder.fadd,
    operator.sub: ir.IRBuilder.fsub,
    operator.mul: ir.IRBuilder.fmul,
    operator.truediv: ir.IRBuilder.fdiv,
}.items():
    type_callable(_operator)(lambda _: lambda a, b: VECTOR if VECTOR in (a, b) else None)
    for _kinds in (VECTOR, VECTOR), (VECTOR, types.Number), (types.Number, VECTOR):
        lower_builtin(_operator, *_kinds)(_broadcasting(_emit))
type_callable(operator.neg)(lambda _: lambda a: VECTOR if a == VECTOR else None)
lower_builtin(operator.neg, VECTOR)(_broadcasting(ir.IRBuilder.fneg))


@intrinsic
def filled(_: Any, value: Any) -> Any:
    return _lanewise(lambda builder, vector: vector, value)


@intrinsic
def counting(_: Any, start: Any) -> Any:
    """start, start + 1, start + 2, ..."""
    return _lanewise(lambda builder, a: builder.fadd(a, _VECTOR_IR(list(range(LANES)))), start)


@intrinsic
def floor(_: Any, a: Any) -> Any:
    return _lanewise(lambda builder, a: _call(builder, "floor", a), a)


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return _lanewise(lambda builder, a: _call(builder, "sqrt", a), a)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once where the processor can."""
    return _lanewise(lambda builder, *abc: _call(builder, "fmuladd", *abc), a, b, c)


def emit_if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return _lanewise(emit_if_less, a, b, then, otherwise)


@intrinsic
def differ(_: Any, a: Any, b: Any) -> Any:
    """Whether any lane does."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_unordered("!=", a, b), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(a, b), _broadcasting(emit)


@intrinsic
def hypot(_: Any, a: Any, b: Any) -> Any:
    """Through float64, as C's hypotf is."""

    def emit(builder: Any, *sides: Any) -> Any:
        x, y = (builder.fpext(side, ir.VectorType(ir.DoubleType(), LANES)) for side in sides)
        squared = _call(builder, "fmuladd", x, x, builder.fmul(y, y))
        return builder.fptrunc(_call(builder, "sqrt", squared), _VECTOR_IR)

    return _lanewise(emit, a, b)


@intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    return types.float32(
        vector, types.intp
    ), lambda _, builder, __, values: builder.extract_element(*values)


def _dealer(run: int) -> Any:
    """An operation that deals four vectors into four, `run` lanes at a time."""
    orders = [[i for i in range(2 * LANES) if i // run % 2 == side] for side in (0, 1)]

    def generate(context: Any, builder: Any, signature: Any, vectors: Any) -> Any:
        for _ in range(2):
            halves = vectors[:2], vectors[2:]
            vectors = [_shuffle(builder, a, b, order) for order in orders for a, b in halves]
        return context.make_tuple(builder, signature.return_type, vectors)

    return intrinsic(lambda _, a, b, c, d: (types.UniTuple(VECTOR, 4)(a, b, c, d), generate))


deal_lanes, deal_fours = _dealer(1), _dealer(4)


def emit_pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    view = context.make_array(kind)(context, builder, array)
    pointer = cgutils.get_item_pointer(context, builder, kind, view, index)
    return builder.bitcast(pointer, _VECTOR_IR.as_pointer())


def _loader(repeats: int) -> Any:
    """An operation that reads from array[i, j, k] on, taking each value `repeats` times."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = emit_pointer(context, builder, signature.args[0], values[0], values[1:])
        part = ir.VectorType(ir.FloatType(), LANES // repeats)
        read = builder.load(builder.bitcast(pointer, part.as_pointer()), align=4)
        return _shuffle(builder, read, read, [i // repeats for i in range(LANES)])

    return intrinsic(lambda _, array, i, j, k: (VECTOR(array, *[types.intp] * 3), generate))


load, load_fourfold = _loader(1), _loader(4)


@intrinsic
def store(_: Any, array: Any, i: Any, j: Any, k: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = emit_pointer(context, builder, array, values[0], values[1:4])
        builder.store(values[4], pointer, align=4)

    return types.void(array, *[types.intp] * 3, VECTOR), generate
