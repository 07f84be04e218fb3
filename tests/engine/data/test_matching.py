"""Rows are known again however the file has changed, and look-alikes are not taken for them."""

import numpy as np
import pandas as pd
import pytest

from neuropad.engine.cells.convert import tidy
from neuropad.engine.data.matching import match_rows
from support.customers import customers
from support.projects import project_on

OLD, NEW = customers(600), customers(200, seed=1)
CHANGES = {
    "as it was": lambda t: t,
    "whole numbers as floats": lambda t: t.astype({"months": float}),
    "another unit": lambda t: t.assign(bill=t["bill"] * 1.1),
    "other identifiers": lambda t: t.assign(**{"customer id": "x" + t["customer id"]}),
    "no identifiers, and another unit": lambda t: t.iloc[:, 1:].assign(bill=t["bill"] * 1.1),
    "rounded": lambda t: t.round({"bill": 1, "calls": 1}),
    "single precision": lambda t: t.astype({"bill": "float32", "calls": "float32"}),
    "an input lost": lambda t: t.drop(columns="calls"),
}


def places(table, earlier):
    return match_rows(tidy(table.reset_index(drop=True)), earlier).places


@pytest.mark.parametrize("change", CHANGES)
def test_a_grown_and_shuffled_table_is_matched_row_for_row(change):
    whole = CHANGES[change](pd.concat([OLD, NEW], ignore_index=True)).sample(frac=1, random_state=0)
    found = places(whole, project_on(OLD, "left").data)
    assert found.tolist() == np.where(whole.index < 600, whole.index, -1).tolist()


def test_a_spreadsheets_fifteen_digits_change_no_row_but_long_codes_stay_apart():
    exact = OLD.assign(bill=OLD["bill"] / 7, calls=10.0**14 + 2 * np.arange(600))
    saved = exact.assign(bill=[float(f"{each:.15g}") for each in exact["bill"]])
    earlier = project_on(exact, "left").data
    assert (saved["bill"] != exact["bill"]).any()
    assert match_rows(tidy(saved), earlier).repeated.all()
    assert not match_rows(tidy(saved.assign(calls=saved["calls"] + 1)), earlier).repeated.any()


def test_one_corrected_cell_does_not_make_a_row_new_nor_a_second_copy():
    table = pd.concat([OLD, OLD[5:6]], ignore_index=True)
    table.loc[3, "bill"] = 1.0
    assert places(table, project_on(OLD, "left").data).tolist() == [*range(600), 5]


def test_other_customers_who_look_alike_are_new():
    alike = ["customer id", "months", "plan", "left"]
    assert (places(NEW[alike], project_on(OLD[alike], "left").data) == -1).all()


def test_rows_that_were_numbered_afresh_are_still_known():
    def numbered(table):
        return table.drop(columns="customer id").assign(id=np.arange(len(table)))

    found = places(numbered(OLD[::-1]), project_on(numbered(OLD), "left").data)
    assert found.tolist() == list(range(600))[::-1]


def test_cases_that_recur_are_new_unless_the_whole_table_is_there():
    old, new = (table[["plan", "left"]] for table in (OLD, NEW))
    earlier = project_on(old, "left").data
    assert (places(new, earlier) == -1).all()
    assert (places(pd.concat([old, new]), earlier) == -1).tolist() == [False] * 600 + [True] * 200


def test_a_row_that_had_no_answer_is_new_once_it_has_one():
    waiting = OLD.assign(left=OLD["left"].where(OLD.index >= 50))
    assert (places(OLD, project_on(waiting, "left").data) == -1).tolist() == [
        row < 50 for row in range(600)
    ]
