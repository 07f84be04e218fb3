import numpy as np
import pandas as pd
import pytest

from neuropad.engine.base.errors import SettingError, TableError
from neuropad.engine.cells.convert import tidy
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.data.split_choice import choose_split
from neuropad.engine.project.builtin import EXAMPLES, example

ROWS = 240
DAYS = pd.date_range("2021-01-01", periods=ROWS)


def noise(seed, size=ROWS):
    return np.random.default_rng(seed).normal(size=size)


def chosen(cells, **asked):
    table = tidy(pd.DataFrame(cells))
    rule = choose_split(table, suggest_columns(table, ["y"]), **asked)
    return rule.kind, rule.group, rule.time


def visits():
    who = np.repeat(np.arange(30), 8)
    return pd.DataFrame({"k": who, "x": noise(0), "y": noise(1)[who] + noise(2) / 3})


def test_subjects_are_found_by_their_runs_whatever_their_name():
    assert chosen(visits()) == ("group", "k", "")
    assert chosen(visits().assign(k=lambda t: "n" + t.k.astype(str))) == ("group", "k", "")


def test_shuffled_subjects_are_found_by_what_they_share_or_by_name():
    table = visits().sample(frac=1, random_state=0)
    assert chosen(table)[0] == "random"
    assert chosen(table.assign(a=noise(3)[table.k], b=noise(4)[table.k])) == ("group", "k", "")
    assert chosen(table.rename(columns={"k": "Patient no"})) == ("group", "Patient no", "")


@pytest.mark.parametrize("name", EXAMPLES)
def test_no_example_is_taken_for_subjects_or_times(name):
    data = example(name).data
    assert choose_split(data.table, data.columns).kind == "random"


@pytest.mark.parametrize("key", ["y", "a", "rooms", "kind"])
def test_a_table_that_is_merely_sorted_is_split_at_random(key):
    size = noise(0)
    table = pd.DataFrame({name: size + noise(k) / 4 for k, name in enumerate("aby", start=1)})
    table = table.assign(rooms=(8 + 3 * size).round(), kind=np.where(size > 0, "big", "small"))
    assert chosen(table.sort_values(key))[0] == "random"


def test_near_copies_stay_together_with_no_column_to_name_them():
    runs = np.repeat(np.arange(40), 6)
    copies = {name: noise(k)[runs] + noise(9 + k) / 20 for k, name in enumerate("abcy")}
    assert chosen(copies) == ("group", "", "")
    drifting = {name: noise(k, 3000).cumsum() for k, name in enumerate("abcy")}
    assert chosen(drifting) == ("time", "", "")


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("when", DAYS),
        ("when", DAYS[::-1]),
        ("Jahr", np.repeat(np.arange(2000, 2020), 12)),
        ("week", np.arange(ROWS)),
        ("stamp", [100 * (2000 + k // 12) + k % 12 + 1 for k in range(ROWS)]),
    ],
)
def test_time_is_a_date_a_year_or_an_index(name, times):
    rising = np.arange(ROWS) / 50 + noise(1)
    assert chosen({"x": noise(0), name: times, "y": rising}) == ("time", "", name)


def test_a_birth_date_is_not_the_time():
    born = np.random.default_rng(0).permutation(DAYS - pd.Timedelta(days=9000))
    table = pd.DataFrame({"born": born, "order date": DAYS, "y": noise(0)})
    assert chosen(table)[2] == chosen(table.sample(frac=1, random_state=0), kind="time")[2]
    assert chosen(table)[2] == "order date"
    assert chosen(table.drop(columns="order date"))[0] == "random"


def test_a_panel_leads_with_its_harder_use():
    store, week = np.repeat(np.arange(20), 12), np.tile(np.arange(12), 20)
    panel = {"store": store, "day": DAYS[7 * week], "x": noise(0)}
    assert chosen({**panel, "y": noise(1)[store] + noise(2) / 4}) == ("group", "store", "day")
    assert chosen({**panel, "y": week + noise(2) / 4}) == ("time", "store", "day")


def test_what_is_asked_for_stands_or_is_refused():
    assert chosen(visits(), kind="random") == ("random", "", "")
    assert chosen(visits(), time="x") == ("time", "k", "x")
    assert chosen(visits(), kind="time", group="") == ("time", "", "")
    with pytest.raises(TableError, match="is the target"):
        chosen(visits(), group="y")
    with pytest.raises(TableError, match="two different subjects"):
        chosen(visits().assign(k=1), group="k")
    with pytest.raises(SettingError, match="random, group or time"):
        chosen(visits(), kind="latest")
