"""Explicit SIMD for numba: a value that holds several floats, with arithmetic on all of them at once.

LLVM does not vectorise an exponential or an argmax by itself, nor keep a row of sums in registers.
These functions work only inside compiled code. Offsets count elements of a C-contiguous array.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import config
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, overload, register_model

_FEATURES = vars(config)["CPU_FEATURES"]
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()
_WIDEST_FIRST = {"+avx512f": 64, "+avx": 32}
REGISTER_BYTES = next((size for name, size in _WIDEST_FIRST.items() if name in _FEATURES), 16)
STRIP_BYTES = 8 * REGISTER_BYTES  # eight independent sums hide the latency of a multiply-add
PART_BYTES = STRIP_BYTES // (2 if REGISTER_BYTES == 64 else 4)  # four such sums fill half of the registers
_INDEX = ir.IntType(32)


class Lanes(types.Type):
    """numba's type for so many floats in one value."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype = dtype
        self.count = count
        self.llvm = ir.VectorType(ir.FloatType() if dtype.bitwidth == 32 else ir.DoubleType(), count)
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.llvm)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, len(order)), order))


def _operands(context: Any, builder: Any, signature: Any, values: Any, lanes: Lanes) -> list[Any]:
    """The arguments as vectors, with each scalar repeated in every lane."""

    def spread(value: Any, kind: Any) -> Any:
        scalar = context.cast(builder, value, kind, lanes.dtype)
        first = builder.insert_element(ir.Constant(lanes.llvm, None), scalar, _INDEX(0))
        return _shuffle(builder, first, [0] * lanes.count)

    pairs = zip(values, signature.args, strict=True)
    return [value if isinstance(kind, Lanes) else spread(value, kind) for value, kind in pairs]


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: Lanes) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    offset = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [offset]), lanes.llvm.as_pointer())


def _loader(size: int) -> Any:
    def load(_: Any, array: Any, offset: Any) -> Any:
        lanes = Lanes(array.dtype, 8 * size // array.dtype.bitwidth)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_address(context, builder, signature, values, lanes), align=4)

        return lanes(array, offset), emit

    return intrinsic(load)


load = _loader(REGISTER_BYTES)
load_part = _loader(PART_BYTES)
load_strip = _loader(STRIP_BYTES)


def _store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values, lanes), align=4)

    return (types.void(array, offset, lanes), emit) if lanes.dtype == array.dtype else None


def _lanewise(build: Callable[..., Any], *kinds: Any) -> Any:
    lanes = next(kind for kind in kinds if isinstance(kind, Lanes))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return build(builder, *_operands(context, builder, signature, values, lanes))

    return lanes(*kinds), emit


def _define(symbol: Any, instruction: str) -> None:
    def build(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=["contract"])

    apply: Any = intrinsic(lambda _, a, b: _lanewise(build, a, b))
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if Lanes in (type(a), type(b)) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _choose(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


def _if_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return _lanewise(_choose, a, b, then, otherwise)


def _absolute(_: Any, lanes: Any) -> Any:
    def build(builder: Any, x: Any) -> Any:
        kind = ir.FunctionType(lanes.llvm, [lanes.llvm])
        name = f"llvm.fabs.v{lanes.count}f{lanes.dtype.bitwidth}"
        return builder.call(get_or_insert_function(builder.module, kind, name), [x])

    return _lanewise(build, lanes)


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def reduce(_: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            vector = values[0]
            count = lanes.count
            while count := count // 2:
                halves = [_shuffle(builder, vector, list(range(start, start + count))) for start in (0, count)]
                vector = combine(builder, *halves)
            return builder.extract_element(vector, _INDEX(0))

        return lanes.dtype(lanes), emit

    return intrinsic(reduce)


def _prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start bringing an element into the cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, Lanes(types.float64, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        builder.call(
            get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *map(_INDEX, (0, 3, 1))]
        )

    return types.void(array, offset), emit


def _exp2(_: Any, lanes: Any) -> Any:
    """2**x for x up to about 0, as 2**round(x) by an exponent shift times a polynomial in the rest."""
    bits = lanes.dtype.bitwidth
    # The floors keep later products clear of denormals, which are slow.
    mantissa, degree, floor = (23, 5, -70.0) if bits == 32 else (52, 9, -200.0)
    series = np.polynomial.Chebyshev.interpolate(np.exp2, degree, domain=[-0.5, 0.5])
    coefficients = series.convert(kind=np.polynomial.Polynomial).coef
    integers = ir.VectorType(ir.IntType(bits), lanes.count)

    def constant(value: float) -> Any:
        return ir.Constant(lanes.llvm, [float(value)] * lanes.count)

    def build(builder: Any, x: Any) -> Any:
        x = _choose(builder, x, constant(floor), x, constant(floor))
        rint = ir.FunctionType(lanes.llvm, [lanes.llvm])
        whole = builder.call(get_or_insert_function(builder.module, rint, f"llvm.rint.v{lanes.count}f{bits}"), [x])
        rest = builder.fsub(x, whole)
        rounded = builder.fadd(whole, constant(1.5 * 2.0**mantissa))  # leaves the integer in the low bits
        value = constant(coefficients[-1])
        for coefficient in coefficients[-2::-1]:
            product = builder.fmul(value, rest, flags=["contract"])
            value = builder.fadd(product, constant(coefficient), flags=["contract"])
        shift = builder.shl(builder.bitcast(rounded, integers), ir.Constant(integers, [mantissa] * lanes.count))
        return builder.bitcast(builder.add(builder.bitcast(value, integers), shift), lanes.llvm)

    return _lanewise(build, lanes)


store: Any = intrinsic(_store)
if_greater: Any = intrinsic(_if_greater)
absolute: Any = intrinsic(_absolute)
largest = _reduction(lambda builder, a, b: _choose(builder, a, b, a, b))
total = _reduction(lambda builder, a, b: builder.fadd(a, b))
prefetch: Any = intrinsic(_prefetch)
exp2: Any = intrinsic(_exp2)
