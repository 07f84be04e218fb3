"""The processor that kernels are compiled for: this one, unless NUMBA_CPU_NAME names a level."""

import os
import platform

_V2 = {"cmov", "crc32", "cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3"}
_V3 = _V2 | {"avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"}
_V4 = _V3 | {"avx512bw", "avx512cd", "avx512dq", "avx512f", "avx512vl"}
LEVELS = {"x86-64-v3": _V3, "x86-64-v4": _V4}  # the installers hold kernels for each


def features() -> set[str]:
    from llvmlite.binding import get_host_cpu_features

    host = {name for name, is_present in get_host_cpu_features().items() if is_present}
    return LEVELS.get(os.environ.get("NUMBA_CPU_NAME", ""), host)


def description() -> str:
    from llvmlite.binding import get_host_cpu_name

    name = os.environ.get("NUMBA_CPU_NAME") or get_host_cpu_name()
    return " ".join([platform.machine(), name, *sorted(features())])


def level() -> str | None:
    """The level whose kernels it can run. Arrays are laid out for one width of register, so a
    processor with only a part of AVX-512 fits neither."""
    present = features()
    name = "x86-64-v4" if "avx512f" in present else "x86-64-v3"
    return name if LEVELS[name] <= present else None
