"""What the first release wrote opens whole, and gives the answers that it gave then."""

from pathlib import Path

import pandas as pd
import pytest

import neuropad
from neuropad.engine.project.provenance import Provenance
from support import consumers
from support.projects import after

FOLDER = Path(__file__).parents[2] / "fixtures" / "release-1"
TABLE, ANSWERS = FOLDER / "parcels.csv", pd.read_csv(FOLDER / "answers.csv")


def assert_as_released(found):
    pd.testing.assert_frame_equal(
        found[ANSWERS.columns], ANSWERS, check_dtype=False, atol=1e-9, rtol=0
    )


@pytest.mark.parametrize("name", ["parcels.neuropad", "parcels.json", "pretrained.neuropad"])
def test_it_answers_as_it_did_and_so_do_its_exports(name, tmp_path):
    model = neuropad.load(FOLDER / name)
    assert_as_released(model.answers(TABLE))
    cells = pd.read_csv(TABLE, sep=";", dtype=str)
    for suffix, run in ((".sql", consumers.by_sqlite), (".py", consumers.by_python)):
        model.export(tmp_path / f"model{suffix}")
        assert_as_released(run(tmp_path / f"model{suffix}", cells))


def test_a_project_keeps_its_run_its_notation_and_its_provenance():
    project = neuropad.load(FOLDER / "parcels.neuropad").project
    notations = {column.name: column.notation for column in project.data.columns}
    assert (notations["price"].unit, notations["weight"].decimal) == ("$", ",")
    assert notations["sent"].day_first and "-999" in notations["boxes"].missing
    assert (project.run.hyperparameters.optimizer, project.cutoff) == ("adam", 0.4)
    assert project.provenance == Provenance()
    assert after(project, 1).run.epoch == 6
    loaded = neuropad.load(FOLDER / "pretrained.neuropad").project
    assert loaded.provenance.is_pretrained and not len(loaded.data.test_rows)


def test_an_exports_weights_still_load():
    model = neuropad.load(FOLDER / "parcels.neuropad")
    blank = neuropad.Model(model.project.randomised())
    assert_as_released(blank.with_weights(FOLDER / "parcels.json").answers(TABLE))
