import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.base.errors import NetworkError, SettingError
from neuropad.engine.cells.convert import tidy
from neuropad.engine.project.amounts import amount
from neuropad.engine.reading import read
from neuropad.engine.scoring.reasons import top_reasons
from neuropad.engine.scoring.score_file import score_file


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    made = pd.DataFrame({"a": np.tile([1, 2, 3, 4], 50), "b": random.normal(size=200)})
    made["shop"] = np.repeat(["west", "east"], 100)
    return made.assign(y=100 * made.a + 60 * (made.shop == "west"))


@pytest.fixture(scope="module")
def project(table):
    return neuropad.train(table, "y", hidden=[], holdout=0, split="random").project


def reasons(project, table, count=3):
    rows = tidy(table)
    return top_reasons(project, rows, rows, count)


def test_reasons_are_the_terms_of_a_sum_largest_first(table, project):
    found = reasons(project, table)
    assert found.iloc[0].tolist() == ["a = 1 (−150)", "shop = west (+30)", ""]
    assert found.iloc[102].tolist() == ["a = 3 (+50)", "shop = east (−30)", ""]
    assert reasons(project, table.iloc[[102]], 9).iloc[0].tolist() == found.iloc[102].tolist()


def test_reasons_of_two_classes_are_about_the_event(table):
    fates = table.assign(y=np.where(table.a + table.b > 4, "left", "stayed"))
    model = neuropad.train(fates, "y", hidden=[], split="random")
    row = pd.DataFrame({"a": [4], "b": [0.0], "shop": ["west"]})
    assert reasons(model.project, row).iloc[0, 0].startswith("a = 4 (+")
    assert reasons(model.project, row).iloc[0, 0].endswith("points to left)")
    costed = model.with_costs(5, 1, "stayed").project
    assert reasons(costed, row).iloc[0, 0].endswith("points to stayed)")
    flags = neuropad.train(fates.assign(y=1 * (fates.y == "left")), "y", hidden=[]).project
    assert reasons(flags, row).iloc[0, 0].endswith("points to y = 1)")


def test_a_scored_workbook_has_ranges_and_reasons(table, project, tmp_path):
    table.to_csv(tmp_path / "in.csv", index=False)
    score_file(project, tmp_path / "in.csv", tmp_path / "out.xlsx", reasons=2)
    found = read(tmp_path / "out.xlsx").table
    assert list(found)[4:] == ["predicted y", "low y", "high y", "warning", "reason 1", "reason 2"]
    assert found.iloc[0, -2:].tolist() == ["a = 1 (−150)", "shop = west (+30)"]


def test_reasons_that_cannot_be_given(table, project, tmp_path):
    for count in (-1, 1.5, True):
        with pytest.raises(SettingError, match="how many reasons"):
            reasons(project, table, count)
    neuropad.Model(project).export(tmp_path / "m.json")
    with pytest.raises(NetworkError, match="project file"):
        reasons(neuropad.load(tmp_path / "m.json").project, table)


@pytest.mark.parametrize(
    ("cell", "value", "words"),
    [("${}00", -1234.4, "−$1,234"), ("{}%", 0.0351, "+3.51%"), ("{}0 kg", 12.54, "+12.5 kg")],
)
def test_an_amount_carries_its_targets_unit(cell, value, words):
    table = pd.DataFrame({"x": range(9), "y": [cell.format(k) for k in range(1, 10)]})
    encoding = neuropad.train(table, "y", epochs=0).project.data.encoding
    assert amount(encoding, "y", value, signed=True) == words
