"""The same network, from the same start, trained in several ways."""

import numpy as np
import pytest

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.editing import operations
from neuropad.engine.project.builtin import example
from neuropad.engine.project.train import trained
from neuropad.engine.search.comparison import COMPARISONS, compare, each_activation, each_rate


@pytest.fixture(scope="module")
def project():
    return trained(
        example("rings").with_settings(epochs=12, rate=0.02, decay=0.001, validation=0.1)
    )


@pytest.mark.parametrize(
    ("what", "count"), [("methods", 4), ("learning rates", 5), ("activations", 3)]
)
def test_runs_share_their_start_and_rows_and_one_repeats_the_users_own(project, what, count):
    runs = [each.project for each in compare(project, COMPARISONS[what])]
    assert len({each.weights.tobytes() for each in runs}) == count
    assert sum(np.array_equal(each.weights, project.weights) for each in runs) == 1
    for each in runs:
        assert (each.run.history.checkpoints[0] == project.start).all()
        assert (each.run.epoch, each.run.hyperparameters.decay) == (12, 0.001)
        assert each.split is project.split


def test_rates_lie_around_the_present_one_and_a_frozen_weight_stays(project):
    frozen = operations.frozen(project, [project.network.parameters[0]], True)
    runs = compare(frozen, each_rate)
    assert [each.name for each in runs] == [f"rate {r}" for r in (0.002, 0.006, 0.02, 0.06, 0.2)]
    assert {each.project.weights[0] for each in runs} == {project.weights[0]}


def test_lbfgs_has_no_rate_so_gradient_descent_is_tried():
    project = example("rings").with_settings(optimizer="lbfgs", rate=None, decay=0.0, epochs=5)
    runs = compare(project, each_rate)
    assert [each.project.run.hyperparameters.optimizer for each in runs] == ["sgd"] * 5


def test_activations_need_hidden_neurons(project):
    with pytest.raises(NetworkError, match="no hidden neurons"):
        compare(project.built([]), each_activation)
