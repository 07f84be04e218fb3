"""A made-up daily series whose level is a random walk."""

from functools import cache

import numpy as np
import pandas as pd

import neuropad


def walk(seed, step=0.5):
    x, noise, steps = np.random.default_rng(seed).normal(size=(3, 700))
    y = 3 * x + noise + step * steps.cumsum()
    return pd.DataFrame({"day": pd.date_range("2020-01-01", periods=700), "x": x, "y": y})


@cache
def walk_model(seed, step=0.5):
    """Of the first 400 days."""
    return neuropad.train(walk(seed, step)[:400], "y", time="day", hidden=[3], decay=0.001)
