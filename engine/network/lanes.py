"""`Lanes`: a number for each of 8 to 32 rows, which the processor works on all at once.

It lets the kernels be written as a textbook writes them, for one row, and still fill the vector
registers. Lanes take `+ - * /`, `<`, `>` and `abs`, with each other and with plain numbers.
A plain number takes the lanes' precision, so one source serves both precisions.

This file only teaches Numba the type: each function here is a few LLVM instructions.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_jitable,
    register_model,
    type_callable,
)

from neuropad.engine.network.plan import lane_count

Lanes = Any  # these two exist only inside compiled code
Pointer = Any
Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts, and no C code calls them.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
FUSE = ("contract",)  # allows fused multiply-add, but no reordering and no assuming away NaN


def inline(function: Function) -> Function:
    """Makes a function part of each kernel that calls it."""
    register = register_jitable(forceinline=True, **OPTIONS)
    return register(function)


class LanesType(types.Type):
    def __init__(self, number: Any, count: int) -> None:
        self.number, self.count = number, count  # a comparison gives lanes of booleans
        super().__init__(f"Lanes({count} x {number})")


def _model(manager: Any, kind: LanesType) -> Any:
    element = manager.lookup(kind.number).get_value_type()
    return models.PrimitiveModel(manager, kind, ir.VectorType(element, kind.count))


register_model(LanesType)(_model)


def _pointer(array: Any, index: Any, target: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        fields = context.make_array(array)(context, builder, values[0])
        stride = builder.extract_value(fields.strides, 0)
        offset = builder.mul(stride, context.cast(builder, values[1], index, types.intp))
        start = builder.gep(builder.bitcast(fields.data, cgutils.voidptr_t), [offset])
        return builder.bitcast(start, context.get_value_type(signature.return_type))

    return types.CPointer(target)(array, types.unliteral(index)), emit


def _lanes_at(_: Any, array: Any, index: Any) -> Any:
    """`array[index:]`, flattened, as a sequence of lanes. `array` is from `plan.aligned`."""
    return _pointer(array, index, LanesType(array.dtype, lane_count(array.dtype.name)))


def _numbers_at(_: Any, array: Any, index: Any) -> Any:
    """`array[index:]`, flattened, as plain numbers. It skips NumPy's test for a negative index."""
    return _pointer(array, index, array.dtype)


lanes_at: Any = intrinsic(_lanes_at)
numbers_at: Any = intrinsic(_numbers_at)


def _teach(function: Any, emit: Any, result: Any = None, shapes: Any = None) -> None:
    """Compile `function` as `emit(builder, *values)`, its plain numbers spread across lanes."""

    def lanes_among(kinds: Any) -> Any:
        found = (kind for kind in kinds if isinstance(kind, LanesType))
        return next((kind for kind in found if kind.number != types.boolean), None)

    def typer(a: Any, b: Any = None, c: Any = None, d: Any = None, e: Any = None) -> Any:
        lanes = lanes_among([a, b, c, d, e])
        return result(lanes) if lanes and result else lanes

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = lanes_among(signature.args)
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


def _pick(builder: Any, a: Any, b: Any, places: Any) -> Any:
    places = list(places)
    return builder.shuffle_vector(a, b, ir.VectorType(ir.IntType(32), len(places))(places))


def _spread(builder: Any, number: Any, count: int) -> Any:
    blank = ir.VectorType(number.type, count)(ir.Undefined)
    first = builder.insert_element(blank, number, ir.IntType(32)(0))
    return _pick(builder, first, first, [0] * count)


def _fold(builder: Any, x: Any, count: int) -> Any:
    """Adds the upper half of the lanes to the lower half until `count` are left."""
    while (half := x.type.count // 2) >= count:
        low, high = (_pick(builder, x, x, range(at, at + half)) for at in (0, half))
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


PAIRS = [(LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)]
for _name, _llvm in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _teach(_operator, _arithmetic(_llvm), shapes=PAIRS)
for _operator, _sign in [(operator.lt, "<"), (operator.gt, ">")]:
    _teach(_operator, _comparison(_sign), lambda x: LanesType(types.boolean, x.count), PAIRS)
_teach(operator.neg, lambda builder, x: builder.fneg(x), shapes=[(LanesType,)])
_teach(abs, lambda builder, x: _call(builder, "fabs", x), shapes=[(LanesType,)])


@_instruction()
def full_like(builder: Any, like: Any, number: Any) -> Any:
    return number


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


@_instruction(lambda _: types.none)
def add_totals(builder: Any, place: Any, *four: Any) -> None:
    """`place[0] += total(a)` to `place[3] += total(d)`, in a third of the instructions."""
    count = four[0].type.count // 2

    def woven(x: Any, y: Any, bit: int) -> Any:
        near, far = (
            [(i ^ flip) + count * bool(i & bit) for i in range(count)] for flip in (0, bit)
        )
        return builder.fadd(_pick(builder, x, y, near), _pick(builder, x, y, far))

    a, b, c, d = (_fold(builder, each, count) for each in four)
    totals = _fold(builder, woven(woven(a, b, 1), woven(c, d, 1), 2), 4)
    place = builder.bitcast(place, totals.type.as_pointer())
    builder.store(builder.fadd(builder.load(place, align=4), totals), place, align=4)
