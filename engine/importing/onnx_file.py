"""A dense network in an ONNX file, from PyTorch, Keras or scikit-learn, as a project."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
from google.protobuf.message import DecodeError

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import FileError, NetworkError, TableError
from neuropad.engine.base.formatting import counted, well_formed
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.notation import Notation
from neuropad.engine.cells.text import cell_text, quoted
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.pixels import SMALLEST_SIDE, Shape
from neuropad.engine.importing.dense import DenseNetwork, Layer, Targets
from neuropad.engine.importing.onnx_trace import Trace
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import Settings

# What ONNX's loader and its reference code raise for a graph that makes no sense.
DAMAGE = (
    DecodeError,
    onnx.checker.ValidationError,
    ValueError,
    TypeError,
    LookupError,
    RuntimeError,
    MemoryError,
)
TOLERANCE = 1e-3  # of the answers' size; the file's own arithmetic is usually float32


def read_onnx(path: str | Path) -> DenseNetwork:
    try:
        model = _loaded(Path(path))
        if model.producer_name == "Neuropad":
            raise NetworkError(
                "Neuropad exported it, with the steps that read a table. Open the project or a "
                "JSON export instead."
            )
        return _dense_network(model, well_formed(Path(path).stem))
    except OSError as error:
        raise FileError(f"“{path}” could not be opened: {error.strerror or error}.") from error
    except NetworkError as error:
        raise NetworkError(f"“{path}” cannot be drawn: {error}") from None
    except DAMAGE as error:
        raise FileError(f"“{path}” is damaged or is not ONNX ({str(error)[:200]}).") from error


def fitted_to(dense: DenseNetwork, table: pd.DataFrame | None, target: Targets) -> Project:
    """The table's classes, in their order, name outputs that the file leaves unnamed."""
    if table is None or not isinstance(target, str) or target not in table:
        return dense.as_project(table, target)
    last = dense.layers[-1]
    size = len(last.biases)
    if not (dense.classes or size > 1 or table[target].dtype.kind not in "if"):
        return dense.as_project(table, target)
    column = Column(target, ColumnKind.CATEGORY, Role.TARGET)
    classes = Dataset.of(table[[target]], [column], Settings(holdout=0.0)).encoding.classes
    if size == 1 and len(classes) > 2 and table[target].dtype.kind in "if":  # shares, by a sigmoid
        return replace(dense, classes=()).as_project(table, target)
    # PyTorch's classifiers end in plain sums, and leave the softmax to the loss.
    if len(classes) != max(size, 2) or not (dense.classes or last.activation is Activation.LINEAR):
        raise TableError(
            f"The network has {counted(size, f'{last.activation.label} output')}, which cannot "
            f"stand for the classes of “{target}”: {quoted(classes, 10)}."
        )
    named = dense if set(classes) == set(dense.classes) else replace(dense, classes=classes)
    return named.as_project(table, target)


def _loaded(path: Path) -> onnx.ModelProto:
    """PyTorch writes the weights to a second file, which is easily left behind."""
    model = onnx.load(path, format="protobuf", load_external_data=False)
    notes = (note for tensor in model.graph.initializer for note in tensor.external_data)
    for name in {note.value for note in notes if note.key == "location"}:
        if not (path.parent / name).exists():
            raise FileError(f"“{path}” keeps its weights in “{name}”. Put that file beside it.")
    onnx.load_external_data_for_model(model, str(path.absolute().parent))
    return model


def _dense_network(model: onnx.ModelProto, name: str) -> DenseNetwork:
    trace = Trace(model)
    outputs = {trace.decided.get(each.name, each.name) for each in model.graph.output}
    results = [each.name for each in model.graph.output if each.name in trace.forms] or [*outputs]
    if len({trace.forms[each].tobytes() for each in results}) != 1:
        raise NetworkError(f"it has several outputs, {quoted(sorted(results))}. Export only one.")
    layers = _layers(trace, trace.forms[results[0]])
    last, size = layers[-1], len(layers[-1].biases)
    if any(each.activation is Activation.SOFTMAX for each in layers[:-1]):
        raise NetworkError("it uses the operator Softmax before its last layer.")
    is_choice = last.activation is Activation.SOFTMAX or (
        last.activation is Activation.SIGMOID and size == 1
    )
    labels = trace.labels or range(max(size, 2))
    answers = trace.values[results[0]].reshape(len(trace.rows), -1)[:, -size:].astype(np.float64)
    if any(node.op_type == "LogSoftmax" for node in model.graph.node):
        answers = np.exp(answers)
    (centre, spread), picture = _standard(trace), _picture(trace)
    dense = DenseNetwork(
        name=name,
        layers=layers,
        input_names=[e.name for e in trace.inputs] if len(trace.inputs) == len(centre) > 1 else (),
        classes=[*map(cell_text, labels)] if is_choice else (),
        notation=Notation(),
        centre=centre,
        spread=spread,
        bounds=_pixel_bounds(centre, spread) if picture else None,
        answers=answers,
        picture=picture,
    )
    found = dense.as_project(None, None).predictor.run(trace.rows)[:, -size:]
    if not np.allclose(found, answers, atol=TOLERANCE * np.abs(answers).max()):
        raise NetworkError("as dense layers it gives other answers, so it must mix up its rows.")
    return dense


def _layers(trace: Trace, result: Floats) -> list[Layer]:
    """An output that only passes on the last layer's values adds no layer."""
    ending, count = trace.layer_of(result, Activation.LINEAR), len(trace.layers)
    if count and list(ending.weights) == [count]:
        matrix = ending.weights[count]
        is_copy = np.array_equal(matrix, np.eye(len(matrix))) and not ending.biases.any()
        # scikit-learn gives two classes as 1 − p and p.
        if is_copy or (matrix.tolist(), ending.biases.tolist()) == ([[-1, 1]], [1, 0]):
            return trace.layers
    return [*trace.layers, ending]


def _picture(trace: Trace) -> Shape | None:
    """Its rows and columns, if the input is a grid with one channel."""
    match [[side for side in shape if side > 1] for shape in trace.row_shapes]:
        case [[rows, columns]] if min(rows, columns) >= SMALLEST_SIDE:
            return rows, columns
    return None


def _pixel_bounds(centre: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """From 0 to what it divides them by or, if it centres them, to the likelier of 1 and 255."""
    brightest = (255.0 if centre.max() > 1 else 1.0) if centre.any() else spread.max()
    return np.zeros_like(centre), np.full_like(centre, brightest)


def _standard(trace: Trace) -> tuple[Floats, Floats]:
    """The centre and spread by which it scales its inputs, or else those of standard scores."""
    width = trace.rows.shape[1]
    if trace.scaled_inputs is not None and trace.scaled_inputs.size == (width + 1) * width:
        form = trace.scaled_inputs.reshape(width + 1, width)
        slopes = np.diag(form[1:] - form[0])
        if slopes.all():
            return -form[0] / slopes, np.abs(1 / slopes)
    return np.zeros(width), np.ones(width)
