"""Turning eight rows of eight numbers on their side in registers, for Numba."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from neuropad.engine.kernels.simd import pick

SIDE = 8


def _transpose(_: Any, into: Any, at: Any, stride: Any, rows: Any, first: Any) -> Any:
    """into[at + k * stride + r] = rows[r][first + k], for each r and k below `SIDE`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start, offset, step, pointers, column = values
        vector = ir.VectorType(context.get_value_type(into.dtype), SIDE)

        def place(pointer: Any, index: Any) -> Any:
            return builder.bitcast(builder.gep(pointer, [index]), vector.as_pointer())

        lines = [
            builder.load(place(pointer, column), align=4)
            for pointer in cgutils.unpack_tuple(builder, pointers)
        ]
        for bit in (1, 2, 4):  # swaps this bit of the row's number with that of the column's
            low = [SIDE + k - bit if k & bit else k for k in range(SIDE)]
            high = [k + bit for k in low]
            lines = [
                pick(builder, lines[r & ~bit], lines[r | bit], high if r & bit else low)
                for r in range(SIDE)
            ]
        for line in lines:
            builder.store(line, place(start, offset), align=4)
            offset = builder.add(offset, step)
        return context.get_dummy_value()

    return types.none(into, types.intp, types.intp, rows, types.intp), emit


transpose: Any = intrinsic(_transpose)
