"""The .py export: a module that needs only NumPy."""

import re
from collections import Counter
from textwrap import fill

from neuropad.engine.base.arrays import Floats
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.numbers import DURATION, PER_DAY
from neuropad.engine.export.cells import NUMBER, TEXT, cell_reading
from neuropad.engine.export.definition import SUM, Definition, define
from neuropad.engine.export.description import Layer, require_within
from neuropad.engine.export.formats import Options
from neuropad.engine.export.python_printer import PythonPrinter
from neuropad.engine.export.templates import filled
from neuropad.engine.expressions import tree
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.project import Project

MAX_WEIGHTS = 1_000_000


def write(project: Project, options: Options) -> bytes:
    definition, printer = define(project), PythonPrinter()
    model = definition.model
    layers = model.layers()
    require_within(sum(each.weight.size for each in layers), MAX_WEIGHTS, "weights", "Python")
    names = ["inputs", *(f"hidden{depth}" for depth in range(1, len(layers))), "outputs"]

    readers, calls = _readers(definition, printer)
    columns = {each: f"column[{place}]" for place, each in enumerate(definition.columns)}
    inputs = printer.print_all(definition.inputs, columns)
    input_steps = printer.take_lines()
    outputs = {each: f"outputs[:, {place}]" for place, each in enumerate(definition.outputs)}
    seen = {each: f"inputs[:, {place}]" for place, each in enumerate(model.input_variables)}
    answers = printer.print_all([each.definition for each in definition.answers], seen | outputs)
    answer_steps = printer.take_lines()
    activations = {
        each.value: printer.print_all([each.facts.formula(SUM)], {SUM: "sums"})[0]
        for each in sorted({unit.activation for unit in model.neurons} - {Activation.SOFTMAX})
    }
    lines = [_layer(layer, name, names) for layer, name in zip(layers, names[1:], strict=True)]
    code = [*readers, *calls, *input_steps, *inputs, *answer_steps, *answers, *lines]
    return filled(
        "model.py.jinja",
        model=model,
        tree=tree,
        used=set(re.findall(r"(\w+)\(", " ".join(code))),
        readers=readers,
        calls=calls,
        input_steps=input_steps,
        inputs=zip(model.inputs, inputs, strict=True),
        answer_steps=answer_steps,
        answers=answers,
        activations=activations,
        tables=printer.tables,
        layers=[
            {
                "name": name,
                "line": line,
                "rows": [*zip(layer.units, map(_listed, layer.weight), strict=True)],
                "bias": _listed(layer.bias),
            }
            for layer, name, line in zip(layers, names[1:], lines, strict=True)
        ],
    )


def _readers(definition: Definition, printer: PythonPrinter) -> tuple[dict[str, str], list[str]]:
    """The name of each function that reads cells, by its body, and a call for each column."""
    readers, calls, counts = dict[str, str](), [], Counter[str]()
    for column, coding in definition.columns.items():
        is_number = column.read_as == ColumnKind.NUMBER
        reading = cell_reading(coding, column.read_as, NUMBER if is_number else tree.MISSING)
        value, *flag = printer.print_all(reading.parts, {TEXT: "text", NUMBER: "number"})
        body = "\n    ".join([*printer.take_lines(), f"return {value}, {flag[0] if flag else 0}"])
        if body not in readers:
            counts[column.read_as] += 1
            readers[body] = f"read_{column.read_as}_{counts[column.read_as]}"
        arguments = f"rows, {column.name!r}, {readers[body]}"
        per_day = PER_DAY.get(coding.column.notation.unit, PER_DAY[DURATION])
        timed = f", per_day={per_day}" * (per_day != PER_DAY[DURATION])
        calls.append(f"numbers({arguments}{timed})" if is_number else f"texts({arguments})")
    return readers, calls


def _layer(layer: Layer, name: str, names: list[str]) -> str:
    reads = [names[depth] for depth in layer.reads]
    heard = reads[0] if len(reads) == 1 else f"np.hstack([{', '.join(reads)}])"
    sums = f"{heard} @ {name.upper()}_WEIGHTS.T + {name.upper()}_BIASES"
    functions = [unit.activation.value for unit in layer.units]
    if len(set(functions)) == 1:
        return f"{functions[0]}({sums})"
    return f"mixed([{', '.join(functions)}], {sums})"


def _listed(numbers: Floats) -> str:
    return fill(repr(numbers.tolist()), 96, subsequent_indent=" " * 5, break_on_hyphens=False)
