"""Columns of numbers that act as codes."""

import numpy as np
import pandas as pd
import pytest

import neuropad

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RATES = np.sort(np.random.default_rng(1).uniform(1, 9, 40)).round(4)


@pytest.fixture
def states():
    """Each state is known only by its tax rate, whose size says nothing."""
    random = np.random.default_rng(0)
    state, age = random.integers(40, size=1500), random.integers(20, 60, 1500)
    table = pd.DataFrame({"tax": RATES[state], "age": age, "x": random.normal(size=1500)})
    noise = random.normal(0, 0.1, 1500)
    return table.assign(y=random.normal(size=40)[state] + age / 20 + table["x"] / 2 + noise)


def knots(model, name):
    return model.project.data.encoding[name].treatment.knots


def test_each_value_of_a_code_keeps_its_own_answer(states):
    model = neuropad.train(states, "y", split="random")
    assert knots(model, "tax") == tuple(RATES)
    assert len(knots(model, "age")) < 10
    assert model.scores()["score"] > 0.97


def test_a_wild_code_gets_no_ramp(states):
    states.loc[:30, "tax"] = 9999
    assert knots(neuropad.train(states, "y", epochs=1, split="random"), "tax") == tuple(RATES)


def test_values_that_new_subjects_will_not_share_are_no_codes(states):
    states["state"] = [f"S{each}" for each in RATES.searchsorted(states["tax"])]
    model = neuropad.train(states, "y", epochs=1, split="group", group="state")
    assert len(knots(model, "tax")) < 10
