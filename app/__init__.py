"""Draw a neural network, train it on your own table and watch it learn."""

from importlib import import_module
from typing import TYPE_CHECKING

from neuropad.engine.errors import NeuropadError

if TYPE_CHECKING:
    from neuropad.engine.drawing import Drawing
    from neuropad.engine.model import Model, from_sklearn, load
    from neuropad.engine.modelling import DivergedError, train
    from neuropad.engine.tables import read_table

__all__ = [
    "DivergedError",
    "Drawing",
    "Model",
    "NeuropadError",
    "from_sklearn",
    "load",
    "read_table",
    "train",
]

# Each name is imported on first use, so that `--help` and the window need not wait for pandas.
_HOMES = {
    "DivergedError": "modelling",
    "Drawing": "drawing",
    "Model": "model",
    "from_sklearn": "model",
    "load": "model",
    "read_table": "tables",
    "train": "modelling",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'neuropad' has no attribute {name!r}")
    return getattr(import_module(f"neuropad.engine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
