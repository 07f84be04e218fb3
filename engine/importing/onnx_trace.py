"""Following an ONNX graph node by node, to find the dense layers in it.

Between two activations, a dense network's tensors are affine in the neurons before them. Such a
tensor is kept as its *form*: a batch whose first row is its value when all those neurons are 0, and
whose row k is its value when only the kth is 1. Any affine operator takes forms to forms just as it
takes rows to rows, so ONNX's own reference code does that, and no operator is written again here.
"""

from itertools import accumulate, pairwise
from math import isclose, prod
from typing import Any

import numpy as np
from onnx import AttributeProto, ModelProto, NodeProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.importing.dense import Layer
from neuropad.engine.network.activation import LEAK, Activation
from neuropad.engine.network.graph import check_size

ACTIVATIONS = {
    "Relu": Activation.RELU,
    "LeakyRelu": Activation.LEAKY_RELU,
    "Sigmoid": Activation.SIGMOID,
    "Tanh": Activation.TANH,
    "Sin": Activation.SINE,
    "Softmax": Activation.SOFTMAX,
    "LogSoftmax": Activation.SOFTMAX,
}
SUMS = {"Add", "Sub", "Sum", "Concat"}  # affine in all of their operands
PRODUCTS = {"Gemm", "MatMul"}
AFFINE = PRODUCTS | {"Mul", "Div", "Neg", "BatchNormalization", "Scaler", "Gather", "Slice"}
RESHAPES = {"Identity", "Dropout", "Cast", "Flatten", "Reshape", "Squeeze", "Unsqueeze"}
DECISIONS = {"ArgMax", "ZipMap"}  # they only name the likeliest class, as Neuropad will
MADE_UP_ROWS = 200


class Trace:
    def __init__(self, model: ModelProto) -> None:
        graph = model.graph
        self._opsets = {each.domain: each.version for each in model.opset_import}
        # What each tensor holds for some made-up rows, which gives the constants and the shapes.
        self.values = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        self.forms: dict[str, Floats] = {}
        self.layers: list[Layer] = []
        self.scaled_inputs: Floats | None = None  # the form that first meets a matrix
        self.decided: dict[str, str] = {}  # the tensor that each decision was taken on
        self.labels: list[Any] = []
        self.inputs = [each for each in graph.input if each.name not in self.values]
        self._make_up_rows()
        for node in graph.node:
            self._follow(node)

    def layer_of(self, form: Floats, activation: Activation) -> Layer:
        """The neurons whose sums are this form."""
        rows = self._padded(form).reshape(self._neurons + 1, -1)
        ends = pairwise(accumulate(self._sizes, initial=1))
        matrices = (rows[first:last] - rows[0] for first, last in ends)
        return Layer({k: m for k, m in enumerate(matrices) if m.any()}, rows[0], activation)

    @property
    def _sizes(self) -> list[int]:
        return [self.rows.shape[1], *(len(layer.biases) for layer in self.layers)]

    @property
    def _neurons(self) -> int:
        return sum(self._sizes)

    def _make_up_rows(self) -> None:
        shapes = [[d.dim_value for d in each.type.tensor_type.shape.dim] for each in self.inputs]
        self._is_batch = len(shapes[0]) > 1 or not shapes[0][0]
        count = (shapes[0][0] or MADE_UP_ROWS) if self._is_batch else 1
        shapes = [shape[self._is_batch :] for shape in shapes]
        self.row_shapes, widths = shapes, [*map(prod, shapes)]
        if not all(widths):
            raise NetworkError("it does not say how many numbers a row of its input has.")
        check_size(sum(widths), 0)
        self.rows = np.random.default_rng(0).normal(size=(count, sum(widths)))
        basis = np.eye(sum(widths) + 1)[:, 1:]
        for each, shape, end in zip(self.inputs, shapes, accumulate(widths), strict=True):
            kind = helper.tensor_dtype_to_np_dtype(each.type.tensor_type.elem_type)
            own = slice(end - prod(shape), end)
            self.rows[:, own] = cells = self.rows[:, own].astype(kind)
            self.values[each.name] = cells.reshape([count] * self._is_batch + shape)
            self.forms[each.name] = basis[:, own].reshape(-1, *shape)

    def _follow(self, node: NodeProto) -> None:
        name, operands = node.op_type, [each for each in node.input if each]
        varying = [each for each in operands if each in self.forms]
        decided = [self.decided[each] for each in operands if each in self.decided]
        if decided or (varying and name in DECISIONS):
            self.decided |= dict.fromkeys(node.output, (decided or varying)[0])
            if name == "ArrayFeatureExtractor":  # scikit-learn looks up its label
                self.labels = self.values[operands[0]].tolist()
            return
        is_one_factor = len(varying) == 1 and (varying == operands[:1] or name == "Mul")
        is_dense = name in {*SUMS, *RESHAPES, *ACTIVATIONS} or (name in AFFINE and is_one_factor)
        has_branches = any(each.type == AttributeProto.GRAPH for each in node.attribute)
        if has_branches or (varying and not is_dense and name != "Shape"):
            raise NetworkError(f"it uses the operator {name}, which is no part of a dense layer.")
        found = self._run(node, {each: self.values[each] for each in operands})
        self.values |= dict(zip(node.output, found, strict=False))
        if varying and is_dense:
            self.forms[node.output[0]] = self._form_after(node, operands)

    def _form_after(self, node: NodeProto, operands: list[str]) -> Floats:
        name, value = node.op_type, self.values[node.output[0]]
        shape = value.shape[self._is_batch :]
        if name in ACTIVATIONS:
            return self._activated(node).reshape(-1, *shape)
        if name in RESHAPES:
            form = self.forms[operands[0]]
            return form.reshape(len(form), *(shape if prod(shape) == form[0].size else [-1]))
        given = {
            each: self._padded(self.forms[each]) if each in self.forms else self._exact(each)
            for each in operands
        }
        if name in PRODUCTS and self.scaled_inputs is None:
            self.scaled_inputs = given[operands[0]]
        return np.asarray(self._run(node, given)[0])

    def _activated(self, node: NodeProto) -> Floats:
        """Adds a layer, and gives the form of its values."""
        if node.op_type == "LeakyRelu":
            slope = next((each.f for each in node.attribute), LEAK)
            if not isclose(slope, LEAK, rel_tol=1e-6):
                raise NetworkError(f"its LeakyRelu has the slope {slope:.3g}, and ours {LEAK}.")
        layer = self.layer_of(self.forms[node.input[0]], ACTIVATIONS[node.op_type])
        self.layers.append(layer)
        check_size(
            self._neurons, sum(m.size for each in self.layers for m in each.weights.values())
        )
        size = len(layer.biases)
        return np.eye(self._neurons + 1, size, size - self._neurons - 1)

    def _padded(self, form: Floats) -> Floats:
        """With a row for each neuron that came after it, and so cannot move it."""
        return np.concatenate([form, form[:1].repeat(self._neurons + 1 - len(form), axis=0)])

    def _exact(self, constant: str) -> np.ndarray:
        value = self.values[constant]
        return value.astype(np.float64) if value.dtype.kind == "f" else value

    def _run(self, node: NodeProto, operands: dict[str, Any]) -> list[Any]:
        results = [helper.make_empty_tensor_value_info(name) for name in node.output if name]
        given = [*map(helper.make_empty_tensor_value_info, operands)]
        graph = helper.make_graph([node], "node", given, results)
        with np.errstate(all="ignore"):
            found = ReferenceEvaluator(graph, self._opsets).run(None, operands)
        return [np.asarray(each) for each in found]
