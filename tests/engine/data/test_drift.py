"""Columns that have shifted are named, and no others."""

import numpy as np
import pandas as pd
import pytest

from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.convert import tidy
from neuropad.engine.data.drift import shifts
from support.customers import customers

THEN = tidy(customers(2000))
COLUMNS = [
    Column(name, ColumnKind.NUMBER if cells.dtype.kind in "if" else ColumnKind.CATEGORY)
    for name, cells in THEN.items()
]
DRIFTS = {
    "dearer": ("bill", lambda cells: cells + 10, "above"),
    "more spread": ("bill", lambda cells: 60 + 2 * (cells - 60), ""),
    "gaps": ("calls", lambda cells: cells.where(cells.index % 10 > 0), "empty"),
    "a new plan": ("plan", lambda cells: cells.where(cells.index % 10 > 0, "gold"), "not met"),
    "one plan for another": ("plan", lambda cells: cells.replace("free", "yearly"), "“yearly”"),
}


@pytest.mark.parametrize(("rows", "tries"), [(1, 3), (5, 10), (30, 10), (300, 10), (30_000, 1)])
def test_an_unshifted_sample_raises_no_alarm(rows, tries):
    for seed in range(1, tries + 1):
        assert shifts(THEN, tidy(customers(rows, seed)), COLUMNS) == []


@pytest.mark.parametrize("drift", DRIFTS)
def test_only_the_shifted_column_is_named(drift):
    name, change, words = DRIFTS[drift]
    now = customers(500, seed=1)
    (found,) = shifts(THEN, tidy(now.assign(**{name: change(now[name])})), COLUMNS)
    assert found.column == name and words in found.what and found.now > found.then


def test_a_few_subjects_with_many_rows_each_count_as_few():
    ages, subjects = np.random.default_rng(3).normal(60, 10, 30), np.repeat(np.arange(30), 100)
    table = pd.DataFrame({"age": ages[subjects]})
    parts, age = (table[:2500], table[2500:]), [Column("age", ColumnKind.NUMBER)]
    assert shifts(*parts, age)
    assert not shifts(*parts, age, (subjects[:2500], subjects[2500:]))
