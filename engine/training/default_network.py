"""The network that a table gets, as far as the user leaves it open."""

from collections.abc import Sequence

from neuropad.engine.data.amounts import amounts, never_negative
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.features import Feature
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.filter_shapes import FilterShape
from neuropad.engine.network.filters import with_filters
from neuropad.engine.network.graph import Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.layered import layered
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.annealing import decays_columns, is_rich
from neuropad.engine.training.pictures import picture_layers, suited_to_rebuild

ROWS_FOR_TWO_LAYERS = 2_000
MANY_ROWS = 5_000
FEW_INPUTS = 50  # without their ramps
MOST_HIDDEN = 80


def default_network(
    data: Dataset,
    settings: Settings,
    hidden: Sequence[int] | None = None,
    activation: Activation | None = None,
    skip: bool = False,
    filters: Sequence[FilterShape] = (),
) -> Network:
    sizes, usual = choose_layers(data, hidden)
    activation = activation or (Activation.RELU if filters else usual)
    inputs = choose_inputs(data, settings, sizes, activation)
    positive = exponential_targets(data, settings, bool(sizes))
    network = layered(inputs, sizes, data.encoding.usual_outputs, activation, skip, positive)
    if data.encoding.is_autoencoder:
        network = suited_to_rebuild(network, data.encoding, settings)
    if not filters:
        return network
    ends = ([neuron.id for neuron in each] for each in (network.inputs, network.outputs))
    network = with_filters(network, data.encoding.image, filters, activation)
    return network.connect(Keys.between(*ends)) if skip else network


def choose_inputs(
    data: Dataset, settings: Settings, hidden: Sequence[int], activation: Activation
) -> tuple[Feature, ...]:
    """Ramps go only where column decay will keep them in check."""
    if not settings.scaling:
        return tuple(feature.untreated for feature in data.encoding.linear_inputs)
    is_treated = bool(hidden)
    if is_treated and activation is Activation.RELU and _is_rich(data) and decays_columns(settings):
        return tuple(f for c in data.encoding.codings if c.inputs for f in (*c.inputs, *c.ramps))
    inputs = data.encoding.inputs_for(is_treated)
    if data.encoding.classes and activation is Activation.TANH:
        # Far beyond the training range its answers level off by themselves.
        treatments = (data.encoding[f.column].treatment for f in inputs)
        pairs = zip(inputs, treatments, strict=True)
        return tuple(f if how.bend or how.fences else f.untreated for f, how in pairs)
    return inputs


def choose_layers(data: Dataset, hidden: Sequence[int] | None) -> tuple[Sequence[int], Activation]:
    """The hidden sizes, unless given, and an activation that suits them."""
    rows = len(data.training_rows)
    if data.encoding.image or data.encoding.is_autoencoder:
        sizes, usual = picture_layers(data.encoding, rows)
        return sizes if hidden is None else hidden, usual
    is_deep = rows >= ROWS_FOR_TWO_LAYERS or (hidden is None and _is_rich(data))
    activation = Activation.RELU if is_deep else Activation.TANH
    if hidden is not None:
        return hidden, activation
    needed = min(2 * len(data.encoding.outputs), MOST_HIDDEN // 2)  # no bottleneck for classes
    if is_deep:
        second = max(16, needed)
        is_cheap = len(data.encoding.inputs) <= FEW_INPUTS and _is_rich(data)
        is_wide = rows >= (ROWS_FOR_TWO_LAYERS if is_cheap else MANY_ROWS)
        return (MOST_HIDDEN - second if is_wide else max(32, needed), second), activation
    return (max(16 if rows >= 50 else 8, needed),), activation


def exponential_targets(data: Dataset, settings: Settings, has_hidden: bool) -> list[Feature]:
    """A regression stays least squares, and so does a network that is asked for squared error."""
    if data.encoding.is_autoencoder:
        return []
    if settings.loss == "poisson":
        return never_negative(data)
    return amounts(data) if has_hidden and settings.scaling and settings.loss is None else []


def following_targets(network: Network, old: Dataset, new: Dataset, settings: Settings) -> Network:
    """With the usual output for each target that is new, or whose treatment was switched."""
    before = {(column.name, column.plain) for column in old.encoding.targets}
    changed = {c.name for c in new.encoding.targets if (c.name, c.plain) not in before}
    positive = exponential_targets(new, settings, bool(network.hidden)) if changed else []
    for neuron in network.outputs:
        is_usual = neuron.activation in (Activation.LINEAR, Activation.EXPONENTIAL)
        if is_usual and neuron.feature and neuron.feature.column in changed:
            wanted = Activation.EXPONENTIAL if neuron.feature in positive else Activation.LINEAR
            if wanted is not neuron.activation:
                network = network.change([neuron.id], activation=wanted)
    return network


def _is_rich(data: Dataset) -> bool:
    return is_rich(data.encoding.inputs, len(data.training_rows))
