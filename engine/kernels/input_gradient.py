"""The gradient of a broad first layer, taken straight from the rows of the table.

There a row's inputs lie side by side, so each lane can sum for a weight of its own. `add_gradient`
has a row in each lane, and must add the lanes together for every weight.
"""

from neuropad.engine.base.arrays import Ints
from neuropad.engine.kernels.matmul import ROOM_FOR_EIGHT
from neuropad.engine.kernels.plan import Block, Reals, Signals
from neuropad.engine.kernels.register_tiles import add_tile, multiply_add
from neuropad.engine.kernels.simd import (
    add_into,
    after,
    full_like,
    inline,
    numbers_at,
    prefetch,
    read,
    simd_at,
    width,
)

TILE = 8 if ROOM_FOR_EIGHT else 4  # neurons
LINE = 16  # numbers that come from memory at once


@inline
def add_input_gradient(
    block: Block,
    slots: Ints,
    signals: Signals,
    gradient: Reals,
    table: Reals,
    rows: Ints,
    coming: Ints,
) -> int:
    """Does as many of the last sources as fill whole vectors, and gives how many are left.

    Memory has little to do meanwhile, so the `coming` rows are sent for, a line at a time.
    """
    zero = full_like(simd_at(signals.sums, 0)[0], 0.0)
    lanes, inputs, fan_in = width(zero), table.shape[1], block.fan_in
    tiled, first = block.size & -TILE, numbers_at(slots, block.members)[0]
    tile, tiles = 0, inputs // lanes * (tiled // TILE)
    for k in range(inputs % lanes, inputs, lanes):
        for j in range(0, tiled, TILE):
            row = numbers_at(coming, tile * len(coming) // tiles)[0] if len(coming) else 0
            ahead, tile = numbers_at(table, row), tile + 1
            low = high = (zero, zero, zero, zero)
            for start in range(0, len(rows), lanes):
                deltas, at = numbers_at(signals.deltas, start // lanes), (first + j) * lanes
                for lane in range(min(lanes, len(rows) - start)):
                    prefetch(ahead, min((start + lane) * LINE, inputs))
                    row = numbers_at(rows, start)[lane]
                    values = read(zero, after(numbers_at(table, row), k))
                    low = multiply_add(low, values, deltas, at + lane, lanes)
                    if ROOM_FOR_EIGHT:
                        high = multiply_add(high, values, deltas, at + 4 * lanes + lane, lanes)
            place = block.weights + j * fan_in + 1 + k
            add_tile(gradient, place, fan_in, low)
            if ROOM_FOR_EIGHT:
                add_tile(gradient, place + 4 * fan_in, fan_in, high)
        for j in range(tiled, block.size):
            sums = zero
            for r in range(len(rows)):
                delta = numbers_at(signals.deltas, r // lanes)[(first + j) * lanes + r % lanes]
                sums += delta * read(zero, after(numbers_at(table, numbers_at(rows, r)[0]), k))
            add_into(numbers_at(gradient, block.weights + j * fan_in + 1 + k), sums)
    return int(1 + inputs % lanes)
