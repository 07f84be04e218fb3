"""Small projects on real digits."""

from functools import cache

import pandas as pd

import neuropad
from neuropad.resources import FOLDER


@cache
def digits():
    return pd.read_csv(FOLDER / "data" / "digits.csv")[:150]


@cache
def on_digits(filters=((2, 4, 2),), hidden=(5,), **more):
    return neuropad.train(
        digits(), "digit", filters=filters, hidden=hidden, epochs=3, **more
    ).project
