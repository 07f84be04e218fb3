"""A lesson calls neurons by their labels, a connection "a > b" and a bias "bias > b"."""

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.network.graph import BIAS, Key, Network


def neuron_named(network: Network, name: str) -> int:
    for neuron in network.neurons:
        if neuron.label == name.strip():
            return neuron.id
    raise NetworkError(f"The lesson needs a neuron called “{name.strip()}”, and there is none.")


def ends_named(network: Network, name: str) -> Key:
    """Whether or not they are connected."""
    source, arrow, target = name.partition(" > ")
    if not arrow:
        raise NetworkError(f"Write a connection as “from > to”, not as “{name}”.")
    start = BIAS if source.strip() == "bias" else neuron_named(network, source)
    return start, neuron_named(network, target)


def key_named(network: Network, name: str) -> Key:
    key = ends_named(network, name)
    if key not in network.index:
        raise NetworkError(f"The lesson needs “{name}”, which the network does not have.")
    return key
