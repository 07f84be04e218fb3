"""The .py export for PyTorch: the network as modules, and a loop that trains it as set."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report
from neuropad.engine.cells.columns import Role
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.export.definition import define
from neuropad.engine.export.description import exported_predictor, neuron_names
from neuropad.engine.export.formats import Options
from neuropad.engine.export.python_module import Body, PythonModule, listed
from neuropad.engine.export.pytorch_layers import ABSENT, Layers
from neuropad.engine.expressions.tree import Number, Variable, variables
from neuropad.engine.kernels.objective import SOFTENING, column_groups, uses_cross_entropy
from neuropad.engine.network.activation import LARGEST_POWER
from neuropad.engine.network.graph import Network
from neuropad.engine.network.scaling import UNSCALED, scaled
from neuropad.engine.project.problems import data_problem
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import examples, hyperparameters_for
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.auto_settings import settings_by_size
from neuropad.engine.training.run import most_pairs
from neuropad.engine.training.stopping import annealed_epochs

USUAL_ROWS = 1_000  # for a model that has no table
USUAL_STEPS, FEWEST_EPOCHS = 2_000, 10  # where no run and no setting says how long to train


@dataclass(frozen=True, eq=False)
class Tensor:
    """One of the module's parameters."""

    code: str
    places: Ints  # among the network's parameters


def write(project: Project, options: Options) -> bytes:
    definition, network = define(project), project.network
    live, settings = exported_predictor(project).network, _settings(project, options.report)
    outputs = [definition.model.ids[each.neuron] for each in definition.model.outputs]
    ends_in_sums, ending = uses_cross_entropy(network, settings), network[outputs[0]].activation
    image = project.data.encoding.image
    layers = Layers(network, live, outputs, image, settings.dropout, ends_in_sums)
    tensors = [
        Tensor(_code(f"{block.path}.{name}"), places)
        for block in layers.blocks
        for name, places in block.parameters.items()
    ] + [Tensor("shared", layers.shared)] * bool(len(layers.shared))
    modules = [each for block in layers.blocks for each in block.modules]
    module, run = PythonModule(definition), project.run
    weighing = [c.name for c in project.data.encoding.columns if c.role is Role.WEIGHT]
    anneal = annealed_epochs(settings)
    ran = run.epoch and run.history.present_epoch
    return module.filled(
        "pytorch.py.jinja",
        layers=layers,
        classes=set(re.findall(r"(\w+)\(", " ".join(modules))),
        ending=ending.value if ends_in_sums else "",
        left_out=_left_out(network, live),
        settings=settings,
        epochs=ran or settings.epochs or anneal or _usual_epochs(project, settings),
        anneal=anneal,
        is_anneal_given=bool(project.settings.anneal),
        pairs=most_pairs(len(network.parameters)),
        run=run,
        targets=_targets(project, module, outputs, weighing),
        has_weights=bool(weighing),
        is_balanced=settings.balance and bool(definition.model.classes),
        has_effects=any(each.kind is FeatureKind.EFFECT for each in live.input_features),
        has_subjects=project.data.rule.kind == "group"
        and project.data.rule.group in {each.column for each in live.input_features},
        decayed=[*_decayed(project, tensors, settings)],
        **_frozen(project, tensors),
        **_columns(project, layers, settings),
        state=[*_state(project, layers)],
        listed=listed,
        softening=SOFTENING,
        largest_power=LARGEST_POWER,
    )


def _settings(project: Project, report: Report) -> Settings:
    """Those of the run, or else those that a run would begin with."""
    if data_problem(project):
        chosen = project.run.hyperparameters
        return chosen or settings_by_size(project.settings, project.network, USUAL_ROWS)
    return hyperparameters_for(project, examples(project, project.data.training_rows), report)


def _usual_epochs(project: Project, settings: Settings) -> int:
    rows = len(project.data.training_rows) or USUAL_ROWS
    return max(USUAL_STEPS // ceil(rows / (settings.batch or rows)), FEWEST_EPOCHS)


def _left_out(network: Network, live: Network) -> str:
    """Muted neurons, strays, and the edge of a picture that a stride does not reach."""
    counts = {
        "input": len(network.inputs) - len(live.inputs),
        "hidden neuron": len(network.hidden) - len(live.hidden),
    }
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)


def _code(path: str) -> str:
    """“hidden1.0.bias” is model.hidden1[0].bias."""
    return re.sub(r"\.(\d+)", r"[\1]", f"model.{path}")


def _targets(
    project: Project, module: PythonModule, outputs: list[int], weighing: list[str]
) -> Body:
    """What each output should give. The rows' weights, if any, are the last column."""
    encoding, values = project.data.encoding, []
    for neuron in (project.network[each] for each in outputs):
        assert neuron.feature
        value = encoding[neuron.feature.column].definitions[neuron.feature]
        scale = project.scaling.by_neuron.get(neuron.id, UNSCALED)
        values.append(value if scale == UNSCALED else scaled(value, *map(Number, scale)))
    columns = [*variables(*values), *map(Variable, weighing)]
    return module.from_columns(values, {each: encoding[each.name] for each in columns})


def _decayed(project: Project, tensors: list[Tensor], settings: Settings) -> Iterator[str]:
    """Decay counts a tie once, and as a bias only if it holds nothing else."""
    for tensor in tensors:
        held = tensor.places[tensor.places != ABSENT]
        pulled = np.count_nonzero(settings.decay_biases | (held < len(project.network.connections)))
        if pulled:
            yield tensor.code if pulled == len(held) else f"{tensor.code}[:{pulled}]"


def _frozen(project: Project, tensors: list[Tensor]) -> dict[str, object]:
    """The tensors that do not learn at all, and a mask for each that learns in part."""
    learns = {t: (t.places != ABSENT) & ~project.network.is_frozen[t.places] for t in tensors}
    fixed = [t for t in tensors if (learns[t] != (t.places != ABSENT)).any()]
    can_learn = any(map(np.any, learns.values()))  # or else PyTorch refuses to go backward
    whole = [each for each in fixed if can_learn and not learns[each].any()]
    return {
        "frozen": [each.code for each in whole],
        "partly_frozen": {t.code: learns[t].astype(int) for t in fixed if t not in whole},
    }


def _columns(project: Project, layers: Layers, settings: Settings) -> dict[str, object]:
    """For column decay: squared weights, and the table's column that each leads out of, from 1."""
    if not settings.column_decay:
        return {"squares": []}
    groups, squares, columns = np.append(column_groups(project.network), 0), [], []
    for block in layers.blocks:
        found = groups[block.parameters["weight"]].max(axis=0).ravel()
        if found.any():
            flat = ".flatten()" * bool(block.filters)
            squares.append(f"{_code(block.path)}.weight.square().sum(dim=0){flat}")
            columns.append(found)
    if groups[layers.shared].any():
        squares.append("shared.square()")
        columns.append(groups[layers.shared])
    return {"squares": squares, "column_of": np.concatenate([np.zeros(0, int), *columns])}


def _state(project: Project, layers: Layers) -> Iterator[tuple[str, np.ndarray, list[str]]]:
    """Each entry of the state dict, with the names of the neurons that its rows belong to."""
    weights, names = np.append(project.weights, 0.0), neuron_names(project.network)
    for block in layers.blocks:
        rows = [names[each] for each in block.ids]
        values = {name: weights[places] for name, places in block.parameters.items()}
        if "weight_tie" in block.buffers:
            values["shared"] = weights[layers.shared]
        for name, numbers in (values | block.buffers).items():
            yield f"{block.path}.{name}", numbers, rows if numbers.ndim == 2 else []
