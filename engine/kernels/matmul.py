"""Backpropagation's three matrix products for one block of neurons, unrolled for speed."""

from neuropad.engine.base.arrays import Ints
from neuropad.engine.kernels import matmul_one_row
from neuropad.engine.kernels.compiler import static
from neuropad.engine.kernels.plan import VECTOR_WIDTH, Block, Reals, Signals, has_wide_registers
from neuropad.engine.kernels.register_tiles import load_tile, multiply_add, store_tile
from neuropad.engine.kernels.simd import (
    Pointer,
    accumulated,
    add_totals,
    add_totals_down,
    full_like,
    inline,
    numbers_at,
    simd_at,
    total,
    width,
    zero_accumulator,
)

ROOM_FOR_EIGHT = has_wide_registers()  # eight sums fill 16 registers, all that narrower chips have


@inline
def weighted_sums(block: Block, slots: Ints, signals: Signals, pack: int, weights: Reals) -> None:
    """sums[neuron] = the sum over its sources of weight * values[source]."""
    members, sources = numbers_at(slots, block.members), numbers_at(slots, block.sources)
    sums, values = simd_at(signals.sums, 0), simd_at(signals.values, pack)
    matrix = numbers_at(weights, block.weights)
    size, fan_in = block.size, block.fan_in
    if is_one_row(signals):
        matmul_one_row.gather_sources(block, slots, signals)
    if is_one_row(signals) and is_broad(block):
        matmul_one_row.weighted_sums(block, slots, signals, weights)
    else:
        matrix_product(sums, members, size, values, sources, fan_in, matrix, block.stride, 1, False)


@inline
def first_sums(block: Block, slots: Ints, signals: Signals, pack: int, weights: Reals) -> None:
    """`weighted_sums` for a block that reads only inputs. They wait in the place of its values."""
    members, sources = numbers_at(slots, block.members), numbers_at(slots, block.sources)
    sums, inputs = simd_at(signals.values, pack), simd_at(signals.inputs, pack)
    matrix, fan_in = numbers_at(weights, block.weights), block.fan_in
    matrix_product(sums, members, block.size, inputs, sources, fan_in, matrix, fan_in, 1, False)


@inline
def propagate_back(block: Block, slots: Ints, signals: Signals, pack: int, weights: Reals) -> None:
    """deltas[source] += the sum over the neurons of weight * deltas[neuron], if it is hidden."""
    deltas, given, count = simd_at(signals.deltas, pack), block.given, block.fan_in - block.given
    members, hidden = numbers_at(slots, block.members), numbers_at(slots, block.sources + given)
    matrix = numbers_at(weights, block.weights + given)
    if is_one_row(signals) and is_broad(block) and count:
        matmul_one_row.propagate_back(block, slots, signals, weights)
    else:
        matrix_product(
            deltas, hidden, count, deltas, members, block.size, matrix, 1, block.stride, True
        )


@inline
def add_gradient(
    block: Block, count: int, slots: Ints, signals: Signals, packs: int, gradient: Reals
) -> None:
    """gradient[neuron, source] += the sum over the rows of deltas[neuron] * values[source].

    It does the first `count` of the sources.
    """
    if is_one_row(signals):
        matmul_one_row.add_gradient(block, slots, signals, gradient)
        return
    zero = full_like(simd_at(signals.sums, 0)[0], 0.0)
    members, sources = numbers_at(slots, block.members), numbers_at(slots, block.sources)
    size, fan_in, start = block.size, block.fan_in, block.weights
    values = signals.inputs if block.given == fan_in else signals.values
    # Four neurons by four sources at a time makes the most of each number fetched.
    for j in range(0, size - 3, 4):
        m0, m1, m2, m3 = members[j], members[j + 1], members[j + 2], members[j + 3]
        for k in range(0, count - 3, 4):
            a = b = c = d = zero_accumulator(zero)
            for pack in range(packs):
                tile = load_tile(simd_at(values, pack), sources, k)
                deltas = simd_at(signals.deltas, pack)
                a, b = accumulated(a, deltas[m0], tile), accumulated(b, deltas[m1], tile)
                c, d = accumulated(c, deltas[m2], tile), accumulated(d, deltas[m3], tile)
            at = start + j * fan_in + k
            places = (
                numbers_at(gradient, at),
                numbers_at(gradient, at + fan_in),
                numbers_at(gradient, at + 2 * fan_in),
                numbers_at(gradient, at + 3 * fan_in),
            )
            add_totals(places, a, b, c, d)
        for k in range(count & ~3, count):
            a = zero_accumulator(zero)
            for pack in range(packs):
                tile = load_tile(simd_at(signals.deltas, pack), members, j)
                a = accumulated(a, simd_at(values, pack)[sources[k]], tile)
            add_totals_down(numbers_at(gradient, start + j * fan_in + k), (fan_in,), a)
    for j in range(size & ~3, size):
        for k in range(0, count - 3, 4):
            a = zero_accumulator(zero)
            for pack in range(packs):
                tile = load_tile(simd_at(values, pack), sources, k)
                a = accumulated(a, simd_at(signals.deltas, pack)[members[j]], tile)
            add_totals((numbers_at(gradient, start + j * fan_in + k),), a)
        for k in range(count & ~3, count):
            products = zero
            for pack in range(packs):
                delta = simd_at(signals.deltas, pack)[members[j]]
                products += delta * simd_at(values, pack)[sources[k]]
            numbers_at(gradient, start)[j * fan_in + k] += total(products)


@static
def is_one_row(signals: Signals) -> bool:
    return signals.values.ndim == 4


@inline
def is_broad(block: Block) -> bool:
    """Otherwise, moving numbers into and out of the lanes takes longer than it saves."""
    return bool(block.fan_in > VECTOR_WIDTH and block.size > 1)


@inline
def matrix_product(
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

    Eight or four sums are kept going at once, so that each signal is fetched less often and the
    processor never waits for the last addition.
    """
    zero = full_like(signals[0], 0.0)
    zeros = (zero, zero, zero, zero)
    # Four sums take hardly longer than one, so the last four overlap those before them.
    fours = receiver_count if receiver_count >= 4 else 0
    last = load_tile(into, receivers, fours - 4) if add and fours else zeros
    eights = receiver_count & ~7 if ROOM_FOR_EIGHT and width(zero) > 1 else 0
    for j in range(0, eights, 8):
        low = load_tile(into, receivers, j) if add else zeros
        high = load_tile(into, receivers, j + 4) if add else zeros
        for k in range(sender_count):
            signal, at = signals[senders[k]], j * down + k * along
            low = multiply_add(low, signal, matrix, at, down)
            high = multiply_add(high, signal, matrix, at + 4 * down, down)
        store_tile(into, receivers, j, low)
        store_tile(into, receivers, j + 4, high)
    for first in range(eights, fours, 4):
        j = min(first, fours - 4)
        low = zeros if not add else last if j == fours - 4 else load_tile(into, receivers, j)
        for k in range(sender_count):
            low = multiply_add(low, signals[senders[k]], matrix, j * down + k * along, down)
        store_tile(into, receivers, j, low)
    for j in range(fours, receiver_count):
        a = into[receivers[j]] if add else zero
        for k in range(sender_count):
            a += matrix[j * down + k * along] * signals[senders[k]]
        into[receivers[j]] = a
