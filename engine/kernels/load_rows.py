"""From the rows of a table to the lanes of the input neurons and the targets."""

from neuropad.engine.base.arrays import Ints
from neuropad.engine.kernels.objective import Rows
from neuropad.engine.kernels.plan import Signals
from neuropad.engine.kernels.simd import (
    Pointer,
    full_like,
    inline,
    numbers_at,
    prefetch,
    read,
    simd_at,
    width,
)
from neuropad.engine.kernels.transpose import SIDE, transpose

AHEAD = 32  # shuffled rows lie far apart in memory, so they are sent for this many rows early
FETCHED = 64  # numbers of each such row; the processor fetches the rest of a long one by itself


@inline
def load(
    signals: Signals, pack: int, rows: Rows, order: Ints, start: int, stop: int, with_inputs: bool
) -> None:
    """Puts a row in each lane. Spare lanes get a row of zeros that counts for nothing."""
    zero = full_like(simd_at(signals.sums, 0)[0], 0.0)
    lanes, count = width(zero), stop - start
    inputs, outputs = rows.inputs.shape[0 if rows.by_column else 1], rows.targets.shape[1]
    inputs = inputs if with_inputs else 0
    if count < lanes:
        for k in range(inputs):
            simd_at(signals.inputs, pack)[1 + k] = zero
        for k in range(outputs):
            simd_at(signals.targets, 0)[k] = zero
    values, targets = numbers_at(signals.inputs, pack), numbers_at(signals.targets, 0)
    if rows.by_column:
        for k in range(inputs):
            column = numbers_at(rows.inputs[k], start)
            if count == lanes:
                simd_at(signals.inputs, pack)[1 + k] = read(zero, column)
                prefetch(column, 2 * lanes)
                prefetch(column, 2 * lanes + lanes // 2)
            else:
                for lane in range(count):
                    values[(1 + k) * lanes + lane] = column[lane]
    # Eight rows at a time are turned in registers, which is several times as fast.
    tiled = count & -SIDE if inputs >= SIDE and lanes > 1 and not rows.by_column else 0
    for lane in range(0, tiled, SIDE):
        at = start + lane
        eight = four_rows(rows, order, at) + four_rows(rows, order, at + 4)
        for k in range(0, inputs, SIDE):
            first = min(k, inputs - SIDE)
            transpose(values, (1 + first) * lanes + lane, lanes, eight, first)
    for lane in range(count):
        row = row_at(order, start + lane)
        if lane >= tiled and not rows.by_column:
            for k in range(inputs):
                values[(1 + k) * lanes + lane] = numbers_at(rows.inputs, row)[k]
        for k in range(outputs):
            targets[k * lanes + lane] = numbers_at(rows.targets, row)[k]
        if start + lane + AHEAD < len(order):
            coming = row_at(order, start + lane + AHEAD)
            for k in range(0, min(inputs, FETCHED) + 7, 8):
                prefetch(numbers_at(rows.inputs, coming), k)
            prefetch(numbers_at(rows.targets, coming), 0)
            prefetch(numbers_at(rows.targets, coming), outputs - 1)


@inline
def row_at(order: Ints, place: int) -> int:
    """An empty `order` takes the rows as they stand."""
    return int(numbers_at(order, place)[0]) if len(order) else place


@inline
def four_rows(rows: Rows, order: Ints, at: int) -> tuple[Pointer, Pointer, Pointer, Pointer]:
    return (
        numbers_at(rows.inputs, row_at(order, at)),
        numbers_at(rows.inputs, row_at(order, at + 1)),
        numbers_at(rows.inputs, row_at(order, at + 2)),
        numbers_at(rows.inputs, row_at(order, at + 3)),
    )
