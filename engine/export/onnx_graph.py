"""The .onnx export: a vector for each column in, a vector for each answer out, all in float64."""

import re
from itertools import count
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from neuropad.engine.base.errors import FileError
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.export.categories import UNSEEN, by_code, code_of, codes
from neuropad.engine.export.description import Description, Input, Layer, Source, Step, describe
from neuropad.engine.export.formats import Options
from neuropad.engine.export.spellings import SPELLINGS
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.project import Project

OPSET, ML_OPSET, IR_VERSION = 20, 2, 9  # the first with operators that split and match text
MOST_ALTERNATIVES = 500  # in one pattern
ISO_DATE = r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([ T]\d\d:.*)?"
DOUBLE, STRING = TensorProto.DOUBLE, TensorProto.STRING
ACROSS = np.array([1])


class _Graph:
    def __init__(self, taken: set[str]) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._names = (name for number in count() if (name := f"_{number}") not in taken)

    def __call__(self, operator: str, *inputs: object, outputs: int = 1, **attributes: Any) -> str:
        """Add a node. An input is the name of a value, or else a constant."""
        given = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        names = [next(self._names) for _ in range(outputs)]
        self.nodes.append(helper.make_node(operator, given, names, **attributes))
        return names[0]

    def constant(self, value: object) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), next(self._names)))
        return self.constants[-1].name

    def finite(self, value: str) -> str:
        """NaN in place of infinity."""
        return self("Add", value, self("Mul", value, 0.0))

    def pick(self, matrix: str, place: int) -> str:
        return self("Gather", matrix, np.int64(place), axis=1)


def write(project: Project, options: Options) -> bytes:
    model = describe(project)
    columns = {column.name: column for column in model.sources}
    for name in columns.keys() & model.answers:
        raise FileError(f"In ONNX, “{name}” cannot name both a column and an answer. Rename it.")
    node = _Graph({*columns, *model.answers})
    read = {name: _read(node, model, column) for name, column in columns.items()}
    numbers = [node("Unsqueeze", _input(node, n, columns, read), ACROSS) for n in model.inputs]
    fill, centre, scale = np.array([(n.fill, n.centre, n.scale) for n in model.inputs]).T
    raw = node("Concat", *numbers, axis=1)
    values = [node("Div", node("Sub", node("Where", node("IsNaN", raw), fill, raw), centre), scale)]
    for layer in model.layers():
        values.append(_layer(node, layer, values))
    for value, name in zip(_answers(node, model, values[-1]), model.answers, strict=True):
        node.nodes.append(helper.make_node("Identity", [value], [name]))

    def vector(name: str, is_text: bool) -> Any:
        return helper.make_tensor_value_info(name, STRING if is_text else DOUBLE, ["rows"])

    graph = helper.make_graph(
        node.nodes,
        "neuropad",
        [vector(name, column.kind is not ColumnKind.NUMBER) for name, column in columns.items()],
        [vector(name, bool(model.classes) and not at) for at, name in enumerate(model.answers)],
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


def _read(node: _Graph, model: Description, column: Source) -> dict[str, str]:
    """A date's parts by name. Under "", a number or a category's code."""
    if column.kind is ColumnKind.DATE:
        return _date_parts(node, column)
    if column.kind is ColumnKind.CATEGORY:
        return {"": _category(node, model, column)}
    number = node.finite(column.name)
    for marker in column.missing_numbers:
        number = node("Where", node("Equal", number, marker), np.nan, number)
    return {"": number}


def _category(node: _Graph, model: Description, column: Source) -> str:
    exact, loose = codes(model, column)
    texts = node("Unique", column.name, outputs=3)  # so that each pattern sees each text once
    places = node.nodes[-1].output[2]
    code = node(
        "LabelEncoder",
        texts,
        domain="ai.onnx.ml",
        keys_strings=list(exact),
        values_int64s=list(exact.values()),
        default_int64=UNSEEN,
    )
    twins = {text: own for text, own in exact.items() if loose.get(text.lower()) != own}
    for flags, spelled in (("", twins), ("(?i)", loose)):
        for own, spellings in by_code(spelled).items():
            for start in range(0, len(spellings), MOST_ALTERNATIVES):
                choices = "|".join(map(_pattern, spellings[start : start + MOST_ALTERNATIVES]))
                fits = node("RegexFullMatch", texts, pattern=rf"{flags}\s*(?:{choices})\s*")
                first = node("And", fits, node("Equal", code, np.int64(UNSEEN)))
                code = node("Where", first, np.int64(own), code)
    return node("Gather", code, places)


def _pattern(text: str) -> str:
    return re.sub(r"[^\w ]", lambda found: rf"\x{{{ord(found[0]):x}}}", text)


def _date_parts(node: _Graph, column: Source) -> dict[str, str]:
    def text(words: str) -> str:
        return node.constant(np.array(words, dtype=object))

    def split(whole: str, mark: str, *places: int) -> list[str]:
        """Padded, and with a spare row, so that every piece is there even for no rows."""
        spare = np.array([mark.join("000")], dtype=object)
        padded = node("Concat", node("StringConcat", whole, text(f"{mark}0")), spare, axis=0)
        pieces = node("StringSplit", padded, delimiter=mark, maxsplit=3, outputs=2)
        return [node("Slice", node.pick(pieces, place), [0], [-1]) for place in places]

    def floor(value: str, divisor: float) -> str:
        whole = node("Cast", node("Div", value, divisor), to=TensorProto.INT64)
        return node("Cast", whole, to=DOUBLE)

    valid = node("RegexFullMatch", column.name, pattern=ISO_DATE)
    for marker in column.missing:
        marked = node("RegexFullMatch", column.name, pattern=_pattern(marker))
        valid = node("And", valid, node("Not", marked))
    *year_month, rest = split(node("Where", valid, column.name, text("2000-01-01")), "-", 0, 1, 2)
    first, after_space = split(split(rest, ":", 0)[0], " ", 0, 1)
    day_text, after_t = split(first, "T", 0, 1)
    year, month, day, *hours = (
        node("Cast", each, to=DOUBLE) for each in (*year_month, day_text, after_space, after_t)
    )
    # Zeller's congruence, in which January and February end the year before.
    early = node("Where", node("Less", month, 3.0), 1.0, 0.0)
    y, m = node("Sub", year, early), node("Sum", month, node("Mul", early, 12.0), 1.0)
    leaps = node("Sub", node("Add", floor(y, 4.0), floor(y, 400.0)), floor(y, 100.0))
    days = node("Sum", day, floor(node("Mul", m, 13.0), 5.0), y, leaps, 5.0)
    weekday = node("Sub", days, node("Mul", floor(days, 7.0), 7.0))
    parts = {"year": year, "month": month, "day": day, "weekday": weekday}
    parts["hour"] = node("Add", *hours)
    return {name: node("Where", valid, part, np.nan) for name, part in parts.items()}


def _input(
    node: _Graph, neuron: Input, columns: dict[str, Source], read: dict[str, dict[str, str]]
) -> str:
    def formula(step: float | str | Step) -> str:
        if isinstance(step, Step):
            return node.finite(SPELLINGS[step.apply].onnx(node, *map(formula, step.to)))
        return read[step][""] if isinstance(step, str) else node.constant(step)

    if neuron.formula is not None:
        return formula(neuron.formula)
    value = read[neuron.column][neuron.part]
    if neuron.categories:
        code = np.int64(code_of(columns[neuron.column], neuron))
        return node("Cast", node("Equal", value, code), to=DOUBLE)
    return value


def _layer(node: _Graph, layer: Layer, values: list[str]) -> str:
    heard = node("Concat", *(values[depth] for depth in layer.reads), axis=1)
    sums = node("Add", node("MatMul", heard, layer.weight.T), layer.bias)
    activations = [unit.activation for unit in layer.units]
    if activations[0] is Activation.SOFTMAX:
        return node("Softmax", sums, axis=1)
    result = ""
    for each in dict.fromkeys(activations):
        value = SPELLINGS[each].onnx(node, sums)
        result = node("Where", [a is each for a in activations], value, result) if result else value
    return result


def _answers(node: _Graph, model: Description, ends: str) -> list[str]:
    centre, scale = np.array([(each.centre, each.scale) for each in model.outputs]).T
    given = node("Add", node("Mul", ends, scale), centre)
    found = [node.pick(given, place) for place in range(len(model.outputs))]
    if not model.classes:
        return found
    if len(found) == 1:
        other = node("Sub", 1.0, found[0])
        found = [found[0] if name == model.positive else other for name in model.classes]
    if model.positive is None:
        chosen = node("ArgMax", ends, axis=1, keepdims=0)
    else:
        place = model.classes.index(model.positive)
        short = node("Less", found[place], model.cutoff)
        chosen = node("Where", short, np.int64(1 - place), np.int64(place))
    return [node("Gather", np.array(model.classes, dtype=object), chosen), *found]
