"""Backpropagation. Training, prediction, the pictures and the step-through all run this code.

Read it as if it handled one row: `values[slot]` is that neuron's value. In fact it is `Simd`,
the values for a whole pack of rows. A block is a set of neurons with the same sources, such as a
layer, and `matmul.py` holds the three sums over its weights.
"""

from typing import Any

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.kernels.activations import activate, exponentials, log_one_plus
from neuropad.engine.kernels.load_rows import load
from neuropad.engine.kernels.matmul import add_gradient, propagate_back, weighted_sums
from neuropad.engine.kernels.objective import Rows
from neuropad.engine.kernels.plan import Reals, Signals, Wiring
from neuropad.engine.kernels.simd import (
    Pointer,
    Simd,
    full_like,
    inline,
    numbers_at,
    simd_at,
    total,
    where,
)


@inline
def forward(
    wiring: Wiring, signals: Signals, pack: int, weights: Reals, dropout: bool, summed: int
) -> None:
    """From the inputs' values to every neuron's sum, value and slope.

    `first_sums` has been run already for the first `summed` blocks.
    """
    values, deltas = simd_at(signals.values, pack), simd_at(signals.deltas, pack)
    sums, slopes = simd_at(signals.sums, 0), simd_at(signals.slopes, 0)
    for b in range(len(wiring.blocks)):
        block = wiring.blocks[b]
        members, activation = numbers_at(wiring.slots, block.members), block.activation
        if b < summed:
            for j in range(block.size):
                sums[members[j]] = values[members[j]]
        else:
            weighted_sums(block, wiring.slots, signals, pack, weights)
        for j in range(block.size):
            neuron = members[j]
            values[neuron], slopes[neuron] = activate(activation, sums[neuron])
            deltas[neuron] = full_like(sums[neuron], 0.0)
        for j in range(block.size if dropout else 0):
            values[members[j]] *= numbers_at(signals.kept, 0)[members[j]]
            slopes[members[j]] *= numbers_at(signals.kept, 0)[members[j]]
    if wiring.softmax:
        softmax(wiring.outputs, sums, values, slopes)


@inline
def backward(wiring: Wiring, signals: Signals, pack: int, weights: Reals) -> None:
    """From the outputs' deltas to every hidden neuron's, by the chain rule."""
    deltas, slopes = simd_at(signals.deltas, pack), simd_at(signals.slopes, 0)
    for b in range(len(wiring.blocks) - 1, -1, -1):
        block = wiring.blocks[b]
        members = numbers_at(wiring.slots, block.members)
        if not block.is_output:
            for j in range(block.size):
                deltas[members[j]] *= slopes[members[j]]
        propagate_back(block, wiring.slots, signals, pack, weights)


@inline
def softmax(outputs: Ints, sums: Pointer, values: Pointer, slopes: Pointer) -> None:
    top = highest(outputs, sums)[0]
    shares = full_like(top, 0.0)
    for neuron in outputs:
        values[neuron] = exponentials(sums[neuron] - top)[0]
        shares += values[neuron]
    for neuron in outputs:
        values[neuron] /= shares
        slopes[neuron] = values[neuron] * (1.0 - values[neuron])


@inline
def highest(outputs: Ints, signals: Pointer) -> tuple[Simd, Simd]:
    """The highest signal among the outputs, and which output is the first to have it."""
    top = signals[outputs[0]]
    which = full_like(top, 0.0)
    for k in range(1, len(outputs)):
        higher = signals[outputs[k]] > top
        top, which = where(higher, signals[outputs[k]], top), where(higher, k, which)
    return top, which


@inline
def score(
    wiring: Wiring, signals: Signals, pack: int, cross_entropy: bool, factor: float
) -> tuple[Simd, Simd]:
    """The row's weighted loss, and its metric. Sets the outputs' deltas, times `factor`.

    The metric is only for people to read: 1 if the row's class is right or, for numbers, its
    weighted squared error in `signals.units`.
    """
    values, deltas = simd_at(signals.values, pack), simd_at(signals.deltas, pack)
    sums, slopes = simd_at(signals.sums, 0), simd_at(signals.slopes, 0)
    outputs, targets = wiring.outputs, simd_at(signals.targets, 0)
    counts = targets[len(outputs)]
    pull = factor * counts
    loss = metric = shared = full_like(counts, 0.0)
    top, winner = highest(outputs, sums if wiring.softmax else values)

    if not cross_entropy:
        for k in range(len(outputs)):
            error = values[outputs[k]] - targets[k]
            loss += error * error
            shared += error * values[outputs[k]]
            deltas[outputs[k]] = 2.0 * pull * error * slopes[outputs[k]]
        if wiring.softmax:  # each sum moves every output, not only its own
            for k in range(len(outputs)):
                value = values[outputs[k]]
                deltas[outputs[k]] = 2.0 * pull * value * (value - targets[k] - shared)
    elif wiring.softmax:
        for k in range(len(outputs)):
            shared += targets[k]
            loss += targets[k] * (top - sums[outputs[k]])
        loss += shared * log_one_plus(1.0 / highest(outputs, values)[0] - 1.0)
        for k in range(len(outputs)):
            deltas[outputs[k]] = pull * (shared * values[outputs[k]] - targets[k])
    elif wiring.exponential:  # Poisson's deviance, which is 0 where the value is the target
        for k in range(len(outputs)):
            value, count = values[outputs[k]], where(targets[k] > 0.0, targets[k], 0.0)
            loss += 2.0 * (count * (log_one_plus(count - 1.0) - sums[outputs[k]]) + value - count)
            deltas[outputs[k]] = 2.0 * pull * (value - count)
    else:
        for k in range(len(outputs)):
            logit = sums[outputs[k]]
            loss += logit * (where(logit > 0.0, 1.0 - targets[k], -targets[k]))
            loss += log_one_plus(exponentials(-abs(logit))[0])
            deltas[outputs[k]] = pull * (values[outputs[k]] - targets[k])

    if not wiring.classes:
        for k in range(len(outputs)):
            miss = numbers_at(signals.units, 0)[k] * (values[outputs[k]] - targets[k])
            metric += counts * miss * miss
    elif len(outputs) == 1:
        metric = where(values[outputs[0]] > 0.5, targets[0], 1.0 - targets[0])
    else:
        for k in range(len(outputs)):
            metric = where(abs(winner - k) < 0.5, targets[k], metric)
    return where(counts > 0.0, counts * loss, 0.0), where(counts > 0.0, metric, 0.0)


@inline
def run_pack(
    wiring: Wiring,
    signals: Signals,
    pack: int,
    weights: Reals,
    rows: Rows,
    cross_entropy: bool,
    factor: float,
    summed: int,
) -> tuple[float, float]:
    """Runs the rows that were loaded, and gives the sums of their losses and their metrics.

    Unless `factor` is 0 it goes back too, and leaves `factor` times each neuron's delta.
    """
    forward(wiring, signals, pack, weights, factor != 0 and len(signals.kept) > 0, summed)
    if not rows.targets.shape[1]:
        return 0.0, 0.0
    loss, metric = score(wiring, signals, pack, cross_entropy, factor)
    if factor:
        backward(wiring, signals, pack, weights)
    return total(loss), total(metric)


def evaluate(
    wiring: Wiring,
    signals: Signals,
    weight_rows: Reals,
    rows: Rows,
    cross_entropy: bool,
    shown: Ints,
    seen: Floats,
    totals: Floats,
    gradient: Reals,
) -> None:
    """Adds up the loss and the metric for each row of weights, and `gradient` unless it is empty.

    `seen` is (signals, rows, shown slots). It takes the first of: values, sums, slopes, deltas.
    """
    lanes, factor = signals.sums.shape[2], 1.0 if len(gradient) else 0.0
    for trial in range(len(weight_rows)):
        weights = weight_rows[trial]
        for start in range(0, len(rows.targets), lanes):
            stop = min(start + lanes, len(rows.targets))
            load(signals, 0, rows, shown[:0], start, stop, True)
            loss, metric = run_pack(wiring, signals, 0, weights, rows, cross_entropy, factor, 0)
            for b in range(len(wiring.blocks) if factor else 0):
                block = wiring.blocks[b]
                add_gradient(block, block.fan_in, wiring.slots, signals, 1, gradient)
            totals[trial, 0] += loss
            totals[trial, 1] += metric
            kinds: Any = (
                numbers_at(signals.values, 0),
                numbers_at(signals.sums, 0),
                numbers_at(signals.slopes, 0),
                numbers_at(signals.deltas, 0),
            )
            for kind in range(len(seen)):
                for k in range(len(shown)):
                    for lane in range(stop - start):
                        seen[kind, start + lane, k] = kinds[kind][shown[k] * lanes + lane]
