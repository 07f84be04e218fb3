"""Choosing the treatment of a column of numbers: its wild cells, its bend, limits and knots."""

from dataclasses import replace

import numpy as np

from neuropad.engine.base.arrays import Flags, Floats
from neuropad.engine.data.definitions import bent
from neuropad.engine.data.telling import TELLING, evidence
from neuropad.engine.data.treatment import Pair, Treatment
from neuropad.engine.expressions.evaluate import evaluate
from neuropad.engine.expressions.tree import Variable

FAR = 0.25  # a value is unusual once it is this share of the training range beyond that range
FAR_WHEN_BENT = 0.1  # the same share of a bent range reaches much further
FEWEST_VALUES = 5  # different ones; a column with fewer is a set of levels, and has no tail
MOST_WILD = 0.05  # of the cells
MOST_CODED = 0.2  # of the cells, if all the far ones hold the same number
WILD_LEAP = 6  # times as far from the median as the farthest sound cell
LONG_TAIL = 4  # interquartile ranges from the median; a bell curve reaches about 3
RAMP_TAIL = 0.01  # the share of the rows that lies beyond the outermost knot, on each side


def fit_curve(
    numbers: Floats, answers: Floats, ramps: int, like: Treatment | None = None
) -> Treatment:
    """For training `numbers`, of which some are known. The bend and the knots of `like` stay."""
    ordered = np.sort(without_gaps(numbers))
    sound = _fences(ordered, numbers, answers)
    if sound:
        ordered = ordered[(ordered >= sound[0]) & (ordered <= sound[1])]
    shape = like or Treatment(bend=_bend(ordered), knots=knots_of(ordered, ramps))
    ends, number = ordered[[0, -1]], Variable("number")
    low, high = evaluate(bent(number, shape), {number: ends}).tolist()
    margin = (FAR_WHEN_BENT if shape.bend else FAR) * (high - low)
    span = float(ends[0]), float(ends[1])
    return replace(shape, fences=sound, limits=(low - margin, high + margin), span=span)


def without_gaps(numbers: Floats) -> Floats:
    gaps = np.isnan(numbers)
    return numbers[~gaps] if gaps.any() else numbers


def knots_of(ordered: Floats, ramps: int) -> tuple[float, ...]:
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


def wild_cells(numbers: Floats, answers: Floats) -> Flags:
    """Which of the numbers are wild. `answers` has a row for each."""
    ordered = np.sort(without_gaps(numbers))
    return outside(numbers, _fences(ordered, numbers, answers))


def outside(numbers: Floats, fences: Pair | None) -> Flags:
    low, high = fences or (-np.inf, np.inf)
    return (numbers < low) | (numbers > high)


def _fences(ordered: Floats, numbers: Floats, answers: Floats) -> Pair | None:
    """Far numbers whose answers are far too, such as those of the largest countries, are real.

    But a far number that comes again and again is a code.
    """
    found = _far_apart(ordered, MOST_CODED)
    if found and np.ptp(far := ordered[outside(ordered, found)]) == 0 and len(far) > 1:
        return found
    found = found and _far_apart(ordered, MOST_WILD)
    if found is None:
        return None
    is_far = outside(numbers, found)
    is_code = len(np.unique(numbers[is_far])) <= is_far.sum() / 2
    return found if is_code or evidence(is_far.astype(np.float64), answers) < TELLING else None


def _far_apart(ordered: Floats, share: float) -> Pair | None:
    """Around all but that share of the cells, if an empty stretch sets those far apart.

    A long tail has such stretches by chance, so the longer it is, the wider the stretch must be.
    """
    if not len(ordered) or ordered[0] == ordered[-1]:
        return None
    centre, width = _middle(ordered)
    most = max(int(share * len(ordered)), 1)
    if max(centre - ordered[0], ordered[-1] - centre) <= WILD_LEAP * width:
        return None
    ends = np.concatenate([ordered[: most + 1], ordered[most + 1 :][-most - 1 :]])
    distances = np.maximum(np.sort(np.abs(ends - centre))[-most - 1 :], width)
    if distances[-1] <= WILD_LEAP * distances[0]:
        return None
    tails = np.sqrt(np.maximum(distances[:-1] / width / LONG_TAIL, 1))
    reaches = distances[:-1] * WILD_LEAP * tails
    for at in np.flatnonzero(distances[1:] > reaches).tolist():
        reach = float(reaches[at])
        values = len(np.unique(ordered[np.abs(ordered - centre) <= reach]))
        # A few levels say little about how far apart levels can be.
        if values >= FEWEST_VALUES or distances[at + 1] > WILD_LEAP * reach:
            return centre - reach, centre + reach
    return None


def _bend(ordered: Floats) -> Pair | None:
    centre, width = _middle(ordered)
    has_tail = max(centre - ordered[0], ordered[-1] - centre) > LONG_TAIL * width
    is_bent = has_tail and np.count_nonzero(np.diff(ordered)) + 1 >= FEWEST_VALUES
    return (centre, width) if is_bent else None
