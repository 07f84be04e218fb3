from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from neuropad.engine.cells.columns import Role
from neuropad.engine.data.identifiers import identifier_column
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.reading.frames import read_frame

ROWS = 120
RANDOM = np.random.default_rng(0)
BEST_FIRST = {
    "customerID": [f"{7 * n}-K" for n in range(ROWS)],
    "who": [f"Person {n}" for n in range(ROWS)],
    "order no": RANDOM.permutation(ROWS) * 13 + 500,
    "patient_id": np.arange(ROWS) // 6,
    "day": pd.date_range("2024-01-01", periods=ROWS),
    "Unnamed: 0": np.arange(ROWS),
}
NO_NAMES = {
    "remark": [f"a long remark about the goods that came in box number {n}" for n in range(ROWS)],
    "colour": np.resize(["red", "blue"], ROWS),
    "income": RANDOM.permutation(ROWS) * 311,
    "size": RANDOM.normal(size=ROWS),
    "out": RANDOM.normal(size=ROWS),
}


@pytest.mark.parametrize("place", range(len(BEST_FIRST) + 1))
def test_the_best_name_of_a_row_is_found_wherever_it_stands(place):
    offered = list(BEST_FIRST.items())[place:]
    table = read_frame(pd.DataFrame(NO_NAMES | dict(reversed(offered)))).table
    columns = [
        replace(each, role=Role.IGNORED) if each.name == "income" else each
        for each in suggest_columns(table, ["out"])
    ]
    assert identifier_column(table, columns) == (offered[0][0] if offered else None)


def test_a_model_without_rows_has_none():
    assert identifier_column(pd.DataFrame(), []) is None
