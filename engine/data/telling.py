"""Whether an input says more about the targets than luck would."""

import numpy as np

from neuropad.engine.base.arrays import Floats

TELLING = 3.0  # standard errors; luck reaches this about once in 400 tries


def evidence(values: Floats, answers: Floats) -> float:
    """Their closest correlation with a column of `answers`, in standard errors."""
    known = ~np.isnan(values)
    if not known.any():
        return 0.0
    products = standard(values[known]) @ standard(answers[known])
    return float(np.abs(products).max(initial=0) / np.sqrt(known.sum()))


def share_added(values: Floats, others: Floats, answers: Floats) -> float:
    """The most that they explain of what a line through `others` leaves of any answer."""
    others, given = standard(others), standard(np.column_stack([values, answers]))
    ridge = others.T @ others + np.eye(others.shape[1])
    rest = standard(given - others @ np.linalg.solve(ridge, others.T @ given))
    return float(((rest[:, 0] @ rest[:, 1:] / len(rest)) ** 2).max(initial=0))


def standard(values: Floats) -> Floats:
    """Each column with mean 0 and, unless it is constant, standard deviation 1."""
    spread = values.std(axis=0)
    return np.asarray((values - values.mean(axis=0)) / np.where(spread > 0, spread, 1))
