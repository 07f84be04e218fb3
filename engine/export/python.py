"""The .py export. Users' text enters it only through `repr`."""

from inspect import getsource
from textwrap import fill

from neuropad.engine.base.arrays import Floats
from neuropad.engine.cells.text import category_key
from neuropad.engine.export.description import Input, Layer, Step, describe, require_within
from neuropad.engine.export.formats import Options
from neuropad.engine.export.spellings import DATE_PARTS, SPELLINGS
from neuropad.engine.export.templates import filled
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.project import Project

MAX_WEIGHTS = 1_000_000


def write(project: Project, options: Options) -> bytes:
    model = describe(project)
    layers = model.layers()
    require_within(sum(each.weight.size for each in layers), MAX_WEIGHTS, "weights", "Python")
    names = ["inputs", *(f"hidden{depth}" for depth in range(1, len(layers))), "outputs"]
    numbers = [_number(neuron) for neuron in model.inputs]
    activations = sorted({unit.activation for unit in model.neurons} - {Activation.SOFTMAX})
    return filled(
        "model.py.jinja",
        model=model,
        kinds={column.kind for column in model.columns if column.role != "target"},
        inputs=zip(model.inputs, numbers, strict=True),
        has_power=any("^" in _operations(neuron.formula) for neuron in model.inputs),
        category_key=getsource(category_key).strip(),
        activations={each.value: SPELLINGS[each].python.format("sums") for each in activations},
        layers=[
            {
                "name": name,
                "line": _layer(layer, name, names),
                "rows": [*zip(layer.units, map(_listed, layer.weight), strict=True)],
                "bias": _listed(layer.bias),
            }
            for layer, name in zip(layers, names[1:], strict=True)
        ],
    )


def _number(neuron: Input) -> str:
    column = f"column[{neuron.column!r}]"
    if neuron.formula is not None:
        return _formula(neuron.formula)
    if neuron.categories:
        single = len(neuron.categories) == 1
        test = (
            f"== {neuron.categories[0]!r}" if single else f"in {{{repr(neuron.categories)[1:-1]}}}"
        )
        return f"[each {test} for each in {column}]"
    if neuron.part:
        return f"[each.{DATE_PARTS[neuron.part].python} if each else np.nan for each in {column}]"
    return column


def _formula(step: float | str | Step) -> str:
    if isinstance(step, Step):
        return f"finite({SPELLINGS[step.apply].python.format(*map(_formula, step.to))})"
    return f"column[{step!r}]" if isinstance(step, str) else repr(step)


def _operations(step: float | str | Step | None) -> set[str]:
    return {step.apply}.union(*map(_operations, step.to)) if isinstance(step, Step) else set()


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
