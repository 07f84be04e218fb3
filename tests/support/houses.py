"""Made-up sales whose prices scatter more for large houses, and far more in one town."""

from functools import cache

import numpy as np
import pandas as pd

import neuropad


def houses(rows, seed=0):
    random = np.random.default_rng(seed)
    area, town = random.uniform(40, 240, rows).round(1), random.choice(["Ayr", "Ely", "Rye"], rows)
    scatter = np.where(town == "Rye", 0.3, 0.08) * random.normal(size=rows)
    price = (2_000 * area * np.exp(scatter)).round(-1)
    names = [f"P-{n:05}" for n in random.permutation(rows)]
    return pd.DataFrame({"parcel": names, "area": area, "town": town, "price": price})


@cache
def house_model(rows=1_000, **settings):
    return neuropad.train(houses(rows), "price", hidden=[3], decay=0.001, **settings)
