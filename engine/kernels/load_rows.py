"""From the rows of a table to the lanes of the input neurons and the targets."""

from neuropad.engine.base.arrays import Ints
from neuropad.engine.kernels.objective import Rows
from neuropad.engine.kernels.plan import Signals
from neuropad.engine.kernels.simd import (
    full_like,
    inline,
    numbers_at,
    prefetch,
    read,
    simd_at,
    width,
)

AHEAD = 32  # shuffled rows lie far apart in memory, so they are sent for this many rows early


@inline
def load(signals: Signals, pack: int, rows: Rows, order: Ints, start: int, stop: int) -> None:
    """Puts a row in each lane. Spare lanes get a row of zeros that counts for nothing."""
    zero = full_like(simd_at(signals.sums, 0)[0], 0.0)
    lanes, count = width(zero), stop - start
    inputs, outputs = rows.inputs.shape[0 if rows.by_column else 1], rows.targets.shape[1]
    if count < lanes:
        for k in range(inputs):
            simd_at(signals.values, pack)[1 + k] = zero
        for k in range(outputs):
            simd_at(signals.targets, 0)[k] = zero
    values, targets = numbers_at(signals.values, pack), numbers_at(signals.targets, 0)
    if rows.by_column:
        for k in range(inputs):
            column = numbers_at(rows.inputs[k], start)
            if count == lanes:
                simd_at(signals.values, pack)[1 + k] = read(zero, column)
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
