"""Choosing rows to set aside."""

import numpy as np

from neuropad.engine.arrays import Flags, Ints

USUAL_HOLDOUT = 0.2
FEWEST_TO_SPLIT = 25  # a smaller table cannot spare rows, and they would prove nothing


def stratified(groups: Ints, share: float, random: np.random.Generator) -> Flags:
    """A random `share` of each group. No group gives up its last row."""
    chosen = np.zeros(len(groups), dtype=bool)
    owed = 0.0  # rounding is carried from group to group, so that the total comes out right
    for group in np.flatnonzero(np.bincount(groups)):
        members = np.flatnonzero(groups == group)
        owed += share * len(members)
        taken = min(max(round(owed), 0), len(members) - 1)
        chosen[random.choice(members, taken, replace=False, shuffle=False)] = True
        owed -= taken
    return chosen


def latest(times: Ints, share: float) -> Flags:
    """The last `share` of the rows by time, never all of them."""
    chosen = np.ones(len(times), dtype=bool)
    kept = max(len(times) - round(share * len(times)), 1)
    chosen[np.argsort(times, kind="stable")[:kept]] = False
    return chosen
