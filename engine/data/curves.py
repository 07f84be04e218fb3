"""Choosing the treatment of a column of numbers: its wild cells, its bend, limits and knots."""

from dataclasses import replace

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.data.definitions import bent
from neuropad.engine.data.treatment import Pair, Treatment
from neuropad.engine.expressions.evaluate import evaluate
from neuropad.engine.expressions.tree import Variable

FAR = 0.25  # a value is unusual once it is this share of the training range beyond that range
FAR_WHEN_BENT = 0.1  # the same share of a bent range reaches much further
FEWEST_VALUES = 5  # different ones; a column with fewer is a set of levels, and has no tail
MOST_WILD = 0.05  # of the cells
WILD_LEAP = 6  # times as far from the median as the farthest sound cell
LONG_TAIL = 4  # interquartile ranges from the median; a bell curve reaches about 3
RAMP_TAIL = 0.01  # the share of the rows that lies beyond the outermost knot, on each side


def fit_curve(numbers: Floats, ramps: int, like: Treatment | None = None) -> Treatment:
    """For the known training `numbers`. The bend and the knots of `like` are kept."""
    ordered = np.sort(numbers)
    fences = _fences(ordered)
    if fences:
        ordered = ordered[(ordered >= fences[0]) & (ordered <= fences[1])]
    shape = like or Treatment(bend=_bend(ordered), knots=_knots(ordered, ramps))
    ends, number = ordered[[0, -1]], Variable("number")
    low, high = evaluate(bent(number, shape), {number: ends}).tolist()
    margin = (FAR_WHEN_BENT if shape.bend else FAR) * (high - low)
    span = float(ends[0]), float(ends[1])
    return replace(shape, fences=fences, limits=(low - margin, high + margin), span=span)


def _knots(ordered: Floats, ramps: int) -> tuple[float, ...]:
    """They part the rows into equal shares. Ties leave fewer, and a single ramp is no use."""
    knots = np.unique(_quantiles(ordered, np.linspace(RAMP_TAIL, 1 - RAMP_TAIL, ramps + 1)))
    return tuple(knots.tolist()) if len(knots) > 2 else ()


def _quantiles(ordered: Floats, shares: Floats) -> Floats:
    return np.asarray(ordered[np.rint(shares * (len(ordered) - 1)).astype(np.int64)])


def _middle(ordered: Floats) -> Pair:
    """The median and the interquartile range. If most cells are alike, the others set the width."""
    first, median, third = _quantiles(ordered, np.array([0.25, 0.5, 0.75])).tolist()
    if third > first:
        return median, third - first
    others = np.abs(ordered[ordered != median] - median)
    return median, float(np.median(others)) if len(others) else 0.0


def _fences(ordered: Floats) -> Pair | None:
    """Wild cells are few, and an empty stretch sets them far apart from all the others.

    A long tail has such stretches by chance, so the longer it is, the wider the stretch must be.
    """
    centre, width = _middle(ordered)
    most = max(int(MOST_WILD * len(ordered)), 1)
    ends = np.concatenate([ordered[: most + 1], ordered[most + 1 :][-most - 1 :]])
    distances = np.sort(np.abs(ends - centre))[-most - 1 :]
    if not width or distances[-1] <= WILD_LEAP * distances[0]:
        return None
    reaches = (
        distances[:-1] * WILD_LEAP * np.sqrt(np.maximum(distances[:-1] / width / LONG_TAIL, 1))
    )
    for reach in reaches[distances[1:] > reaches].tolist():
        if len(np.unique(ordered[np.abs(ordered - centre) <= reach])) >= FEWEST_VALUES:
            return centre - reach, centre + reach
    return None


def _bend(ordered: Floats) -> Pair | None:
    centre, width = _middle(ordered)
    has_tail = max(centre - ordered[0], ordered[-1] - centre) > LONG_TAIL * width
    has_values = np.count_nonzero(np.diff(ordered)) + 1 >= FEWEST_VALUES
    return (centre, width) if has_tail and has_values else None
