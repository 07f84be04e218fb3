"""Choosing rows to set aside."""

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Ints

USUAL_HOLDOUT = 0.2
FEWEST_TO_SPLIT = 25  # a smaller table cannot spare rows, and they would prove nothing


def stratified(groups: Ints, contents: Ints, share: float, random: np.random.Generator) -> Flags:
    """A random `share` of each group of rows. No group gives up its last row.

    Rows with the same `contents` go together, or the test would be one of memory. But where most
    rows are copies, they are cases that truly recur, as in a table of counts.
    """
    units, distinct = pd.factorize(contents)
    if len(distinct) <= len(contents) / 2:
        units = np.arange(len(contents))
    sizes = np.bincount(units)
    group_of, chosen = np.empty(len(sizes), np.int64), np.zeros(len(sizes), dtype=bool)
    group_of[units] = groups
    owed = 0.0  # rounding is carried from group to group, so that the total comes out right
    for group in np.flatnonzero(np.bincount(groups)):
        members = np.flatnonzero(group_of == group)
        owed += share * sizes[members].sum()
        wanted = max(round(owed), 0)
        taken = random.choice(members, min(wanted, len(members) - 1), replace=False, shuffle=False)
        if sizes[taken].sum() > wanted:
            random.shuffle(taken)
            taken = taken[np.cumsum(sizes[taken]) <= wanted]
        chosen[taken] = True
        owed -= sizes[taken].sum()
    return chosen.take(units)


def latest(times: Ints, share: float) -> Flags:
    """The last `share` of the rows by time, never all of them."""
    chosen = np.ones(len(times), dtype=bool)
    kept = max(len(times) - round(share * len(times)), 1)
    chosen[np.argsort(times, kind="stable")[:kept]] = False
    return chosen
