"""Numbers that act as codes: each value has its own answer, whatever its neighbours have.

Such are a school's number, the tax rate of a state, or the sizes in which a disk is sold. Ramps
over equal shares of the rows would blur them, so they get a ramp from each value to the next.
"""

from collections.abc import Iterable

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.data.curves import knots_of
from neuropad.engine.data.telling import standard

PARTS = 5
MOST_LEVELS, MOST_CELLS = 256, 2_000_000  # in all the columns; and that times the rows
ROWS_PER_LEVEL = 20
PULL = 5  # rows' worth, towards what the ramps say
LEAST_GAIN = 0.015  # of the answers' variance


def telling_levels(
    columns: Iterable[tuple[str, Floats]], answers: Floats, parts: Ints, ramps: int, rows: int
) -> dict[str, Floats]:
    """The values of the columns that gain most by them, as far as a table of `rows` can afford.

    The gain must carry over between the rows' `parts`, so what only names a subject that the split
    keeps whole, or a stretch of time, has none.
    """
    room, found, gains = min(MOST_LEVELS, MOST_CELLS // rows), {}, {}
    for name, numbers in columns:
        known = ~np.isnan(numbers)
        values = np.unique(numbers[known])
        if 2 < len(values) <= min(room, known.sum() / ROWS_PER_LEVEL):
            found[name] = values
            gains[name] = _gain(numbers[known], answers[known], parts[known], ramps)
    chosen = {}
    for name in sorted(gains, key=gains.__getitem__, reverse=True):
        if gains[name] >= LEAST_GAIN and len(found[name]) <= room:
            chosen[name] = found[name]
            room -= len(found[name])
    return chosen


def _gain(numbers: Floats, answers: Floats, parts: Ints, ramps: int) -> float:
    """The share of the variance that the values explain beyond the ramps, less its own error."""
    values, codes, sizes = np.unique(numbers, return_inverse=True, return_counts=True)
    knots = knots_of(np.sort(numbers), ramps) or (values[0],)
    hats = [np.interp(values, knots, each) for each in np.eye(len(knots))]
    smooth, roots = np.column_stack([*hats, values / np.abs(values).max()]), np.sqrt(sizes)
    cells, gains = codes * PARTS + parts, np.zeros(PARTS)
    others = sizes[codes] - np.bincount(cells)[cells]
    for answer in standard(answers).T:
        line = np.linalg.lstsq(smooth * roots[:, None], np.bincount(codes, answer) / roots)[0]
        rest = answer - (smooth @ line)[codes]
        elsewhere = np.bincount(codes, rest)[codes] - np.bincount(cells, rest)[cells]
        gains += np.bincount(parts, rest**2 - (rest - elsewhere / (others + PULL)) ** 2, PARTS)
    return float((gains.sum() - gains.std(ddof=1) * PARTS**0.5) / answers.size)
