"""The few instructions with which the threads of one kernel talk, for Numba.

What a thread wrote before a `publish` is seen by any thread that `observe`s that number.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

NAP_MICROSECONDS = 50


def _observe(_: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(values[0], "acquire", 8, typ=cgutils.intp_t)

    return types.int64(pointer), emit


def _publish(_: Any, pointer: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store_atomic(values[1], values[0], "release", 8)
        return context.get_dummy_value()

    return types.none(pointer, types.int64), emit


def _compare_and_swap(_: Any, pointer: Any, old: Any, new: Any) -> Any:
    """Whether the number was `old`, and so is `new` now."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_value(builder.cmpxchg(*values, "acq_rel", "acquire"), 1)

    return types.boolean(pointer, types.int64, types.int64), emit


def _nap(_: Any, held_lock: Any) -> Any:
    """Gives up the core for a moment, by waiting in vain for a lock of Python's C interface.

    That is the one way to sleep that every system has and that needs no GIL.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        int32, int64 = cgutils.int32_t, ir.IntType(64)
        kind = ir.FunctionType(int32, [cgutils.voidptr_t, int64, int32])
        wait = cgutils.get_or_insert_function(builder.module, kind, "PyThread_acquire_lock_timed")
        lock = builder.inttoptr(values[0], cgutils.voidptr_t)
        builder.call(wait, [lock, int64(NAP_MICROSECONDS), int32(0)])
        return context.get_dummy_value()

    return types.none(types.int64), emit


observe: Any = intrinsic(_observe)
publish: Any = intrinsic(_publish)
compare_and_swap: Any = intrinsic(_compare_and_swap)
nap: Any = intrinsic(_nap)
