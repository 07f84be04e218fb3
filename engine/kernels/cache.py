"""Compiles the kernels when they are first needed, and keeps the machine code for next time."""

import hashlib
import platform
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from os.path import getmtime
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

ENGINE = Path(__file__).parents[1]
# Numba notices a change in a kernel's own file, but not in the modules that it calls into.
COMPILED_FOLDERS = (ENGINE / "network", ENGINE / "kernels", ENGINE / "training")
CHECKSUM = "sha256"
VERSIONS_KEPT = 16  # of each kernel, at under half a megabyte each

_loading = threading.Lock()


@dataclass(frozen=True, eq=False)
class Kernel:
    name: str
    variants: tuple[str, ...]  # one for each set of argument types
    source: Callable[[], Callable[..., Any]]  # imports the function, and with it Numba
    _loaded: dict[str, Any] = field(default_factory=dict)

    def run(self, variant: str, *arguments: object) -> Any:
        """Calls it without the GIL. A variant's arguments must be of the same types each time."""
        if variant not in self._loaded:
            with _loading:
                if variant not in self._loaded:
                    self._loaded[variant] = self._load(variant, arguments)
        return self._loaded[variant](*arguments)

    @property
    def is_cached(self) -> bool:
        """Whether every variant can be had without compiling."""
        return all(
            variant in self._loaded or _is_intact(self._folder(variant))
            for variant in self.variants
        )

    def _load(self, variant: str, arguments: tuple[object, ...]) -> Any:
        folder = self._folder(variant)
        for _ in range(2):
            try:
                folder.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()
                folder.touch()
                _drop_least_used(folder.parent)
                if not _is_intact(folder):  # Numba would run damaged machine code as it is
                    for path in _cached_files(folder):
                        path.unlink(missing_ok=True)
                kernel = self._compile(arguments, folder)
                if kernel.stats.cache_misses:
                    (folder / CHECKSUM).write_bytes(_checksum(folder))
                return kernel
            except Exception:  # the cache is in the way; a real fault is raised again below
                shutil.rmtree(folder, ignore_errors=True)
        return self._compile(arguments, None)

    def _compile(self, arguments: tuple[object, ...], folder: Path | None) -> Any:
        import numba

        from neuropad.engine.kernels.simd import OPTIONS

        kernel = numba.njit(nogil=True, **OPTIONS)(self.source())
        if folder:
            config: Any = numba.config
            usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
            try:
                kernel.enable_caching()
            finally:
                config.CACHE_DIR = usual
        kernel.compile(tuple(map(numba.typeof, arguments)))
        kernel.disable_compile()
        return kernel

    def _folder(self, variant: str) -> Path:
        """One each: Numba's index is not safe when two processes add different entries."""
        root = user_cache_path("neuropad", appauthor=False) / "kernels"
        return root / f"{self.name}-{variant}" / _key()


def _cached_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*/*.nb[ci]"))


def _checksum(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for path in _cached_files(folder):
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest().encode()


def _is_intact(folder: Path) -> bool:
    """Whether it holds a kernel, just as that was compiled."""
    with suppress(OSError):
        return bool(_cached_files(folder)) and (folder / CHECKSUM).read_bytes() == _checksum(folder)
    return False


def _drop_least_used(root: Path) -> None:
    """Each upgrade, install or kind of processor leaves a folder of its own."""
    with suppress(OSError):  # another process is doing the same
        for folder in sorted(root.iterdir(), key=getmtime)[:-VERSIONS_KEPT]:
            shutil.rmtree(folder)


@cache
def _key() -> str:
    # Numba never loads code made for another processor, but `is_cached` must know that too.
    processor = platform.machine(), np.show_config("dicts")["SIMD Extensions"]
    facts = [ENGINE, sys.version, processor, *map(version, ("numba", "llvmlite", "numpy"))]
    digest = hashlib.sha256(repr(facts).encode())
    for folder in COMPILED_FOLDERS:
        for module in sorted(folder.glob("*.py")):
            digest.update(module.read_bytes())
    return digest.hexdigest()[:16]
