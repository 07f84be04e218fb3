"""Compiles the kernels when they are first needed, and keeps the machine code for next time.

`python -m neuropad.engine.network.cache` compiles them all.
"""

import hashlib
import platform
import shutil
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from os.path import getmtime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from platformdirs import user_cache_path


class Kernel(NamedTuple):
    module: str  # within the engine; it holds a function of the kernel's name
    variants: tuple[str, ...]  # one for each set of argument types
    # Numba notices a change in a kernel's own file, but not in the modules that it calls into.
    calls: tuple[str, ...]


NETWORK = tuple(
    f"network.{name}"
    for name in (
        *("fours", "functions", "kernel", "lanes", "loading", "neuron"),
        *("objective", "one_row", "plan", "products"),
    )
)
TRAINING = tuple(
    f"training.{name}" for name in ("descent", "history", "lbfgs", "run", "start", "state")
)
KERNELS = {
    "evaluate": Kernel("network.kernel", ("float64",), NETWORK),
    "train": Kernel("training.loop", ("float64", "float32", "one-row"), NETWORK + TRAINING),
    "draw": Kernel("analysis.raster", ("float32",), ("network.lanes",)),
}

VERSIONS_KEPT = 16  # of each kernel, at under half a megabyte each

_loaded: dict[tuple[str, str], Any] = {}
_loading = threading.Lock()


def run_kernel(name: str, variant: str, *arguments: object) -> Any:
    """Calls a kernel without the GIL. Its arguments must be of the same types each time."""
    if (name, variant) not in _loaded:
        with _loading:
            if (name, variant) not in _loaded:
                _loaded[name, variant] = _load(name, variant, arguments)
    return _loaded[name, variant](*arguments)


def is_warm() -> bool:
    """Whether every kernel can be had without compiling."""
    return all(
        (name, variant) in _loaded or any(_folder(name, variant).glob("*/*.nbc"))
        for name, kernel in KERNELS.items()
        for variant in kernel.variants
    )


def warm_up() -> None:
    """Loads every kernel, compiling those that are not in the cache."""
    from neuropad.engine.analysis import raster
    from neuropad.engine.data.features import Feature, FeatureKind
    from neuropad.engine.network.evaluate import outputs
    from neuropad.engine.network.layered import layered
    from neuropad.engine.training.examples import Examples
    from neuropad.engine.training.settings import Settings
    from neuropad.engine.training.trainer import Trainer
    from neuropad.engine.training.workspace import SINGLE_PRECISION_FROM

    number = [Feature(FeatureKind.NUMBER, "x")]
    rows = Examples(np.ones((2, 1)), np.ones((2, 1)), np.ones(2))
    for size, batch in [(1, 2), (SINGLE_PRECISION_FROM, 2), (1, 1)]:
        network = layered(number, [size], number)
        weights = np.zeros(len(network.parameters))
        outputs(network, weights, rows.inputs)
        Trainer(network, weights, Settings("sgd", rate=0.1, batch=batch), rows).advance(epochs=1)
    raster.warm_up()


def _load(name: str, variant: str, arguments: tuple[object, ...]) -> Any:
    folder = _folder(name, variant)
    for _ in range(2):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            folder.touch()
            _drop_least_used(folder.parent)
            return _compile(name, arguments, folder)
        except Exception:  # a damaged file can raise anything; a real fault is raised again below
            shutil.rmtree(folder, ignore_errors=True)
    return _compile(name, arguments, None)


def _drop_least_used(root: Path) -> None:
    """Each upgrade, install or kind of processor leaves a folder of its own."""
    with suppress(OSError):  # another process is doing the same
        for folder in sorted(root.iterdir(), key=getmtime)[:-VERSIONS_KEPT]:
            shutil.rmtree(folder)


def _compile(name: str, arguments: tuple[object, ...], folder: Path | None) -> Any:
    import numba

    from neuropad.engine.network.lanes import OPTIONS

    function = getattr(import_module(f"neuropad.engine.{KERNELS[name].module}"), name)
    kernel = numba.njit(nogil=True, **OPTIONS)(function)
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


def _folder(name: str, variant: str) -> Path:
    """One for each kernel: Numba's index is not safe when two processes add different entries."""
    root = user_cache_path("neuropad", appauthor=False) / "kernels"
    return root / f"{name}-{variant}" / _key(KERNELS[name])


@cache
def _key(kernel: Kernel) -> str:
    engine = Path(__file__).parents[1]
    # Numba never loads code made for another processor, but `is_warm` must know that too.
    processor = platform.machine(), np.show_config("dicts")["SIMD Extensions"]
    facts = [engine, sys.version, processor, *map(version, ("numba", "llvmlite", "numpy"))]
    digest = hashlib.sha256(repr(facts).encode())
    for module in (kernel.module, *kernel.calls):
        digest.update(engine.joinpath(*module.split(".")).with_suffix(".py").read_bytes())
    return digest.hexdigest()[:16]


if __name__ == "__main__":
    warm_up()
