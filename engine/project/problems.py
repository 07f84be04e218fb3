"""What stands between a project and training, each with its way out."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product, starmap

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.data.encoding import Encoding
from neuropad.engine.network import binding
from neuropad.engine.network.graph import Network, check_size, reach
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.project import Project


@dataclass(frozen=True)
class Problem:
    message: str
    neurons: tuple[int, ...] = ()  # where to mark it on the canvas
    remedy: str = ""  # the label of `fix`
    fix: Callable[[Project], Project] | None = None


def data_problem(project: Project) -> Problem | None:
    data, encoding = project.data, project.data.encoding
    if data.table.empty:
        return Problem("There are no rows to learn from. Open a table or pick built-in data.")
    if not encoding.targets:
        return Problem("No column is the target. Choose the column to predict.")
    target = encoding.targets[0].name
    if not data.row_weights.any():
        return Problem("No row has a weight above 0. Use another column as row weights, or none.")
    if len(data.test_rows) and not len(data.training_rows):
        return Problem("Every row is a test row. Press Randomise to divide the rows afresh.")
    if not len(data.training_rows):
        return Problem(f"No training row has a value for “{target}”. Choose another target.")
    if found := _lone_class(encoding):
        return found
    if not encoding.inputs:
        reasons = "".join(f" “{c.name}”: {c.reason}." for c in data.columns[:5] if c.reason)
        return Problem(f"No column is used as an input.{reasons}".replace("..", "."))
    return None


def _lone_class(encoding: Encoding) -> Problem | None:
    if len(encoding.classes) != 1:
        return None
    return Problem(
        f"Every row of “{encoding.targets[0].name}” is “{encoding.classes[0]}”, so there is "
        "nothing to tell apart. Add rows of another class, or choose another target."
    )


def network_problem(project: Project) -> Problem | None:
    network, encoding = project.network, project.data.encoding
    if not network.neurons:
        message = "The canvas is empty. Drag neurons onto it, or build a network."
        return Problem(message, (), "Build a network for this table", Project.built)
    if not network.inputs:
        message = "No input neuron reads a column."
        return Problem(message, (), "Add the inputs", lambda p: _completed(p, Kind.INPUT))
    outputs = tuple(neuron.id for neuron in network.outputs)
    if not outputs:
        message = "No output neuron predicts the target."
        return Problem(message, (), "Add the outputs", lambda p: _completed(p, Kind.OUTPUT))
    if len(encoding.classes) > max(len(outputs), 2):
        absent = binding.unused(network, encoding, Kind.OUTPUT)[0]
        message = f"The class “{absent.detail}” has no output neuron."
        return Problem(message, outputs, "Add the outputs", lambda p: _completed(p, Kind.OUTPUT))
    if any(neuron.muted for neuron in network.outputs):
        return Problem("An output is muted.", outputs, "Unmute the outputs", _unmuted)
    if not any(neuron.id in network.live for neuron in network.inputs):
        if _has_path(network):
            message = "Every path from an input to an output runs through a muted neuron."
            return Problem(message, outputs, "Unmute all neurons", _unmuted)
        message = "No path leads from an input to an output. Connect them."
        return Problem(message, outputs, "Connect layers", connect_layers)
    return _lone_class(encoding)


def problem(project: Project) -> Problem | None:
    """The first thing that blocks training. Stray neurons never do."""
    return data_problem(project) or network_problem(project)


def require_none(found: Problem | None) -> None:
    if found:
        raise NetworkError(found.message)


def columns_on_canvas(project: Project) -> list[list[int]]:
    """The layers as the eye sees them: inputs, hidden neurons by how far right, outputs."""
    network = project.network
    columns: list[list[int]] = []
    for neuron in sorted(network.hidden, key=lambda n: project.positions[n.id][0]):
        if (
            not columns
            or project.positions[neuron.id][0] > project.positions[columns[-1][0]][0] + 60
        ):
            columns.append([])
        columns[-1].append(neuron.id)
    first, last = ([n.id for n in layer] for layer in (network.layers[0], network.layers[-1]))
    return [column for column in (first, *columns, last) if column]


def connect_layers(project: Project) -> Project:
    """Each column on the canvas fully connected to the next, short of closing a loop."""
    return _joined(project, columns_on_canvas(project))


def _joined(project: Project, layers: list[list[int]]) -> Project:
    network = project.network

    def is_filters(layer: list[int]) -> bool:
        """They read their patches already, and would be no filters if they read everything."""
        neurons = map(network.__getitem__, layer)
        return all(n.cell and n.kind is Kind.HIDDEN and network.sources[n.id] for n in neurons)

    pairs = [(left, right) for left, right in pairwise(layers) if not is_filters(right)]
    check_size(len(network.neurons), sum(len(left) * len(right) for left, right in pairs))
    try:
        network = network.connect(Keys.joined(starmap(Keys.between, pairs)))
    except NetworkError:  # some connection runs backwards, so each new one must be looked at
        for left, right in pairs:
            below = {target: reach([target], network.targets) for target in right}
            network = network.connect(p for p in product(left, right) if p[0] not in below[p[1]])
    return project.with_network(network)


def _completed(project: Project, kind: Kind) -> Project:
    network, encoding = project.network, project.data.encoding
    features = binding.unused(network, encoding, kind)
    if kind is Kind.OUTPUT:
        features = [feature for feature in features if feature in encoding.usual_outputs]
    for neuron in network.neurons:
        if features and neuron.kind is kind and not neuron.feature:
            network = network.change([neuron.id], feature=features.pop(0))
    completed = project.with_network(binding.add_alike(network, kind, features))
    layers = columns_on_canvas(completed)
    if _has_path(completed.network) or len(layers) < 2:
        return completed
    return _joined(completed, layers[:2] if kind is Kind.INPUT else layers[-2:])


def _has_path(network: Network) -> bool:
    reached = reach((neuron.id for neuron in network.inputs), network.targets)
    return any(neuron.id in reached for neuron in network.outputs)


def _unmuted(project: Project) -> Project:
    return project.with_network(project.network.change(project.network.by_id, muted=False))


def map_problem(project: Project) -> str | None:
    """Why there is no map: it needs a network that gives a whole answer."""
    found = network_problem(project)
    return found.message if found else None
