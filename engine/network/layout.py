"""Where neurons stand on the canvas when nobody has placed them."""

from collections.abc import Mapping, Sequence

from neuropad.engine.network.graph import Network
from neuropad.engine.network.neuron import Neuron

Point = tuple[float, float]
Positions = Mapping[int, Point]

COLUMN_GAP = 200.0
ROW_GAP = 90.0


def stack(neurons: Sequence[Neuron], x: float, middle: float = 0.0) -> dict[int, Point]:
    top = middle - ROW_GAP * (len(neurons) - 1) / 2
    return {neuron.id: (x, top + ROW_GAP * row) for row, neuron in enumerate(neurons)}


def tidy(network: Network) -> dict[int, Point]:
    """One column for each layer, left to right."""
    tallest = max(map(len, network.layers))
    gap = max(COLUMN_GAP, ROW_GAP * tallest / len(network.layers))
    return {
        neuron_id: point
        for depth, layer in enumerate(network.layers)
        for neuron_id, point in stack(layer, depth * gap).items()
    }


def completed(network: Network, positions: Positions) -> Positions:
    """A position for each neuron and no other. A layer with unplaced neurons is restacked."""
    if positions.keys() == network.by_id.keys():
        return positions
    result = {n.id: positions[n.id] for n in network.neurons if n.id in positions}
    if not result:
        return tidy(network)
    x = min(x for x, _ in result.values()) - 2 * COLUMN_GAP
    for layer in filter(None, network.layers):
        known = [result[neuron.id] for neuron in layer if neuron.id in result]
        x = max((x for x, _ in known), default=x + COLUMN_GAP)
        if len(known) < len(layer):
            result |= stack(layer, x, sum(y for _, y in known) / max(len(known), 1))
    return result
