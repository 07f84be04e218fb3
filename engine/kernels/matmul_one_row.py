"""The products of `matmul.py` for a batch of one row.

One row cannot fill the lanes, so here they hold a run of a neuron's sources instead.
"""

from neuropad.engine.base.arrays import Ints
from neuropad.engine.kernels.plan import VECTOR_WIDTH, Block, Reals, Signals
from neuropad.engine.kernels.register_tiles import load_tile, multiply_add, store_tile
from neuropad.engine.kernels.simd import (
    full_like,
    gather,
    inline,
    numbers_at,
    scatter,
    total,
    vectors_at,
)


@inline
def gather_sources(block: Block, slots: Ints, signals: Signals) -> None:
    """Puts the sources' values side by side, for `weighted_sums` and `add_gradient`."""
    gathered, values = vectors_at(signals.gathered, block.gathered), numbers_at(signals.values, 0)
    for k in range(block.stride // VECTOR_WIDTH):
        gathered[k] = gather(
            gathered[k], values, numbers_at(slots, block.sources + k * VECTOR_WIDTH)
        )


@inline
def weighted_sums(block: Block, slots: Ints, signals: Signals, weights: Reals) -> None:
    members, size, count = (
        numbers_at(slots, block.members),
        block.size,
        block.stride // VECTOR_WIDTH,
    )
    gathered, matrix = (
        vectors_at(signals.gathered, block.gathered),
        vectors_at(weights, block.weights),
    )
    sums, zero = numbers_at(signals.sums, 0), full_like(gathered[0], 0.0)
    for j in range(0, size - 3, 4):
        a = b = c = d = zero
        for k in range(count):
            a, b, c, d = multiply_add((a, b, c, d), gathered[k], matrix, j * count + k, count)
        store_tile(sums, members, j, (total(a), total(b), total(c), total(d)))
    for j in range(size & ~3, size):
        a = zero
        for k in range(count):
            a += matrix[j * count + k] * gathered[k]
        sums[members[j]] = total(a)


@inline
def propagate_back(block: Block, slots: Ints, signals: Signals, weights: Reals) -> None:
    members, size, count = (
        numbers_at(slots, block.members),
        block.size,
        block.stride // VECTOR_WIDTH,
    )
    matrix, deltas = vectors_at(weights, block.weights), numbers_at(signals.deltas, 0)
    for k in range(block.given // VECTOR_WIDTH, count):
        products = full_like(matrix[0], 0.0)
        for j in range(size):
            products += matrix[j * count + k] * deltas[members[j]]
        scatter(products, deltas, numbers_at(slots, block.sources + k * VECTOR_WIDTH))


@inline
def add_gradient(block: Block, slots: Ints, signals: Signals, gradient: Reals) -> None:
    members, size, count = (
        numbers_at(slots, block.members),
        block.size,
        block.stride // VECTOR_WIDTH,
    )
    gathered, matrix = (
        vectors_at(signals.gathered, block.gathered),
        vectors_at(gradient, block.weights),
    )
    deltas = numbers_at(signals.deltas, 0)
    for j in range(0, size - 3, 4):
        a, b, c, d = load_tile(deltas, members, j)
        for k in range(count):
            values, at = gathered[k], j * count + k
            matrix[at] += a * values
            matrix[at + count] += b * values
            matrix[at + 2 * count] += c * values
            matrix[at + 3 * count] += d * values
    for j in range(size & ~3, size):
        a = deltas[members[j]]
        for k in range(count):
            matrix[j * count + k] += a * gathered[k]
