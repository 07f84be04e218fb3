"""Taking some rows to stand for many."""

import numpy as np

from neuropad.engine.base.arrays import Ints


def sampled(rows: Ints, most: int) -> Ints:
    """All of `rows` or, of more than `most`, a random sample that is the same every time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
