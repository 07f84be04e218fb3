"""Small ONNX files, written node by node."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

RANDOM = np.random.default_rng(0)


def numbers(*shape):
    return RANDOM.normal(size=shape).astype(np.float32) / 2


def written(path, steps, shape=("rows", 4), outputs=("y",)):
    """A step is an operator, its operands, its result and its attributes."""
    nodes, constants = [], []
    for operator, operands, result, *attributes in steps:
        names = []
        for each in operands:
            if not isinstance(each, str):
                constants.append(numpy_helper.from_array(np.asarray(each), f"c{len(constants)}"))
            names.append(each if isinstance(each, str) else constants[-1].name)
        domain = "ai.onnx.ml" if operator in ("Scaler", "ArrayFeatureExtractor") else ""
        nodes.append(
            helper.make_node(operator, names, [result], domain=domain, **dict(*attributes))
        )
    given = [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)]
    graph = helper.make_graph(
        nodes, "net", given, [*map(helper.make_empty_tensor_value_info, outputs)], constants
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    onnx.save(onnx.shape_inference.infer_shapes(model), path / "net.onnx")
    return path / "net.onnx"


def linear(source, result, fan_in, size):
    return "Gemm", [source, numbers(size, fan_in), numbers(size)], result, {"transB": 1}
