"""A month later: new rows test a trained model before anything learns from them."""

from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.api.model import Model
from neuropad.engine.base.errors import TableError, TableWarning
from neuropad.engine.cells.convert import tidy
from neuropad.engine.data.split import SplitRule
from neuropad.engine.evaluation.checking import check_of_new_rows
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.project.builtin import example_table
from neuropad.engine.project.train import trained
from support.customers import customers

OLD, SAME, BACKWARDS = customers(1500), customers(1043, 1), customers(1000, 2, backwards=True)


@pytest.fixture(scope="module")
def model():
    return neuropad.train(OLD, "left", hidden=[], epochs=30)


def written(table, path):
    table.to_csv(path, index=False)
    return path


def test_new_rows_are_scored_as_their_own_predictions_say(model):
    found = model.scores(SAME)
    assert found["score"] == pytest.approx((model.predict(SAME) == SAME["left"]).mean())
    assert (found["test_rows"], found["change"], found["shifted"]) == (1043, "same", [])
    assert found["then"] == model.scores()


def test_rows_that_it_learned_from_cannot_flatter_it(model):
    found = model.scores(pd.concat([OLD, BACKWARDS]).sample(frac=1, random_state=0))
    assert (found["test_rows"], found["left_out"], found["change"]) == (1000, 1200, "worse")
    assert found["score"] == pytest.approx(model.scores(BACKWARDS)["score"])
    with pytest.raises(TableError, match="learned from all"):
        model.scores(OLD.iloc[model.project.data.training_rows])


def test_the_column_that_shifted_is_named(model):
    found = model.scores(SAME.assign(calls=SAME["calls"] + 5))
    assert [each["column"] for each in found["shifted"]] == ["calls"]


def test_a_table_with_no_answers_cannot_check(model):
    with pytest.raises(TableError, match="no column “left”"):
        model.scores(SAME.drop(columns="left"))
    with pytest.raises(TableError, match="nothing to check"):
        model.scores(SAME.assign(left=None))


def test_scoring_checks_by_itself_when_there_are_new_answers(model):
    with pytest.warns(TableWarning, match="it has got worse"):
        assert "On 1,000 new rows" in model.answers(BACKWARDS).attrs["check"]
    assert not model.answers(OLD).attrs and not model.answers(SAME.drop(columns="left")).attrs


def test_appending_rows_that_it_gets_wrong_worsens_the_verdict(model, tmp_path):
    longer = model.reloaded(written(pd.concat([OLD, BACKWARDS]), tmp_path / "all.csv"))
    assert longer.scores()["test_rows"] == 1300 and longer.scores()["score"] < 0.4
    assert longer.project.provenance.check.change == "worse"
    np.testing.assert_array_equal(longer.probabilities(SAME), model.probabilities(SAME))

    further = neuropad.train(longer, epochs=5).project
    assert len(further.data.test_rows) == pytest.approx(500, abs=5)
    assert not further.data.is_test[model.project.data.training_rows].any()
    assert further.data.is_test[model.project.data.test_rows].all()
    assert further.provenance.check is None


def test_opening_only_new_customers_tests_it_on_them(model):
    project, table = model.project, tidy(SAME)
    assert check_of_new_rows(project, table).now.rows == 1043
    opened = project.with_table(table, project.data.columns, "new.csv")
    assert judge(opened).test_rows > 200 and judge(opened).test.score > 0.7


def test_rows_that_left_the_table_and_came_back_are_still_known(model, tmp_path):
    away = model.reloaded(written(SAME, tmp_path / "new.csv"))
    back = away.reloaded(written(OLD, tmp_path / "old.csv"), add=True).project.data
    assert len(back.table) == 2543
    assert not back.is_test[1043 + model.project.data.training_rows].any()


def test_new_rows_of_a_known_subject_never_become_test_rows(tmp_path):
    table = OLD.assign(shop=np.arange(1500) // 50)
    project = neuropad.train(table, "left", ignore="shop", hidden=[], epochs=1).project
    project = trained(project.with_split(SplitRule("group", group="shop"))).tested
    more = SAME.assign(shop=np.arange(1043) // 20)
    data = Model(project).reloaded(written(more, tmp_path / "more.csv"), add=True).project.data
    known = set(table["shop"].iloc[project.data.training_rows])
    tested = set(data.table["shop"].iloc[data.test_rows])
    assert tested == set(range(53)) - known


def test_a_saved_project_finds_a_table_beside_it_and_never_names_its_folder(tmp_path):
    (folder := tmp_path / "Secret client").mkdir()
    model = neuropad.train(written(OLD, folder / "t.csv"), "left", hidden=[], epochs=1)
    for path in (folder / "a.neuropad", tmp_path / "b.neuropad"):
        model.save(path)
        with ZipFile(path) as archive:
            assert not any(b"Secret" in archive.read(name) for name in archive.namelist())
    written(pd.concat([OLD, SAME]), folder / "t.csv")
    moved = folder.rename(tmp_path / "moved")
    assert len(neuropad.load(moved / "a.neuropad").reloaded().project.data.table) == 2543
    with pytest.raises(TableError, match="Name the file"):
        neuropad.load(tmp_path / "b.neuropad").reloaded()


@pytest.mark.parametrize("first", [0, 1500], ids=["a longer table", "only new rows"])
def test_another_table_changes_no_answer_until_training_goes_on(first):
    table = pd.concat([OLD, SAME.assign(bill=3 * SAME["bill"])], ignore_index=True)
    table["shop"] = [
        f"shop {each}" for each in np.random.default_rng(0).integers(0, 60, len(table))
    ]
    model = neuropad.train(table[:1500], "left", hidden=[4], epochs=5, split="random")
    project, later = model.project, tidy(table[first:].reset_index(drop=True))
    carried = project.with_table(later, project.data.columns, "later")
    np.testing.assert_allclose(*(each.predictor.estimates(later) for each in (project, carried)))
    limits = [each.data.encoding["bill"].treatment.limits for each in (carried, trained(carried))]
    assert limits[1][1] > 2 * limits[0][1]


@pytest.mark.parametrize("rows", [30, 70])
def test_a_file_that_lacks_a_class_leaves_the_model_whole(rows, tmp_path):
    iris = example_table("iris")
    model = neuropad.train(iris, "species", hidden=[3], epochs=20)
    later = iris.tail(rows).assign(**{"sepal width": lambda t: t["sepal width"] + 0.01})
    reloaded = model.reloaded(written(later, tmp_path / "later.csv"))
    np.testing.assert_array_equal(reloaded.probabilities(iris), model.probabilities(iris))
    assert reloaded.scores()["score"] > 0.5


def test_a_network_that_is_left_with_one_class_says_so(model):
    data = model.project.data
    alike = data.with_cells(np.arange(len(data.table)), {"left": data.encoding.classes[0]})
    with pytest.raises(neuropad.NeuropadError, match="nothing to tell apart"):
        Model(model.project.with_data(alike)).predict(SAME)
