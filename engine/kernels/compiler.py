"""Numba's compiler, cut down to what the kernels need, since the first launch waits for it.

Left to itself, Numba optimises each small function and turns it into machine code, then does both
again inside every caller. Here that is done once, for the whole kernel.
"""

import pickle
from collections.abc import Callable
from functools import cache
from inspect import signature
from types import SimpleNamespace
from typing import Any, TypeVar

import numba
from numba import types
from numba.core import compiler, ir, ir_utils, serialize, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable

Function = TypeVar("Function", bound=Callable[..., Any])

_static: set[Callable[..., Any]] = set()


def inline(function: Function) -> Function:
    """Makes a function part of each kernel that calls it."""

    def typer(*kinds: Any) -> Any:
        return _part(function, tuple(map(types.unliteral, kinds))).signature

    def lower(context: Any, builder: Any, called: Any, values: Any) -> Any:
        part = _part(function, called.args)
        context.add_linking_libs([part.library])
        return context.call_internal(builder, part.fndesc, called, values)

    typer.pysig = signature(function)  # type: ignore[attr-defined]
    type_callable(function)(lambda _: typer)
    lower_builtin(function, types.VarArg(types.Any))(lower)
    return function


def static(test: Function) -> Function:
    """Makes a test of the arrays' types in one argument, so that only one branch is compiled."""
    _static.add(test)
    return inline(test)  # Numba still needs a type for its name


def machine_code(function: Callable[..., Any], arguments: tuple[object, ...]) -> bytes:
    """For arguments of the types that these have, and for this kind of processor."""
    with global_compiler_lock:
        kernel = _compiled(function, tuple(map(numba.typeof, arguments)), _Kernel)
        return bytes(serialize.dumps(kernel._reduce()))


def loaded(function: Callable[..., Any], code: bytes) -> Callable[..., Any]:
    """`machine_code`, ready to be called without the GIL. Other types of argument are refused."""
    with global_compiler_lock:
        kernel = numba.njit(function)
        kernel.targetctx.refresh()
        kernel.add_overload(compiler.CompileResult._rebuild(kernel.targetctx, *pickle.loads(code)))
        kernel.disable_compile()
        return kernel  # type: ignore[no-any-return]


@cache
def _part(function: Callable[..., Any], kinds: tuple[Any, ...]) -> Any:
    return _compiled(function, kinds, _Part)


def _compiled(function: Callable[..., Any], kinds: tuple[Any, ...], holder: Any) -> Any:
    library = holder(cpu_target.target_context.codegen(), function.__name__)
    library.enable_object_caching()
    flags: Any = compiler.Flags()
    # Kernels allocate nothing, so they need no reference counts, and no C code calls them.
    flags.nrt, flags.no_cfunc_wrapper, flags.error_model = False, True, "numpy"
    flags.forceinline = flags.no_compile = flags.no_cpython_wrapper = holder is _Part
    flags.release_gil = not flags.forceinline
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compiler.compile_extra(*contexts, function, kinds, None, flags, {}, library, _Pipeline)


class _Settle(FunctionPass):
    """Puts the answer in the place of each `static` test."""

    _name = "settle"

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]  # Numba leaves it abstract

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        for block in code.blocks.values():
            for line in block.find_insts(ir.Assign):
                if isinstance(call := line.value, ir.Expr) and call.op == "call":
                    called = ir_utils.guard(ir_utils.get_definition, code, call.func)
                    if isinstance(called, ir.Global) and called.value in _static:
                        kind = state.args[code.get_definition(call.args[0]).index]
                        arrays = SimpleNamespace(**dict(zip(kind.fields, kind.types, strict=True)))
                        line.value = ir.Const(called.value(arrays), line.loc)
        code._definitions = ir_utils.build_definitions(code.blocks)
        return True


register_pass(mutates_CFG=False, analysis_only=False)(_Settle)
PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    _Settle,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = PassManager("kernel")
        for each in PASSES:
            passes.add_pass(each)
        passes.finalize()
        return [passes]


class _Kernel(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Part(_Kernel):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
