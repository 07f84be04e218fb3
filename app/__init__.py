"""Draw a neural network, train it on your own table and watch it learn."""

from importlib import import_module
from typing import TYPE_CHECKING

from neuropad.engine.base.errors import NeuropadError

if TYPE_CHECKING:
    from neuropad.engine.api.drawing import Drawing
    from neuropad.engine.api.model import Model, from_sklearn, load
    from neuropad.engine.api.tables import read_table
    from neuropad.engine.api.train import DivergedError, train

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
    "DivergedError": "api.train",
    "Drawing": "api.drawing",
    "Model": "api.model",
    "from_sklearn": "api.model",
    "load": "api.model",
    "read_table": "api.tables",
    "train": "api.train",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'neuropad' has no attribute {name!r}")
    return getattr(import_module(f"neuropad.engine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
