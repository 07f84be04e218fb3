"""Over time, errors share a level that wanders off. How fast it has done so widens the ranges."""

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.student import t_quantile
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.split import stretches
from neuropad.engine.expressions.tree import variables
from neuropad.engine.project.held_out import HeldOut
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.ranges import HEAD_START, USUAL_AHEAD, Clock

PERIODS = 5  # of each forecast, in each of which the level is measured
FEWEST_ROWS = 6  # in a period
FREEDOM = 2  # degrees, besides one for each forecast: all of its periods are nearly one draw
HOUR = 3_600


def periods_of(found: HeldOut) -> Ints:
    """A number that the rows of one period of one forecast share."""
    periods = np.zeros(len(found.rows), np.int64)
    for network in np.unique(found.networks):
        own = found.networks == network
        count = int(np.clip(own.sum() // FEWEST_ROWS, 1, PERIODS))
        periods[own] = network * PERIODS + stretches(found.ahead[own], count)
    return np.asarray(np.unique(periods, return_inverse=True)[1])


def levels_of(values: Floats, periods: Ints) -> Floats:
    """For each row, the mean of its period."""
    return np.asarray((np.bincount(periods, values) / np.bincount(periods))[periods])


def parted(scores: Floats, periods: Ints, found: HeldOut) -> tuple[Floats, float]:
    """The scores without their levels, and how far a random walk like those goes in a stretch."""
    levels, sizes = levels_of(scores, periods), np.bincount(periods)[periods]
    noise = (scores - levels) * np.sqrt(len(scores) / (len(scores) - periods.max() - 1))
    squares = np.square(levels) - noise.var() / sizes  # a mean of noise alone is not 0 either
    walked = found.ahead / stretch if (stretch := found.stretch) else USUAL_AHEAD
    rate = np.sum(squares / sizes) / np.sum((walked + HEAD_START) / sizes)
    return noise, float(np.sqrt(max(rate, 0)))


def reach(wander: float, beyond: Floats, found: HeldOut) -> tuple[float, ...]:
    """The levels that are passed only that often, given that so few forecasts show the pace."""
    freedom = len(np.unique(found.networks)) + FREEDOM
    return tuple((wander * t_quantile(freedom, 1 - beyond).clip(0)).tolist())


def clock_of(data: Dataset, predictor: Predictor, found: HeldOut) -> Clock | None:
    """None if the model does not read the time, since new rows then need not have it."""
    name = data.rule.time
    if data.rule.kind != "time" or name not in predictor.columns or not found.stretch:
        return None
    is_date = predictor.encoding[name].column.kind is ColumnKind.DATE
    unit, last = HOUR if is_date else 1, float(data.times[data.training_rows].max())
    clock = Clock(name, is_date, last / unit, found.stretch / unit)
    is_measured = is_date or data.table[name].dtype.kind in "if"
    return clock if is_measured and is_read(clock, predictor) else None


def is_read(clock: Clock, predictor: Predictor) -> bool:
    features, encoding = predictor.network.input_features, predictor.encoding
    return clock.variable in variables(*(encoding[f.column].definitions[f] for f in features))
