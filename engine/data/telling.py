"""Whether an input says more about the targets than luck would."""

import numpy as np

from neuropad.engine.base.arrays import Floats

TELLING = 3.0  # standard errors; luck reaches this about once in 400 tries


def evidence(values: Floats, answers: Floats) -> float:
    """Their closest correlation with a column of `answers`, in standard errors."""
    known = ~np.isnan(values)
    return float(np.abs(standard(values[known]) @ standard(answers[known])).max(initial=0)) / (
        max(int(known.sum()), 1) ** 0.5
    )


def standard(values: Floats) -> Floats:
    """Each column with mean 0 and, unless it is constant, standard deviation 1."""
    spread = values.std(axis=0)
    return np.asarray((values - values.mean(axis=0)) / np.where(spread > 0, spread, 1))
