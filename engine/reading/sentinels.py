"""Finds numbers such as -999 that stand for "no value"."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.cells.text import cell_text

_NINES = re.compile(r"-99+(\.9+)?")
_ONE_NINE = re.compile(r"-9(\.9+)?")
_ROUND = re.compile(r"-[1-9]00+")
_LEAST_COLUMNS = 3  # for a round number, which in one column may well be a real fee or loss


def may_be_sentinel(number: float) -> bool:
    text = cell_text(number)
    return any(pattern.fullmatch(text) for pattern in (_NINES, _ONE_NINE, _ROUND))


def find_sentinels(columns: Mapping[str, Floats]) -> dict[str, list[str]]:
    """Each marker, and the columns where it is one.

    A marker is a run of nines, or a round number that several columns share, which lies far
    below all of a column's other values. One as small as -9.99 must also be repeated.
    """
    lowest = {name: np.fmin.reduce(values) for name, values in columns.items()}
    holders, small = defaultdict(list), defaultdict(list)
    for name, low in lowest.items():
        if not low <= -9:
            continue
        text = cell_text(low)
        if _NINES.fullmatch(text) or _ROUND.fullmatch(text):
            others = columns[name][columns[name] > low]
            if len(others) and others.min() > low / 3 and len(np.unique(others[:10_000])) > 1:
                holders[text].append(name)
        elif _ONE_NINE.fullmatch(text) and _stands_apart(columns[name], low):
            small[text].append(name)
    return small | {
        # Columns that could hold it get it too, because the next file's may.
        text: [name for name in columns if name in names or lowest[name] > float(text) / 3]
        for text, names in holders.items()
        if _NINES.fullmatch(text) or len(names) >= _LEAST_COLUMNS
    }


def _stands_apart(values: Floats, low: float) -> bool:
    """Whether it is repeated, and the only negative value or further off than the rest are wide."""
    others = values[values > low]
    if np.count_nonzero(values == low) < 2 or not len(others) or others.min() == others.max():
        return False
    return bool(others.min() >= 0 or others.min() - low > np.ptp(others))
