"""A small table with subjects, dates, gaps and a wild cell."""

import numpy as np
import pandas as pd

from neuropad.engine.cells.convert import tidy


def shops(target):
    """The target is “sales”, a skewed amount, or the class “sold out”."""
    random, rows = np.random.default_rng(0), np.arange(160)
    visits = random.lognormal(3, 1, 160).round(1)
    sales = (visits + 5 * (rows % 8) + rows / 9) * random.lognormal(0, 0.2, 160)
    table = {
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rows // 8 * 7, "D"),
        "shop": [f"shop {row % 8}" for row in rows],
        "visits": np.where(rows == 5, 1e7, np.where(rows % 17, visits, np.nan)),
        "rain": random.normal(size=160).round(3),
    }
    answers = sales.round(2) if target == "sales" else np.where(sales > 60, "yes", "no")
    return tidy(pd.DataFrame(table | {target: answers}))
