"""Compiles the kernels when they are first needed, and keeps the machine code for next time."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from os.path import getmtime
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from neuropad.engine.base.atomic import atomic
from neuropad.engine.base.errors import FileError
from neuropad.engine.kernels import processor

ENGINE = Path(__file__).parents[1]
# All that compiled code is made from, constants included.
SOURCES = {
    "kernels": "activations atomics backprop compiler input_gradient load_rows matmul "
    "matmul_one_row objective plan raster register_tiles simd transpose",
    "network": "activation",
    "training": "descent dropout history initial_weights lbfgs loop loop_state run stages tasks",
}
SHIPPED = ENGINE / "kernels" / "shipped"  # only the installers have this folder
VERSIONS_KEPT = 16  # of each kernel, at under half a megabyte each

# Each is called with a kernel's name before it is compiled, and may fill the cache meanwhile.
when_missing: list[Callable[[str], object]] = []


@dataclass(frozen=True, eq=False)
class Kernel:
    name: str
    source: Callable[[], Callable[..., Any]]  # imports the function, and with it Numba
    _loaded: dict[str, Any] = field(default_factory=dict)

    def run(self, variant: str, *arguments: object) -> Any:
        """Calls it without the GIL. A variant's arguments must be of the same types each time."""
        if variant not in self._loaded:
            name = f"{self.name}-{variant}"
            for listener in () if is_cached(name) else when_missing:
                listener(name)
            with _loading:
                if variant not in self._loaded:
                    self._loaded[variant] = _load(self.source(), name, arguments)
        return self._loaded[variant](*arguments)


_loading = threading.Lock()


def is_cached(name: str) -> bool:
    """A kernel's name ends with its variant, as in "train-float32"."""
    return _found(name) is not None


def _load(function: Callable[..., Any], name: str, arguments: tuple[object, ...]) -> Any:
    from neuropad.engine.kernels.compiler import loaded, machine_code

    code, path = _found(name), _path(name)
    if code is None:
        code = machine_code(function, arguments)
        with suppress(OSError, FileError):  # each process then compiles for itself
            store(code, path)
    _drop_least_used(path)
    return loaded(function, code)


def store(code: bytes, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as file:
        file.write(hashlib.sha256(code).digest() + code)


def shipped_path(name: str, level: str) -> Path:
    return SHIPPED / name / _key(level)


def _path(name: str) -> Path:
    folder = user_cache_path("neuropad", appauthor=False) / "machine-code"
    return folder / name / _key(processor.description())


def _found(name: str) -> bytes | None:
    level = processor.level()
    return _stored(_path(name)) or (_stored(shipped_path(name, level)) if level else None)


def _stored(path: Path) -> bytes | None:
    """The code in a file, if that is just as it was written. Damaged code would crash."""
    with suppress(OSError):
        content = path.read_bytes()
        if content[:32] == hashlib.sha256(content[32:]).digest():
            return content[32:]
    return None


def _drop_least_used(used: Path) -> None:
    """Each upgrade or kind of processor leaves a file of its own."""
    with suppress(OSError):  # another process is doing the same
        os.utime(used)
        for path in sorted(used.parent.iterdir(), key=getmtime)[:-VERSIONS_KEPT]:
            path.unlink()


@cache
def _key(target: str) -> str:
    facts = [sys.platform, sys.version, target, *map(version, ("numba", "llvmlite", "numpy"))]
    digest = hashlib.sha256(repr(facts).encode())
    for folder, modules in SOURCES.items():
        for module in modules.split():
            digest.update((ENGINE / folder / f"{module}.py").read_bytes())
    return digest.hexdigest()[:16]
