"""A made-up table of customers, for tests of new rows and of attempts."""

import numpy as np
import pandas as pd


def customers(rows, seed=0, backwards=False):
    """Each seed gives other people. If `backwards`, those who would have stayed leave."""
    random = np.random.default_rng(seed)
    months, bill = random.integers(1, 72, rows), random.normal(60, 20, rows).round(2)
    plan = random.choice(["monthly", "yearly", "free"], rows, p=[0.5, 0.3, 0.2])
    odds = (bill - 60) / 10 - (months - 36) / 12 + 2 * (plan == "monthly") - 1.5
    leaves = (odds + random.logistic(size=rows) > 0) != backwards
    return pd.DataFrame(
        {
            "customer id": [f"C{seed}-{each:05}" for each in random.permutation(rows)],
            "months": months,
            "bill": bill,
            "calls": random.gamma(2, 3, rows).round(3),
            "plan": plan,
            "left": np.where(leaves, "yes", "no"),
        }
    )
