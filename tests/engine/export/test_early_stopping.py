"""What the report, its chart and the command line say of a run that stopped early."""

import pytest

import neuropad
from neuropad.engine.api.summaries import describe_training
from neuropad.engine.base.progress import silent
from neuropad.engine.pictures.charts import loss_chart
from neuropad.engine.pictures.shapes import Box
from neuropad.resources import FOLDER


@pytest.fixture(scope="module")
def model():
    asked = {"validation": 0.25, "patience": 4, "rate": 0.1, "decay": 0}
    return neuropad.train(FOLDER / "data" / "penguins.csv", "body_mass_g", hidden=[3], **asked)


def test_validation_rows_are_counted_apart(model, tmp_path):
    summary = describe_training(model.project, silent)
    assert summary.rows == {"training": 206, "validation": 68, "test": 68, "skipped": 2}
    assert summary.lines()[0].endswith("206 rows, with 68 more for validation.")
    best = model.history["validation loss"]
    assert summary.scores["validation"]["rmse"] ** 2 == pytest.approx(best.min())
    model.export(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "206 for training, 68 for validation and 68 for the test" in page
    assert f"The rings mark epoch {best.idxmin()}," in page
    assert model.kept_epoch == best.idxmin() < best.index[-1]


def test_the_chart_rings_the_kept_epoch_once_it_is_reached(model):
    history = model.project.run.history

    def dots(until):
        return sum(isinstance(each, Box) for each in loss_chart(history, 400, 300, until).shapes)

    assert dots(history.kept_epoch) - dots(history.kept_epoch - 1) == 3
