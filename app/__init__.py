"""Draw a neural network, train it on your own table and watch it learn."""

from typing import TYPE_CHECKING

from neuropad.engine.base.errors import NeuropadError, TableWarning

if TYPE_CHECKING:
    from neuropad.public import (
        DivergedError,
        Drawing,
        Model,
        from_onnx,
        from_sklearn,
        hand_out,
        load,
        mark,
        read_table,
        train,
    )

__all__ = [
    "DivergedError",
    "Drawing",
    "Model",
    "NeuropadError",
    "TableWarning",
    "from_onnx",
    "from_sklearn",
    "hand_out",
    "load",
    "mark",
    "read_table",
    "train",
]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that `--help` and the window need not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'neuropad' has no attribute {name!r}")
    from neuropad import public

    return getattr(public, name)


def __dir__() -> list[str]:
    return __all__
