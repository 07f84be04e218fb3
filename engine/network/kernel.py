"""Backpropagation. Training, prediction, the pictures and the step-through all run this code.

Read it as if it handled one row: `values[slot]` is that neuron's value. In fact it is `Lanes`,
the values for a whole pack of rows.
"""

from typing import Any

from neuropad.engine.arrays import Floats, Ints
from neuropad.engine.network.functions import activate, exponentials, log_one_plus
from neuropad.engine.network.lanes import (
    Lanes,
    Pointer,
    add_totals,
    empty_tally,
    full_like,
    inline,
    lanes_at,
    numbers_at,
    prefetch,
    read,
    tallied,
    total,
    where,
    width,
)
from neuropad.engine.network.objective import Rows
from neuropad.engine.network.plan import Reals, Signals, Wiring

AHEAD = 32  # shuffled rows lie far apart in memory, so they are sent for this many rows early


@inline
def forward(wiring: Wiring, signals: Signals, pack: int, weights: Reals) -> None:
    """From the inputs' values to every neuron's sum, value and slope."""
    values, deltas = lanes_at(signals.values, pack), lanes_at(signals.deltas, pack)
    sums, slopes = lanes_at(signals.sums, 0), lanes_at(signals.slopes, 0)
    zero = full_like(sums[0], 0.0)
    for b in range(len(wiring.blocks)):
        block = wiring.blocks[b]
        members = numbers_at(wiring.slots, block.members)
        sources = numbers_at(wiring.slots, block.sources)
        matrix = numbers_at(weights, block.weights)
        size, fan_in, activation = block.size, block.fan_in, block.activation
        weigh(sums, members, size, values, sources, fan_in, matrix, fan_in, 1, False)
        for j in range(size):
            neuron = members[j]
            values[neuron], slopes[neuron] = activate(activation, sums[neuron])
            deltas[neuron] = zero
    if wiring.softmax:
        softmax(wiring.outputs, sums, values, slopes)


@inline
def backward(wiring: Wiring, signals: Signals, pack: int, weights: Reals) -> None:
    """From the outputs' deltas to every hidden neuron's, by the chain rule."""
    deltas, slopes = lanes_at(signals.deltas, pack), lanes_at(signals.slopes, 0)
    for b in range(len(wiring.blocks) - 1, -1, -1):
        block = wiring.blocks[b]
        members = numbers_at(wiring.slots, block.members)
        size, fan_in, given = block.size, block.fan_in, block.given
        if not block.is_output:
            for j in range(size):
                deltas[members[j]] *= slopes[members[j]]
        hidden = numbers_at(wiring.slots, block.sources + given)
        matrix = numbers_at(weights, block.weights + given)
        weigh(deltas, hidden, fan_in - given, deltas, members, size, matrix, 1, fan_in, True)


@inline
def add_gradient(wiring: Wiring, signals: Signals, packs: int, gradient: Reals) -> None:
    """A weight's gradient is its source's value times its target's delta, summed over the rows."""
    zero = full_like(lanes_at(signals.sums, 0)[0], 0.0)
    for n in range(len(wiring.blocks)):
        block = wiring.blocks[n]
        members = numbers_at(wiring.slots, block.members)
        sources = numbers_at(wiring.slots, block.sources)
        size, fan_in, start = block.size, block.fan_in, block.weights
        # Four neurons by four sources at a time makes the most of each number fetched.
        for j in range(0, size - 3, 4):
            m0, m1, m2, m3 = members[j], members[j + 1], members[j + 2], members[j + 3]
            for k in range(0, fan_in - 3, 4):
                a = b = c = d = empty_tally(zero)
                for pack in range(packs):
                    four = four_of(lanes_at(signals.values, pack), sources, k)
                    deltas = lanes_at(signals.deltas, pack)
                    a, b = tallied(a, deltas[m0], four), tallied(b, deltas[m1], four)
                    c, d = tallied(c, deltas[m2], four), tallied(d, deltas[m3], four)
                at = start + j * fan_in + k
                places = (
                    numbers_at(gradient, at),
                    numbers_at(gradient, at + fan_in),
                    numbers_at(gradient, at + 2 * fan_in),
                    numbers_at(gradient, at + 3 * fan_in),
                )
                add_totals(places, a, b, c, d)
        for j in range(size & ~3, size):
            for k in range(0, fan_in - 3, 4):
                a = empty_tally(zero)
                for pack in range(packs):
                    four = four_of(lanes_at(signals.values, pack), sources, k)
                    a = tallied(a, lanes_at(signals.deltas, pack)[members[j]], four)
                add_totals((numbers_at(gradient, start + j * fan_in + k),), a)
        for k in range(fan_in & ~3, fan_in):
            for j in range(size):
                products = zero
                for pack in range(packs):
                    delta = lanes_at(signals.deltas, pack)[members[j]]
                    products += delta * lanes_at(signals.values, pack)[sources[k]]
                numbers_at(gradient, start)[j * fan_in + k] += total(products)


@inline
def four_of(signals: Pointer, slots: Pointer, k: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    return signals[slots[k]], signals[slots[k + 1]], signals[slots[k + 2]], signals[slots[k + 3]]


@inline
def weigh(
    into: Pointer,
    receivers: Pointer,
    receiver_count: int,
    signals: Pointer,
    senders: Pointer,
    sender_count: int,
    matrix: Pointer,
    down: int,
    along: int,
    add: bool,
) -> None:
    """into[receivers[j]] = (or +=) the sum over k of matrix[j, k] * signals[senders[k]].

    Four sums are kept going at once, so that the processor never waits for the last addition.
    """
    zero = full_like(signals[0], 0.0)
    for j in range(0, receiver_count - 3, 4):
        r0, r1, r2, r3 = receivers[j], receivers[j + 1], receivers[j + 2], receivers[j + 3]
        a, b, c, d = (into[r0], into[r1], into[r2], into[r3]) if add else (zero, zero, zero, zero)
        for k in range(sender_count):
            signal, at = signals[senders[k]], j * down + k * along
            a += matrix[at] * signal
            b += matrix[at + down] * signal
            c += matrix[at + 2 * down] * signal
            d += matrix[at + 3 * down] * signal
        into[r0], into[r1], into[r2], into[r3] = a, b, c, d
    for j in range(receiver_count & ~3, receiver_count):
        a = into[receivers[j]] if add else zero
        for k in range(sender_count):
            a += matrix[j * down + k * along] * signals[senders[k]]
        into[receivers[j]] = a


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
def highest(outputs: Ints, signals: Pointer) -> tuple[Lanes, Lanes]:
    """The highest signal among the outputs, and which output is the first to have it."""
    top = signals[outputs[0]]
    which = full_like(top, 0.0)
    for k in range(1, len(outputs)):
        higher = signals[outputs[k]] > top
        top, which = where(higher, signals[outputs[k]], top), where(higher, k, which)
    return top, which


@inline
def score(wiring: Wiring, signals: Signals, pack: int, cross_entropy: bool) -> tuple[Lanes, Lanes]:
    """The row's weighted loss, and 1 if its class is right. Sets the outputs' deltas."""
    values, deltas = lanes_at(signals.values, pack), lanes_at(signals.deltas, pack)
    sums, slopes = lanes_at(signals.sums, 0), lanes_at(signals.slopes, 0)
    outputs, targets = wiring.outputs, lanes_at(signals.targets, 0)
    counts = targets[len(outputs)]
    loss = right = shared = full_like(counts, 0.0)
    top, winner = highest(outputs, sums if wiring.softmax else values)

    if not cross_entropy:
        for k in range(len(outputs)):
            error = values[outputs[k]] - targets[k]
            loss += error * error
            shared += error * values[outputs[k]]
            deltas[outputs[k]] = 2.0 * counts * error * slopes[outputs[k]]
        if wiring.softmax:  # each sum moves every output, not only its own
            for k in range(len(outputs)):
                value = values[outputs[k]]
                deltas[outputs[k]] = 2.0 * counts * value * (value - targets[k] - shared)
    elif wiring.softmax:
        for k in range(len(outputs)):
            shared += targets[k]
            loss += targets[k] * (top - sums[outputs[k]])
        loss += shared * log_one_plus(1.0 / highest(outputs, values)[0] - 1.0)
        for k in range(len(outputs)):
            deltas[outputs[k]] = counts * (shared * values[outputs[k]] - targets[k])
    else:
        for k in range(len(outputs)):
            logit = sums[outputs[k]]
            loss += logit * (where(logit > 0.0, 1.0 - targets[k], -targets[k]))
            loss += log_one_plus(exponentials(-abs(logit))[0])
            deltas[outputs[k]] = counts * (values[outputs[k]] - targets[k])

    if len(outputs) == 1:
        right = where(values[outputs[0]] > 0.5, targets[0], 1.0 - targets[0])
    elif wiring.classes:
        for k in range(len(outputs)):
            right = where(abs(winner - k) < 0.5, targets[k], right)
    return where(counts > 0.0, counts * loss, 0.0), where(counts > 0.0, right, 0.0)


@inline
def load(signals: Signals, pack: int, rows: Rows, order: Ints, start: int, stop: int) -> None:
    """Puts a row in each lane. Spare lanes get a row of zeros that counts for nothing."""
    zero = full_like(lanes_at(signals.sums, 0)[0], 0.0)
    lanes, count = width(zero), stop - start
    inputs, outputs = rows.inputs.shape[0 if rows.by_column else 1], rows.targets.shape[1]
    if count < lanes:
        for k in range(inputs):
            lanes_at(signals.values, pack)[1 + k] = zero
        for k in range(outputs):
            lanes_at(signals.targets, 0)[k] = zero
    values, targets = numbers_at(signals.values, pack), numbers_at(signals.targets, 0)
    if rows.by_column:
        for k in range(inputs):
            column = numbers_at(rows.inputs[k], start)
            if count == lanes:
                lanes_at(signals.values, pack)[1 + k] = read(zero, column)
            else:
                for lane in range(count):
                    values[(1 + k) * lanes + lane] = column[lane]
    places = numbers_at(order, start)
    for lane in range(count):
        row = places[lane] if len(order) else start + lane
        if not rows.by_column:
            for k in range(inputs):
                values[(1 + k) * lanes + lane] = numbers_at(rows.inputs, row)[k]
        for k in range(outputs):
            targets[k * lanes + lane] = numbers_at(rows.targets, row)[k]
        if start + lane + AHEAD < len(order):
            coming = places[lane + AHEAD]
            for k in range(0, inputs + 7, 8):
                prefetch(numbers_at(rows.inputs, coming), k)
            prefetch(numbers_at(rows.targets, coming), 0)


@inline
def sweep(
    wiring: Wiring,
    signals: Signals,
    weights: Reals,
    gradient: Reals,
    rows: Rows,
    order: Ints,
    start: int,
    stop: int,
    cross_entropy: bool,
    learning: bool,
) -> tuple[float, float]:
    """Runs as many rows as `signals` holds, at most. Gives their loss and how many are right.

    If `learning`, adds to `gradient`. An empty `order` takes the rows as they stand.
    """
    loss = right = full_like(lanes_at(signals.sums, 0)[0], 0.0)
    lanes, packs = width(loss), 0
    while start < stop:
        load(signals, packs, rows, order, start, min(start + lanes, stop))
        forward(wiring, signals, packs, weights)
        if rows.targets.shape[1]:
            pack_loss, pack_right = score(wiring, signals, packs, cross_entropy)
            loss, right = loss + pack_loss, right + pack_right
        if learning:
            backward(wiring, signals, packs, weights)
        start, packs = start + lanes, packs + 1
    if learning:
        add_gradient(wiring, signals, packs, gradient)
    return total(loss), total(right)


def evaluate(
    wiring: Wiring,
    signals: Signals,
    weight_rows: Reals,
    rows: Rows,
    cross_entropy: bool,
    shown: Ints,
    seen: Floats,
    losses: Floats,
    gradient: Reals,
) -> None:
    """Adds up `losses`, one for each row of weights, and `gradient` unless it is empty.

    `seen` is (signals, rows, shown slots). It takes the first of: values, sums, slopes, deltas.
    """
    lanes, learning = signals.sums.shape[2], len(gradient) > 0
    for trial in range(len(weight_rows)):
        weights = weight_rows[trial]
        for start in range(0, len(rows.targets), lanes):
            stop = min(start + lanes, len(rows.targets))
            losses[trial] += sweep(
                wiring, signals, weights, gradient, rows, shown[:0], start, stop, cross_entropy,
                learning,
            )[0]  # fmt: skip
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
