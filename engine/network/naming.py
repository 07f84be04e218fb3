"""A network's connections and neurons in words and formulas."""

from collections.abc import Callable

from neuropad.engine.base.formatting import number
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Key, Network
from neuropad.engine.network.neuron import Neuron

MOST_TERMS = 5


def connection_name(network: Network, key: Key) -> str:
    """“x → h3”, or “bias → h3”."""
    source, target = key
    return f"{'bias' if source == BIAS else network[source].label} → {network[target].label}"


def parameter_name(network: Network, key: Key) -> str:
    source, target = key
    if source == BIAS:
        return f"bias of {network[target].label}"
    return f"weight {connection_name(network, key)}"


def neuron_formula(network: Network, neuron: Neuron, weight: Callable[[Key], float]) -> str:
    """Such as tanh(−0.8·x + 1.74·y − 1.37). Of many terms, the first few."""
    sources = network.sources[neuron.id]
    listed = sources if len(sources) <= MOST_TERMS else sources[: MOST_TERMS - 2]
    terms = [(weight((s, neuron.id)), f"·{_term(network[s].label)}") for s in listed]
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


def _term(name: str) -> str:
    return f"({name})" if any(sign in name for sign in "=+-−*/") else name
