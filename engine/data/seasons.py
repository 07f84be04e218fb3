"""Choosing the cycles of a column of dates."""

from collections.abc import Callable

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.data.definitions import CYCLES, HOURS, WEEKEND
from neuropad.engine.expressions.evaluate import evaluate
from neuropad.engine.expressions.tree import F, Variable, call

PARTS = {"day": "hour", "week": "weekday", "month": "day", "year": "month"}  # that go round in each
FEWEST_TURNS = {"day": 2, "week": 2, "month": 6, "year": 0.9}
MONTHLY = 28 * 24  # dates that are never closer fall on a weekday only by chance
MOST_ALIKE = 0.8  # of the rows, in one place of a cycle


def cycles_of(hours: Floats, tells: Callable[[str], bool]) -> list[str]:
    """Those that the dates go round and fill. The finer ones must also be telling."""
    moments, date = np.unique(hours), Variable("date")
    if len(moments) < 3:
        return []
    chosen = []
    for period, part in PARTS.items():
        counts = np.unique(
            evaluate(call(F.DATE_PART, date, part), {date: hours}), return_counts=True
        )[1]
        if (
            np.ptp(moments) < FEWEST_TURNS[period] * HOURS[period]
            or counts.max() > MOST_ALIKE * len(hours)
            or (period != "year" and np.diff(moments).min() >= MONTHLY)
        ):
            continue
        for waves in range(1, min((len(counts) + 1) // 2, 4)):
            pair = [name for name, cycle in CYCLES.items() if cycle[:2] == (period, waves)]
            if (waves == 1 and period != "month") or any(map(tells, pair)):
                chosen += pair
        chosen += [WEEKEND] * (period == "week" and len(counts) > 5)
    return chosen
