"""A network's connections and neurons in words and formulas."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count, filterfalse
from string import ascii_uppercase

import numpy as np

from neuropad.engine.base.formatting import number
from neuropad.engine.data.accounts import is_bent
from neuropad.engine.data.encoding import Encoding
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Key, Network
from neuropad.engine.network.neuron import Neuron

MOST_TERMS = 5


def numbered(network: Network, earlier: Network | None = None) -> Network:
    """With its nameless hidden neurons called h1, h2 and so on, after the highest such name.

    Those that were nameless in `earlier` too go on being called by their ids.
    """
    known = {n.id for n in earlier.hidden if not n.name} if earlier else set()
    new = {n.id for n in network.hidden if not (n.name or n.cell)} - known
    if not new:
        return network
    counted = (re.fullmatch(r"h(\d{1,9})", n.label) for n in network.hidden if n.id not in new)
    last = max((int(found[1]) for found in counted if found), default=0)
    taken = {n.label for n in network.neurons if n.id not in new}
    names = filterfalse(taken.__contains__, map("h{}".format, count(last + 1)))
    neurons = (replace(n, name=next(names)) if n.id in new else n for n in network.neurons)
    return replace(network, neurons=tuple(neurons))


def shape_of(network: Network, hidden: Sequence[Neuron]) -> str:
    """“24, 12 ReLU”: these neurons, layer by layer."""
    activations = dict.fromkeys(neuron.activation for neuron in hidden)
    if activations.keys() <= {Activation.LINEAR}:
        return "No hidden layer"
    sizes = Counter(sorted(network.depths[neuron.id] for neuron in hidden)).values()
    return f"{', '.join(map(str, sizes))} {' and '.join(each.label for each in activations)}"


def connection_name(network: Network, key: Key) -> str:
    """“x → h1”, or “bias → h1”."""
    source, target = key
    return f"{'bias' if source == BIAS else network[source].label} → {network[target].label}"


def tie_name(network: Network, place: int) -> str:
    """Of the tie that this parameter is in: A, B and so on, and after Z a number."""
    order = np.count_nonzero((network.is_tied & ~network.is_follower)[: network.leaders[place]])
    return ascii_uppercase[order] if order < len(ascii_uppercase) else str(order + 1)


def tie_words(network: Network, place: int) -> str:
    """“Tie A: one weight with y → h2 and 3 more”, or nothing if this parameter is not tied."""
    if not network.is_tied[place]:
        return ""
    tie = np.flatnonzero(network.leaders == network.leaders[place])
    first, *others = tie[tie != place].tolist()
    more = f" and {len(others):,} more" * bool(others)
    name = connection_name(network, network.parameters[first])
    return f"Tie {tie_name(network, place)}: one weight with {name}{more}"


def parameter_name(network: Network, key: Key) -> str:
    source, target = key
    if source == BIAS:
        return f"bias of {network[target].label}"
    return f"weight {connection_name(network, key)}"


def neuron_formula(
    network: Network, neuron: Neuron, weight: Callable[[Key], float], encoding: Encoding
) -> str:
    """Such as tanh(−0.8·x + 1.74·y − 1.37). Of many terms, the first few."""
    sources = network.sources[neuron.id]
    listed = sources if len(sources) <= MOST_TERMS else sources[: MOST_TERMS - 2]
    terms = [(weight((s, neuron.id)), f"·{_term(network[s], encoding)}") for s in listed]
    parts = [f"{'−' if value < 0 else '+'} {number(abs(value))}{name}" for value, name in terms]
    if len(listed) < len(sources):
        parts.append(f"+ {len(sources) - len(listed):,} more")
    if neuron.has_bias:
        bias = weight((BIAS, neuron.id))
        parts.append(f"{'−' if bias < 0 else '+'} {number(abs(bias))}")
    total = " ".join(parts).removeprefix("+ ") or "0"
    total = "−" + total[2:] if total.startswith("− ") else total
    return (
        total if neuron.activation is Activation.LINEAR else f"{neuron.activation.label}({total})"
    )


def _term(source: Neuron, encoding: Encoding) -> str:
    name = source.label
    if is_bent(encoding, source.feature):
        return f"bent({name})"
    return f"({name})" if any(sign in name for sign in "=+-−*/") else name
