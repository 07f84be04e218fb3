"""The .py export: a module that needs only NumPy."""

import numpy as np

from neuropad.engine.export.definition import SUM, define
from neuropad.engine.export.description import Layer, require_within
from neuropad.engine.export.formats import Options
from neuropad.engine.export.python_module import MAX_WEIGHTS, PythonModule, listed
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.project import Project

SMALL_MATRIX = 10_000  # cells


def write(project: Project, options: Options) -> bytes:
    definition = define(project)
    layers = definition.model.layers()
    written = (np.count_nonzero(e.weight) if _is_sparse(e) else e.weight.size for e in layers)
    require_within(int(sum(written)), MAX_WEIGHTS, "weights", "Python")
    names = ["inputs", *(f"hidden{depth}" for depth in range(1, len(layers))), "outputs"]
    module, used = PythonModule(definition), {unit.activation for unit in definition.model.neurons}
    return module.filled(
        "numpy.py.jinja",
        activations={
            each.value: module.printed([each.facts.formula(SUM)], {SUM: "sums"}).values[0]
            for each in sorted(used - {Activation.SOFTMAX})
        },
        has_softmax=Activation.SOFTMAX in used,
        has_mixed=any(len({unit.activation for unit in each.units}) > 1 for each in layers),
        has_sparse=any(map(_is_sparse, layers)),
        layers=[
            {
                "name": name,
                "line": _layer(layer, name, names),
                "opening": f"sparse({len(layer.sources)}, " if _is_sparse(layer) else "np.array(",
                "rows": [*zip(layer.units, _rows(layer), strict=True)],
                "bias": listed(layer.bias),
            }
            for layer, name in zip(layers, names[1:], strict=True)
        ],
    )


def _is_sparse(layer: Layer) -> bool:
    """As a filter layer is, whose matrix would be a million zeros."""
    return layer.weight.size > max(SMALL_MATRIX, 4 * int(np.count_nonzero(layer.weight)))


def _rows(layer: Layer) -> list[str]:
    if not _is_sparse(layer):
        return list(map(listed, layer.weight))
    return [f"({listed(row.nonzero()[0])},\n     {listed(row[row != 0])})" for row in layer.weight]


def _layer(layer: Layer, name: str, names: list[str]) -> str:
    reads = [names[depth] for depth in layer.reads]
    heard = reads[0] if len(reads) == 1 else f"np.hstack([{', '.join(reads)}])"
    sums = f"{heard} @ {name.upper()}_WEIGHTS.T + {name.upper()}_BIASES"
    functions = [unit.activation.value for unit in layer.units]
    if len(set(functions)) == 1:
        return f"{functions[0]}({sums})"
    return f"mixed([{', '.join(functions)}], {sums})"
