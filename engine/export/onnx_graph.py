"""The .onnx export: a vector for each column in, a vector for each answer out, all in float64."""

from typing import Any

import numpy as np
import pandas as pd
from onnx import helper

from neuropad.engine.base.errors import FileError
from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.convert import as_numbers
from neuropad.engine.data.encoding import Coding
from neuropad.engine.export.cells import NUMBER, TEXT, cell_reading
from neuropad.engine.export.cells.numbers import group_marks, is_plain, unmarked
from neuropad.engine.export.definition import SUM, define
from neuropad.engine.export.description import Layer
from neuropad.engine.export.formats import Options
from neuropad.engine.export.onnx_printer import DOUBLE, STRING, Graph, OnnxPrinter
from neuropad.engine.expressions.tree import MISSING, F, call, variables
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.project import Project

OPSET, ML_OPSET, IR_VERSION = 20, 4, 9  # the first with operators that split and match text


def write(project: Project, options: Options) -> bytes:
    definition = define(project)
    model, table = definition.model, project.data.table
    is_text = {c.column.name: _takes_text(c.column, table) for c in definition.columns.values()}
    for name in is_text.keys() & model.answers:
        raise FileError(f"In ONNX, “{name}” cannot name both a column and an answer. Rename it.")
    node = Graph({*is_text, *model.answers})
    printer, columns, flags = OnnxPrinter(node), {}, []
    for column, coding in definition.columns.items():
        if is_text[column.name]:
            columns[column], *flag = _read_text(node, printer, coding, column.read_as)
            flags += flag
        else:
            number = unmarked(coding.column.notation, call(F.FINITE, NUMBER))
            (columns[column],) = printer.print_all([number], {NUMBER: column.name})

    values = [node.stack(printer.print_all(definition.inputs, columns))]
    for layer in model.layers():
        values.append(_layer(node, printer, layer, values))
    ends = {each: node.column(values[-1], place) for place, each in enumerate(definition.outputs)}
    roots = [each.definition for each in definition.answers]
    read = set(variables(*roots))
    ends |= {
        v: node.column(values[0], at) for at, v in enumerate(model.input_variables) if v in read
    }
    answers = printer.print_all(roots, ends | columns)
    is_unreadable = flags and node("Less", 0.0, node("Sum", *flags))
    for answer, value in zip(definition.answers, answers, strict=True):
        if is_unreadable:
            nothing = node.constant("" if answer.definition.type is str else np.nan)
            value = node("Where", is_unreadable, nothing, value)
        node.nodes.append(helper.make_node("Identity", [value], [answer.name]))

    def vector(name: str, is_text: bool) -> Any:
        return helper.make_tensor_value_info(name, STRING if is_text else DOUBLE, ["rows"])

    graph = helper.make_graph(
        node.nodes,
        "neuropad",
        [vector(name, is_text[name]) for name in is_text],
        [vector(each.name, each.definition.type is str) for each in definition.answers],
        node.constants,
    )
    sets = [helper.make_opsetid("", OPSET), helper.make_opsetid("ai.onnx.ml", ML_OPSET)]
    whole = helper.make_model(
        graph,
        opset_imports=sets,
        ir_version=IR_VERSION,
        producer_name="Neuropad",
        doc_string=model.about,
    )
    return bytes(whole.SerializeToString())


def _takes_text(column: Column, table: pd.DataFrame) -> bool:
    """Numbers come as text too if the file wrote them in a way of its own.

    But an input has one type, so where the text 1.234 could be either number, it stays float64.
    """
    if column.kind is not ColumnKind.NUMBER or is_plain(column.notation):
        return column.kind is not ColumnKind.NUMBER
    if "." not in group_marks(column.notation):
        return True
    if column.name not in table:
        return False
    numbers = as_numbers(table[column.name], column)
    return np.allclose(numbers, numbers.round(2), rtol=0, atol=1e-6, equal_nan=True)


def _read_text(node: Graph, printer: OnnxPrinter, coding: Coding, kind: str) -> list[str]:
    """Each different text is read once. A spare row keeps the steps from meeting no rows at all."""
    notation = coding.column.notation
    padded = node("Concat", coding.column.name, np.array([""], object), axis=0)
    texts, _, places = node.several("Unique", 3, padded)
    places = node("Slice", places, [0], [-1])
    # A caller may have turned true numbers into text, with a decimal point.
    is_pointed = notation.decimal == "," and "." not in group_marks(notation)
    reading = cell_reading(coding, kind, call(F.NUMBER, TEXT) if is_pointed else MISSING)
    return [
        node("Gather", each, places) for each in printer.print_all(reading.parts, {TEXT: texts})
    ]


def _layer(node: Graph, printer: OnnxPrinter, layer: Layer, values: list[str]) -> str:
    heard = node("Concat", *(values[depth] for depth in layer.reads), axis=1)
    sums = node("Add", node("MatMul", heard, layer.weight.T), layer.bias)
    activations = [unit.activation for unit in layer.units]
    if activations[0] is Activation.SOFTMAX:
        return node("Softmax", sums, axis=1)
    result = ""
    for each in dict.fromkeys(activations):
        (value,) = printer.print_all([each.facts.formula(SUM)], {SUM: sums})
        result = node("Where", [a is each for a in activations], value, result) if result else value
    return result
