"""Attempts keep their scores and answers, and never bring a seen row among the test rows."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.editing.attempts import INKS, added, overlaid, renamed
from neuropad.engine.project.train import prepare, snapshot
from neuropad.engine.search.keeping import attempt_of
from support.customers import customers

TABLE = customers(400)


@pytest.fixture(scope="module")
def small():
    return neuropad.train(TABLE, "bill", hidden=[], epochs=20).with_attempt("small")


@pytest.fixture(scope="module")
def both(small):
    return neuropad.train(small, hidden=[4], seed=1).with_attempt("large")


def test_they_are_saved_with_scores_in_real_units_and_give_the_same_answers(small, both):
    opened = pickle.loads(pickle.dumps(both))
    assert list(opened.attempts.index) == ["small", "large"]
    assert opened.attempts["present"].tolist() == [False, True]
    assert opened.attempts.loc["small", "scored on"] == "80 other test rows"
    rows = TABLE.iloc[small.project.data.test_rows]
    miss = np.abs(small.predict(rows) - rows["bill"]).mean()
    assert opened.project.attempts[0].score.badness == pytest.approx(miss)
    back = opened.attempt("small")
    np.testing.assert_array_equal(back.predict(TABLE), small.predict(TABLE))
    assert back.scores() == small.scores() and len(back.attempts) == 2
    pd.testing.assert_frame_equal(back.history, small.history)
    with pytest.raises(NeuropadError, match="There are “small”"):
        opened.attempt("tiny")


def test_going_back_after_a_reload_tests_only_on_rows_that_it_never_saw(small, both, tmp_path):
    longer = pd.concat([customers(100, 1), TABLE[::-1]])
    longer.to_csv(tmp_path / "t.csv", index=False)
    back = both.reloaded(tmp_path / "t.csv").attempt("small")
    seen = set(TABLE["customer id"].iloc[small.project.data.training_rows])
    tested = set(longer["customer id"].iloc[back.project.data.test_rows])
    assert tested == set(longer["customer id"]) - seen
    np.testing.assert_array_equal(back.predict(TABLE), small.predict(TABLE))
    back.save(io.BytesIO())


def test_a_run_that_goes_on_stays_one_attempt(small):
    start = small.project.with_settings(optimizer="adam", epochs=50).rewound()
    trainer, attempts = prepare(start), ()
    for _ in range(3):
        trainer.advance(2)
        attempts = added(attempts, attempt_of(snapshot(start, trainer), attempts))
    assert [each.project.run.epoch for each in attempts] == [6]


def test_names_and_colours_stay_apart(both):
    attempts = renamed(both.project.attempts, "large", " small\n")
    assert [each.name for each in attempts] == ["small", "small (2)"]
    for count in range(INKS):
        other = both.project.with_weights_at(both.project.network.parameters[:1], count)
        attempts = added(attempts, attempt_of(other, attempts, "by hand"))
    for each in attempts:
        attempts = overlaid(attempts, each.name)
    assert sorted(each.ink for each in attempts if each.ink is not None) == list(range(INKS))
