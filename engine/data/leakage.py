"""Finds inputs that all but state the target, as a column filled in afterwards does."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints

_FEWEST_ROWS = 20  # in fewer, a perfect match can be chance
_MOST_TERMS = 200


def gives_away(cells: Floats | Ints, target: Floats | Ints) -> bool:
    """Integers are the codes of categories; floats are numbers, with NaN for a gap."""
    if len(target) < _FEWEST_ROWS:
        return False
    if cells.dtype.kind == "i" and len(np.unique(cells)) > len(cells) / 4:
        return False  # a category for each row fits anything
    if target.dtype.kind == "i":
        by_guessing = len(target) - np.bincount(target).max()
        return bool(
            by_guessing >= 8 and _class_errors(cells, target.astype(np.int64)) <= 0.02 * by_guessing
        )
    if cells.dtype.kind == "i":
        means = pd.Series(target).groupby(cells).transform("mean").to_numpy()
        return bool(np.var(target - means) < 0.002 * np.var(target))
    pairs = pd.DataFrame({"cells": cells, "target": target}).dropna()
    if len(pairs) < _FEWEST_ROWS or (pairs.min() == pairs.max()).any():
        return False
    return bool(abs(np.corrcoef(pairs.rank().T)[0, 1]) > 0.999)


def terms_of(target: Floats, numbers: Mapping[str, Floats]) -> list[str]:
    """The columns that the target is an exact weighted sum of, as profit is of sales and costs."""
    varied = {
        name: (cells - cells.mean()) / cells.std()
        for name, cells in numbers.items()
        if np.isfinite(cells).all() and 0 < cells.std() < np.inf
    }
    if not 2 <= len(varied) <= min(_MOST_TERMS, len(target) / 4) or not 0 < target.std() < np.inf:
        return []
    wanted = (target - target.mean()) / target.std()

    def suffice(names: list[str]) -> bool:
        design = np.column_stack([varied[name] for name in names])
        return bool(np.std(design @ np.linalg.lstsq(design, wanted)[0] - wanted) < 1e-4)

    terms = list(varied)
    if not suffice(terms):
        return []
    for name in varied:
        fewer = [other for other in terms if other != name]
        terms = fewer if fewer and suffice(fewer) else terms
    return terms


def _class_errors(cells: Floats | Ints, classes: Ints) -> float:
    """How many rows a rule on this column alone would get wrong."""
    groups = np.unique(cells, return_inverse=True)[1]  # in order, with the gaps last
    pairs, counts = np.unique(groups * (classes.max() + 1) + classes, return_counts=True)
    tally = pd.DataFrame({"group": pairs // (classes.max() + 1), "count": counts}, index=pairs)
    winners = tally.groupby("group")["count"].idxmax().to_numpy()
    errors = len(classes) - tally["count"][winners].sum()
    if cells.dtype.kind == "i":
        return float(errors)
    # A rule on numbers has one stretch for each class. Further stretches are exceptions to it.
    changes = int(np.count_nonzero(np.diff(winners % (classes.max() + 1))))
    return float(errors + max(changes - len(np.unique(classes)), 0) / 2)
