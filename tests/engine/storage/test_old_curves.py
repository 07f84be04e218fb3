"""Projects that the first release saved, whose losses were of the scaled numbers."""

from pathlib import Path

import numpy as np
import pytest

from neuropad.engine.evaluation.health import training_sample
from neuropad.engine.evaluation.present_loss import measured
from neuropad.engine.kernels.evaluate import shown_losses
from neuropad.engine.storage.project_file import load, save
from support.projects import after, assert_same

FOLDER = Path(__file__).parents[2] / "fixtures" / "curves-1"


def true_curve(project):
    weights = project.run.history.checkpoints
    return shown_losses(project.network, weights, training_sample(project), project.settings)


@pytest.mark.parametrize("name", ["early-stopping", "two-targets", "rescaled"])
def test_the_present_losses_are_true_and_stay_so_when_saved_again(name, tmp_path):
    project = load(FOLDER / f"{name}.neuropad")
    for curve in ("training_loss", "validation_loss", "test_loss"):
        assert project.run.history.present(curve) == pytest.approx(measured(project).present(curve))
    save(project, tmp_path / "again.neuropad")
    assert_same(load(tmp_path / "again.neuropad"), project)
    after(project, 2).run.check(len(project.weights))


def test_a_curve_through_three_scalings_is_true_all_along():
    project = load(FOLDER / "rescaled.neuropad")
    assert len(project.run.history.marks) == 2
    np.testing.assert_allclose(project.run.history.training_loss, true_curve(project))


def test_the_kept_epoch_is_no_longer_drawn_as_the_last():
    project = load(FOLDER / "early-stopping.neuropad")
    history = project.run.history
    assert history.kept_epoch == project.run.stop.best_epoch == history.validation_loss.argmin()
    assert history.validation_loss[-1] > history.validation_loss.min()
    stored = np.isin(history.epochs, history.checkpoint_epochs)
    np.testing.assert_allclose(history.training_loss[stored], true_curve(project))
