"""`Simd`: a SIMD vector, with one lane for each of 8 to 32 rows that are worked on at once.

It lets the kernels be written as a textbook writes them, for one row, and still fill the vector
registers. Vectors take `+ - * /`, `<`, `>` and `abs`, with each other and with plain numbers.
A plain number takes the lanes' precision, so one source serves both precisions.

This file only teaches Numba the type: each function here is a few LLVM instructions.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
)

from neuropad.engine.kernels.compiler import inline as inline
from neuropad.engine.kernels.plan import VECTOR_WIDTH, lane_count

Simd = Any  # these two exist only inside compiled code
Pointer = Any
FUSE = ("contract",)  # allows fused multiply-add, but no reordering and no assuming away NaN


class SimdType(types.Type):
    def __init__(self, number: Any, count: int) -> None:
        self.number, self.count = number, count  # a comparison gives lanes of booleans
        super().__init__(f"Simd({count} x {number})")


def _model(manager: Any, kind: SimdType) -> Any:
    element = manager.lookup(kind.number).get_value_type()
    return models.PrimitiveModel(manager, kind, ir.VectorType(element, kind.count))


register_model(SimdType)(_model)


def _pointer(array: Any, index: Any, target: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Loops over a few neurons run faster, and compile in half the time, if not unrolled.
        builder.function.attributes.add("optsize")
        fields = context.make_array(array)(context, builder, values[0])
        offset = values[1]
        if array.ndim > 1:
            stride = builder.extract_value(fields.strides, 0)
            start = builder.bitcast(fields.data, cgutils.voidptr_t)
            start = builder.gep(start, [builder.mul(stride, offset)])
        else:
            start = builder.gep(fields.data, [offset])
        return builder.bitcast(start, context.get_value_type(signature.return_type))

    return types.CPointer(target)(array, types.intp), emit


def _simd_at(_: Any, array: Any, index: Any) -> Any:
    """`array[index:]`, flattened, as a sequence of SIMD vectors. `array` is from `plan.aligned`.

    An array with a fourth axis holds a single row, so its lanes are one number wide.
    """
    count = 1 if array.ndim == 4 else lane_count(array.dtype.name)
    return _pointer(array, index, SimdType(array.dtype, count))


def _stretches_at(_: Any, array: Any, index: Any) -> Any:
    """`array[index:]` as SIMD vectors that each hold `VECTOR_WIDTH` neighbouring numbers."""
    return _pointer(array, index, SimdType(array.dtype, VECTOR_WIDTH))


def _numbers_at(_: Any, array: Any, index: Any) -> Any:
    """`array[index:]`, flattened, as plain numbers. It skips NumPy's test for a negative index."""
    return _pointer(array, index, array.dtype)


def _after(_: Any, pointer: Any, count: Any) -> Any:
    """`pointer[count:]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.gep(values[0], [values[1]])

    return pointer(pointer, types.intp), emit


def _prefetch(_: Any, pointer: Any, index: Any) -> Any:
    """Starts fetching `pointer[index]` from memory, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.bitcast(builder.gep(values[0], [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 2, 1))])  # read, L2, data
        return context.get_dummy_value()

    return types.none(pointer, types.intp), emit


after: Any = intrinsic(_after)
prefetch: Any = intrinsic(_prefetch)
simd_at: Any = intrinsic(_simd_at)
vectors_at: Any = intrinsic(_stretches_at)
numbers_at: Any = intrinsic(_numbers_at)


def _teach(function: Any, emit: Any, result: Any = None, shapes: Any = None) -> None:
    """Compile `function` as `emit(builder, *values)`, its plain numbers spread across lanes."""

    def simd_among(kinds: Any) -> Any:
        found = (kind for kind in kinds if isinstance(kind, SimdType))
        return next((kind for kind in found if kind.number != types.boolean), None)

    def typer(a: Any, b: Any = None, c: Any = None, d: Any = None, e: Any = None) -> Any:
        lanes = simd_among([a, b, c, d, e])
        return result(lanes) if lanes and result else lanes

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = simd_among(signature.args)
        spread = [
            _spread(builder, context.cast(builder, value, kind, lanes.number), lanes.count)
            if isinstance(kind, types.Number)
            else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        made = emit(builder, *spread)
        return context.get_dummy_value() if made is None else made

    type_callable(function)(lambda _: typer)
    for shape in shapes or [(types.VarArg(types.Any),)]:
        lower_builtin(function, *shape)(lower)


def _instruction(result: Any = None) -> Callable[[Any], Any]:
    """Compiled code calls the decorated function without its first argument."""

    def register(emit: Any) -> Any:
        _teach(emit, emit, result)
        return emit

    return register


def pick(builder: Any, a: Any, b: Any, places: Any) -> Any:
    places = list(places)
    return builder.shuffle_vector(a, b, ir.VectorType(ir.IntType(32), len(places))(places))


def _spread(builder: Any, number: Any, count: int) -> Any:
    blank = ir.VectorType(number.type, count)(ir.Undefined)
    first = builder.insert_element(blank, number, ir.IntType(32)(0))
    return pick(builder, first, first, [0] * count)


def _fold(builder: Any, x: Any, count: int) -> Any:
    """Adds the upper half of the lanes to the lower half until `count` are left."""
    while (half := x.type.count // 2) >= count:
        low, high = (pick(builder, x, x, range(at, at + half)) for at in (0, half))
        x = builder.fadd(low, high)
    return x


def _format(x: Any) -> Any:
    return np.finfo(np.float32 if x.type.element == ir.FloatType() else np.float64)


def _call(builder: Any, name: str, x: Any) -> Any:
    name = f"llvm.{name}.v{x.type.count}f{_format(x).bits}"
    kind = ir.FunctionType(x.type, [x.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [x])


def _arithmetic(name: str) -> Any:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=FUSE)


def _comparison(sign: str) -> Any:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


PAIRS = [(SimdType, SimdType), (SimdType, types.Number), (types.Number, SimdType)]
for _name, _llvm in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _teach(_operator, _arithmetic(_llvm), shapes=PAIRS)
for _operator, _sign in [(operator.lt, "<"), (operator.gt, ">")]:
    _teach(_operator, _comparison(_sign), lambda x: SimdType(types.boolean, x.count), PAIRS)
_teach(operator.neg, lambda builder, x: builder.fneg(x), shapes=[(SimdType,)])
_teach(abs, lambda builder, x: _call(builder, "fabs", x), shapes=[(SimdType,)])


@_instruction()
def full_like(builder: Any, like: Any, number: Any) -> Any:
    return number


@_instruction(lambda _: types.intp)
def width(builder: Any, x: Any) -> Any:
    return cgutils.intp_t(x.type.count)


@_instruction()
def read(builder: Any, like: Any, pointer: Any) -> Any:
    """The numbers from `pointer` on, one in each lane."""
    first = builder.bitcast(pointer, like.type.as_pointer())
    return builder.load(first, align=4)


@_instruction(lambda _: types.none)
def add_into(builder: Any, pointer: Any, x: Any) -> None:
    """Adds each lane to one of the numbers from `pointer` on."""
    first = builder.bitcast(pointer, x.type.as_pointer())
    builder.store(builder.fadd(builder.load(first, align=4), x), first, align=4)


def _addresses(builder: Any, numbers: Any, places: Any, count: int) -> list[Any]:
    found = (builder.load(builder.gep(places, [cgutils.intp_t(k)])) for k in range(count))
    return [builder.gep(numbers, [place]) for place in found]


@_instruction()
def gather(builder: Any, like: Any, numbers: Any, places: Any) -> Any:
    """`numbers[places[k]]` in the kth lane."""
    for k, address in enumerate(_addresses(builder, numbers, places, like.type.count)):
        like = builder.insert_element(like, builder.load(address), cgutils.int32_t(k))
    return like


@_instruction(lambda _: types.none)
def scatter(builder: Any, x: Any, numbers: Any, places: Any) -> None:
    """Adds the kth lane to `numbers[places[k]]`."""
    for k, address in enumerate(_addresses(builder, numbers, places, x.type.count)):
        more = builder.extract_element(x, cgutils.int32_t(k))
        builder.store(builder.fadd(builder.load(address), more), address)


@_instruction()
def where(builder: Any, condition: Any, yes: Any, no: Any) -> Any:
    return builder.select(condition, yes, no)


@_instruction()
def by_precision(builder: Any, like: Any, single: Any, double: Any) -> Any:
    """`single` if `like` is float32, otherwise `double`. The other is never worked out."""
    return single if _format(like).bits == 32 else double


@_instruction()
def sqrt(builder: Any, x: Any) -> Any:
    return _call(builder, "sqrt", x)


@_instruction()
def nearest_whole(builder: Any, x: Any) -> Any:
    return _call(builder, "rint", x)


@_instruction()
def two_to_the(builder: Any, whole: Any) -> Any:
    """Writes a whole number, which must be in range, into the exponent field."""
    form, count = _format(whole), whole.type.count
    bits = ir.VectorType(ir.IntType(form.bits), count)
    lowest = builder.fadd(whole, whole.type([2.0**form.nmant + form.maxexp - 1] * count))
    shifted = builder.shl(builder.bitcast(lowest, bits), bits([form.nmant] * count))
    return builder.bitcast(shifted, whole.type)


@_instruction()
def exponent(builder: Any, positive: Any) -> Any:
    """Reads the exponent field: the base-two logarithm, rounded down."""
    form, count = _format(positive), positive.type.count
    bits = ir.VectorType(ir.IntType(form.bits), count)
    field = builder.lshr(builder.bitcast(positive, bits), bits([form.nmant] * count))
    return builder.sitofp(builder.sub(field, bits([form.maxexp - 1] * count)), positive.type)


@_instruction()
def polynomial(builder: Any, x: Any, coefficients: Any) -> Any:
    """Lowest power first. Terms are paired off (Estrin's scheme) so that few wait for others."""
    terms = [
        _spread(builder, builder.fptrunc(each, x.type.element), x.type.count)
        for each in cgutils.unpack_tuple(builder, coefficients)
    ]
    while len(terms) > 1:
        paired = [
            builder.fadd(low, builder.fmul(high, x, flags=FUSE), flags=FUSE)
            for low, high in zip(terms[::2], terms[1::2], strict=False)
        ]
        terms, x = paired + terms[2 * len(paired) :], builder.fmul(x, x)
    return terms[0]


@_instruction(lambda _: types.float64)
def total(builder: Any, x: Any) -> Any:
    """The sum over the lanes."""
    only = builder.extract_element(_fold(builder, x, 1), ir.IntType(32)(0))
    return builder.fpext(only, ir.DoubleType())


# An accumulator is four sums of products, still spread across lanes. It takes four registers.


def _accumulator_type(lanes: SimdType) -> SimdType:
    return SimdType(lanes.number, 4 * max(lanes.count // 2, 1))


def _parts(builder: Any, x: Any, size: int) -> list[Any]:
    return [pick(builder, x, x, range(at, at + size)) for at in range(0, x.type.count, size)]


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [pick(builder, a, b, range(2 * a.type.count)) for a, b in pairs]
    return parts[0]


@_instruction(_accumulator_type)
def zero_accumulator(builder: Any, like: Any) -> Any:
    return ir.VectorType(like.type.element, 4 * max(like.type.count // 2, 1))(None)


@_instruction()
def accumulated(builder: Any, accumulator: Any, factor: Any, four: Any) -> Any:
    """`accumulator` with `factor * four[k]` added to its kth sum."""
    size = accumulator.type.count // 4
    others = [_parts(builder, each, size) for each in cgutils.unpack_tuple(builder, four)]
    for part, *quarters in zip(_parts(builder, factor, size), *others, strict=True):
        product = builder.fmul(_joined(builder, [part] * 4), _joined(builder, quarters), flags=FUSE)
        accumulator = builder.fadd(accumulator, product, flags=FUSE)
    return accumulator


def _totals(builder: Any, *accumulators: Any) -> list[Any]:
    """For each accumulator, a vector of its four totals.

    Weaving pairs of sums into one register takes a third of the instructions of `total`.
    """
    size, bit = accumulators[0].type.count // 4, 1
    sums = [part for accumulator in accumulators for part in _parts(builder, accumulator, size)]
    while bit < size and len(sums) > 1:
        near, far = ([(i ^ flip) + size * bool(i & bit) for i in range(size)] for flip in (0, bit))
        sums = [
            builder.fadd(pick(builder, a, b, near), pick(builder, a, b, far))
            for a, b in zip(sums[::2], sums[1::2], strict=True)
        ]
        bit *= 2
    return _parts(builder, _fold(builder, _joined(builder, sums), 4 * len(accumulators)), 4)


@_instruction(lambda _: types.none)
def add_totals(builder: Any, places: Any, *accumulators: Any) -> None:
    """Adds the total of each accumulator's kth sum to `place[k]`, with a place for each."""
    totals = _totals(builder, *accumulators)
    for place, four in zip(cgutils.unpack_tuple(builder, places), totals, strict=True):
        add_into(builder, place, four)


@_instruction(lambda _: types.none)
def add_totals_down(builder: Any, place: Any, stride: Any, accumulator: Any) -> None:
    """Adds the total of the kth sum to `place[k * stride]`. In a tuple, `stride` is not spread."""
    (four,) = _totals(builder, accumulator)
    for k in range(4):
        more = builder.extract_element(four, cgutils.int32_t(k))
        builder.store(builder.fadd(builder.load(place), more), place)
        place = builder.gep(place, [builder.extract_value(stride, 0)])
