"""What the editor does to a network. Each edit is a pure function that keeps what was learned."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from neuropad.engine.base.arrays import Flags
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.cells.columns import Role
from neuropad.engine.data.features import Feature
from neuropad.engine.editing import arranging
from neuropad.engine.editing.column_roles import with_role
from neuropad.engine.network import binding, layout
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Key, Network, check_size, reach
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.layout import Point
from neuropad.engine.network.neuron import Kind
from neuropad.engine.network.pixels import with_cells
from neuropad.engine.network.scaling import UNSCALED
from neuropad.engine.project.problems import columns_on_canvas
from neuropad.engine.project.project import Project

LAYER_SIZE = 4


def added(project: Project, kind: Kind, at: Point | None = None, many: bool = False) -> Project:
    """With one more neuron or, if `many`, a hidden layer or all the missing inputs or outputs.

    With no place given, they go where such neurons belong.
    """
    network, encoding = project.network, project.data.encoding
    if kind is Kind.HIDDEN:
        return _placed(project, kind, [None] * (LAYER_SIZE if many else 1), at)
    features = binding.unused(network, encoding, kind)
    if not many:
        return _placed(project, kind, [next(iter(features), None)], at)
    if kind is Kind.OUTPUT:
        features = _wanted_outputs(project)
    if not features:
        raise _nothing_left(project, kind)
    return _placed(project, kind, features, at)


def with_column(project: Project, name: str, at: Point | None = None) -> Project:
    """With the neurons that a column still lacks. A column that was left out becomes an input."""
    roles = {column.name: column.role for column in project.data.columns}
    if name not in roles:
        raise NetworkError(f"This table has no column “{name}”.")
    if roles[name] not in (Role.INPUT, Role.TARGET):
        used = project.with_columns(with_role(project, name, Role.INPUT))
        # Among other inputs it has been given neurons already, wired as they are.
        if made := [n for n in used.network.inputs if n.feature and n.feature.column == name]:
            kept = {each: project.positions[each] for each in project.network.by_id}
            return used.moved(kept | layout.stack(layout.usual_piles(made), *at)) if at else used
        project = used
    kind = Kind.OUTPUT if roles[name] is Role.TARGET else Kind.INPUT
    unused = binding.unused(project.network, project.data.encoding, kind)
    wanted = _wanted_outputs(project) if kind is Kind.OUTPUT else unused
    if features := [feature for feature in wanted if feature.column == name]:
        return _placed(project, kind, features, at)
    raise NetworkError(f"“{name}” is already on the canvas.")


def rebound(project: Project, neuron_id: int, feature: Feature) -> Project:
    """With this input or output standing for `feature`. One that did so takes its old one."""
    network, neuron = project.network, project.network[neuron_id]
    if neuron.feature == feature:
        return project
    plain = feature.untreated  # a column's curve and its plain number count as one
    holders = [n.id for n in network.neurons if n.feature and n.feature.untreated == plain]
    swapped = network.change(holders, feature=neuron.feature)
    return project.with_network(swapped.change([neuron_id], feature=feature))


def features_for(project: Project, kind: Kind) -> Sequence[Feature]:
    """What a neuron of this kind can stand for: the usual inputs, and any others in use."""
    encoding, network = project.data.encoding, project.network
    if kind is not Kind.INPUT:
        return encoding.outputs if kind is Kind.OUTPUT else ()
    usual = encoding.inputs_for(binding.has_hidden(network))
    return tuple(dict.fromkeys((*usual, *network.input_features)))


def activations_for(project: Project, ids: Collection[int]) -> list[Activation]:
    """Those that all these neurons could take. An output's must suit its target."""
    network = project.network
    outputs = [neuron for neuron in network.neurons if neuron.kind is Kind.OUTPUT]
    hidden = [neuron for neuron in network.hidden if neuron.id in ids][:1]  # it speaks for all
    few = Network((*hidden, *outputs), next_id=network.next_id)

    def holds(activation: Activation) -> bool:
        tried = few.change(ids, activation=activation)
        return binding.settled(tried, project.data.encoding) is tried

    return [] if few.by_id.keys().isdisjoint(ids) else list(filter(holds, Activation))


def changed(project: Project, ids: Collection[int], **fields: Any) -> Project:
    network = project.network.change(ids, **fields)
    return project if network == project.network else project.with_network(network)


def removed(project: Project, ids: Collection[int] = (), cut: Collection[Key] = ()) -> Project:
    return project.with_network(project.network.remove(ids, cut)) if ids or cut else project


def parameters_of(network: Network, ids: Collection[int], keys: Collection[Key] = ()) -> Flags:
    """Marks the `keys`, and each neuron's weights and bias. An input's are those that leave it."""
    inputs = network.marking(each for each in ids if network[each].kind is Kind.INPUT)
    sources, targets = network.ends.T
    theirs: Flags = inputs[sources] | network.marking(ids)[targets]
    return theirs | network.parameters.among(keys)


def frozen(project: Project, keys: Collection[Key], on: bool) -> Project:
    return project.with_network(project.network.freeze(keys, on))


def open_targets(network: Network, sources: Collection[int]) -> dict[int, int]:
    """The neurons that these could feed, all at once, and how many connections each would gain."""
    senders = [each for each in sources if network[each].kind is not Kind.OUTPUT]
    upstream = reach(senders, network.sources)
    starts, ends = network.ends.T
    had = np.bincount(ends[network.marking(senders)[starts]], minlength=network.next_id)
    return {
        neuron.id: gain
        for neuron in network.neurons
        if neuron.kind is not Kind.INPUT
        and neuron.id not in upstream
        and (gain := len(senders) - had.item(neuron.id))
    }


def wiring_refusal(
    network: Network, sources: Collection[int], targets: Collection[int]
) -> str | None:
    """Why none of `targets` can be fed by `sources`, or None if one can."""
    if not open_targets(network, sources).keys().isdisjoint(targets):
        return None
    target = min(targets)
    downstream = reach([target], network.targets)
    return network.refusal(min(downstream.intersection(sources) or sources), target)


def wired(project: Project, sources: Collection[int], targets: Collection[int]) -> Project:
    """With every source connected to every target that it may feed."""
    network = project.network
    if reason := wiring_refusal(network, sources, targets):
        raise NetworkError(reason)
    starts = [each for each in sorted(sources) if network[each].kind is not Kind.OUTPUT]
    ends = sorted(open_targets(network, sources).keys() & targets)
    check_size(len(network.neurons), len(starts) * len(ends))
    return project.with_network(network.connect(Keys.between(starts, ends)))


def extended(project: Project, sources: Collection[int], at: Point) -> Project:
    """With a new hidden neuron that `sources` feed."""
    return wired(added(project, Kind.HIDDEN, at), sources, [project.network.next_id])


def spliced(project: Project, key: Key, neuron_id: int) -> Project:
    """With a connection led through an unconnected hidden neuron.

    Where the weights are worth keeping the neuron becomes linear, which alone passes a value on
    unchanged. A tie goes with the second half.
    """
    (source, target), network = key, project.network
    first, second = (source, neuron_id), (neuron_id, target)
    rewired = network.remove(connections=[key]).connect([first, second])
    tie = network.parameters[network.with_tied(network.parameters.among([key]))]
    rewired = rewired.tie([second, *(tie - {key})]) if len(tie) > 1 else rewired
    if project.is_fresh:
        return project.with_network(rewired)
    passing = rewired.change([neuron_id], activation=Activation.LINEAR, has_bias=True, muted=False)
    result = project.with_network(passing)
    if len(tie) > 1:  # the weight must stay what it is, so the first half passes the value as it is
        origins = result.network.origins(network)
        origins[result.network.index[second]] = network.index[key]
        weights = np.append(project.original_weights, 0.0)[origins]
        weights[[result.network.index[each] for each in (first, (BIAS, neuron_id))]] = 1, 0
        return result.with_weights_at(result.network.parameters, weights, original=True)
    centre, scale = result.scaling.by_neuron.get(source, UNSCALED)
    centre *= network[target].has_bias
    weight = project.original_weights[network.index[key]]
    values = {first: 1 / scale, (BIAS, neuron_id): -centre / scale, second: weight * scale}
    if network[target].has_bias:
        bias = project.original_weights[network.index[BIAS, target]]
        values[BIAS, target] = bias + weight * centre
    return result.with_weights(values, original=True)


def grown(project: Project, layer: Sequence[int]) -> Project:
    """With one more neuron in this layer, connected as the others are."""
    network, last = project.network, project.network[max(layer)]
    new, feature = network.next_id, None
    if last.kind is not Kind.HIDDEN:
        feature = next(iter(binding.unused(network, project.data.encoding, last.kind)), None)
        if feature is None:
            raise _nothing_left(project, last.kind)
    below = reach(layer, network.targets)
    ours, (starts, ends) = network.marking(layer), network.ends.T
    sources = set(np.bincount(starts[ours[ends]]).nonzero()[0].tolist()) - {BIAS, *below}
    targets = set(np.bincount(ends[ours[starts]]).nonzero()[0].tolist()) - set(layer)
    alike = {"has_bias": last.has_bias, "member": last.member}
    network = network.add(last.kind, last.activation, feature=feature, **alike)
    network = network.connect(
        [(source, new) for source in sorted(sources)] + [(new, t) for t in sorted(targets)]
    )
    placed = arranging.joining(project, layer, [network[new]])
    return arranging.widened(project, project.with_network(network, placed), placed[new][0])


def shrunk(project: Project, layer: Sequence[int]) -> Project:
    """Without the neuron of this layer that has least say, or else the newest."""
    network = project.network
    if len(layer) == 1:
        raise NetworkError("That is the layer’s last neuron. To remove it, press Delete.")
    say = np.bincount(network.ends[:, 0], project.weights**2, network.next_id)
    if project.is_fresh or network[layer[0]].kind is not Kind.HIDDEN:
        say[:] = 0
    gone = min(layer, key=lambda each: (0 if network[each].muted else say[each], -each))
    rest = arranging.piles_of(project, set(layer) - {gone})
    placed = layout.restacked(rest, layer, project.positions)
    return project.with_network(network.remove([gone]), placed)


def weakest(project: Project, share: float) -> Keys:
    """That share of the connections, by size. Frozen ones and each neuron's strongest stay.

    A tie goes whole or not at all.
    """
    network = project.network
    count = len(network.connections)
    sizes, targets = np.abs(project.weights[:count]), network.ends[:count, 1]
    greatest = np.zeros(network.next_id)
    np.maximum.at(greatest, targets, sizes)
    tied = np.flatnonzero(sizes == greatest[targets])
    strongest = np.full(network.next_id, count)
    np.minimum.at(strongest, targets[tied], tied)
    spare = ~network.is_frozen[:count]
    spare[strongest[strongest < count]] = False
    places, wanted = np.flatnonzero(spare), round(share * count)
    if wanted < len(places):
        spare[places[np.argpartition(sizes[places], wanted)[wanted:]]] = False
    staying = np.append(~spare, np.ones(len(network.parameters) - count, bool))
    return network.connections[~network.with_tied(staying)[:count]]


def _placed(
    project: Project, kind: Kind, features: Sequence[Feature | None], at: Point | None
) -> Project:
    network, activation = project.network, Activation.LINEAR
    if kind is Kind.HIDDEN:
        used = Counter(n.activation for n in network.hidden if n.activation is not activation)
        activation = max(used, key=used.__getitem__, default=Activation.TANH)
    for feature in features:
        network = network.add(kind, activation, feature=feature)
    new = with_cells(network, project.data.encoding.image).neurons[-len(features) :]
    alike = [layer for layer in columns_on_canvas(project) if network[layer[0]].kind is kind]
    alike = [layer for layer in alike if kind is not Kind.HIDDEN or not network[layer[0]].cell]
    placed: layout.Positions
    if at:
        placed = layout.stack(layout.usual_piles(new), *at)
    elif alike and (kind is not Kind.HIDDEN or len(new) == 1):
        placed = arranging.joining(project, alike[-1], new)
    else:
        placed = arranging.new_column(project, new)
    return project.with_network(network, placed)


def _wanted_outputs(project: Project) -> list[Feature]:
    """The outputs still missing. Either class of two will do."""
    network, encoding = project.network, project.data.encoding
    if len(encoding.classes) == 2 and network.outputs:
        return []
    return [f for f in encoding.usual_outputs if f not in network.output_features]


def _nothing_left(project: Project, kind: Kind) -> NetworkError:
    if not project.data.encoding.targets:
        return NetworkError("Open a table or pick built-in data first, and choose its target.")
    return NetworkError(f"Every {kind} that this table offers is already on the canvas.")
