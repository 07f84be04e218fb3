"""The names that `import neuropad` offers, apart from its base error and its warning."""

from neuropad.engine.api.drawing import Drawing
from neuropad.engine.api.homework import hand_out, mark
from neuropad.engine.api.model import Model, from_onnx, from_sklearn, load
from neuropad.engine.api.tables import read_table
from neuropad.engine.api.train import DivergedError, train

__all__ = [
    "DivergedError",
    "Drawing",
    "Model",
    "from_onnx",
    "from_sklearn",
    "hand_out",
    "load",
    "mark",
    "read_table",
    "train",
]
