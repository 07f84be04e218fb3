"""What a network gives for some rows, worked out in float64 by the kernels that train it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.kernels.cache import Kernel
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.kernels.objective import (
    Rows,
    column_penalty,
    decay_strengths,
    input_rows,
    is_in_own_units,
    loss_scale,
    own_units_scale,
    scored_rows,
    uses_cross_entropy,
)
from neuropad.engine.kernels.plan import plan_of
from neuropad.engine.network import ties
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network
from neuropad.engine.network.layered import layered
from neuropad.engine.settings.declarations import Settings

NO_SLOTS = np.zeros(0, np.int64)


def _evaluate() -> Callable[..., object]:
    from neuropad.engine.kernels.backprop import evaluate

    return evaluate


EVALUATE = Kernel("evaluate", _evaluate)


@dataclass(frozen=True, eq=False)
class Trace:
    """One pass forward and back. The first four are (rows, neurons), as in `Network.neurons`."""

    values: Floats
    sums: Floats  # an input's sum, slope and delta are 0
    slopes: Floats
    deltas: Floats  # d loss / d sum, with the row's weight and the loss total's factor in it
    loss: float  # without decay
    objective: float  # with decay
    gradient: Floats  # of the objective, for every parameter, frozen or not; a tie's is its total


def outputs(network: Network, weights: Floats, inputs: Floats) -> Floats:
    """(rows, bound outputs)."""
    return slot_values(network, weights, inputs, plan_of(network).wiring.outputs)


def values(network: Network, weights: Floats, inputs: Floats) -> Floats:
    """(rows, neurons), in the order of `Network.neurons`, strays included."""
    return slot_values(network, weights, inputs, plan_of(network).slots)


def trace(network: Network, weights: Floats, examples: EncodedRows, settings: Settings) -> Trace:
    plan, rows = plan_of(network), scored_rows(network, examples)
    scale, gradient = loss_scale(examples, settings), plan.vectors()
    seen = np.empty((4, len(examples), len(network.neurons)))
    cross_entropy = uses_cross_entropy(network, settings)
    total = _run(network, weights, rows, cross_entropy, plan.slots, seen, gradient)
    data_loss, (l2, l1) = scale * float(total[0, 0]), decay_strengths(plan, settings)
    pull = 2 * l2 * weights + l1 * np.sign(weights)
    if settings.column_decay:
        pull += column_penalty(network, weights, settings.column_decay)[1]
    return Trace(
        values=seen[0],
        sums=seen[1],
        slopes=seen[2],
        deltas=scale * seen[3],
        loss=data_loss,
        objective=data_loss + float(penalty(network, weights, settings)),
        gradient=ties.summed(network, scale * plan.raised(gradient) + pull),
    )


def loss(network: Network, weights: Floats, examples: EncodedRows, settings: Settings) -> float:
    """On the scaled numbers, and without decay. Add `penalty` for what training makes small."""
    return float(losses(network, weights, examples, settings)[0])


def losses(
    network: Network, weight_rows: Floats, examples: EncodedRows, settings: Settings
) -> Floats:
    """`loss` for each row of a (trials, parameters) array, in one call."""
    return loss_scale(examples, settings) * _totals(network, weight_rows, examples, settings)[:, 0]


def shown_losses(
    network: Network, weight_rows: Floats, examples: EncodedRows, settings: Settings
) -> Floats:
    """`losses` as the loss curve has them: for numbers, in the targets' own units."""
    if not is_in_own_units(network, settings):
        return losses(network, weight_rows, examples, settings)
    metrics = _totals(network, weight_rows, examples, settings)[:, 1]
    return own_units_scale(examples, settings) * metrics


def penalty(network: Network, weights: Floats, settings: Settings) -> Floats:
    """What decay adds to the loss, for one set of weights or for each row of many."""
    l2, l1 = decay_strengths(plan_of(network), settings)
    total: Floats = (np.abs(weights) * (l2 * np.abs(weights) + l1)).sum(axis=-1)
    if strength := settings.column_decay:
        total += np.apply_along_axis(lambda w: column_penalty(network, w, strength)[0], -1, weights)
    return total


def activate(activation: Activation, sums: Floats) -> Floats:
    """An activation's curve. Softmax is drawn against one rival whose sum is 0: a sigmoid."""
    shown = Activation.SIGMOID if activation is Activation.SOFTMAX else activation
    number = [Feature(FeatureKind.NUMBER, "sum")]
    wire = layered(number, [], number)
    wire = wire.change([wire.outputs[0].id], activation=shown, has_bias=False)
    return outputs(wire, np.ones(1), np.reshape(sums, (-1, 1))).reshape(np.shape(sums))


def _totals(network: Network, weights: Floats, examples: EncodedRows, settings: Settings) -> Floats:
    rows, cross_entropy = scored_rows(network, examples), uses_cross_entropy(network, settings)
    unseen, no_gradient = np.empty((0, 0, 0)), np.empty(0)
    return _run(
        network, weights, rows, cross_entropy, NO_SLOTS, unseen, no_gradient, examples.units
    )


def slot_values(network: Network, weights: Floats, inputs: Floats, slots: Ints) -> Floats:
    seen = np.empty((len(inputs), len(slots)))
    _run(network, weights, input_rows(network, inputs), False, slots, seen[None], np.empty(0))
    return seen


def _run(
    network: Network,
    weights: Floats,
    rows: Rows,
    cross_entropy: bool,
    slots: Ints,
    seen: Floats,
    gradient: Floats,
    units: Floats | None = None,
) -> Floats:
    plan = plan_of(network)
    trials = plan.lowered(np.atleast_2d(weights))
    totals = np.zeros((len(trials), 2))
    arguments = (plan.wiring, plan.signals(1, units=units), trials, rows, cross_entropy)
    EVALUATE.run("float64", *arguments, slots, seen, totals, gradient)
    return totals
