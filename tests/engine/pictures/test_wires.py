"""Bundles of wires, and the curves of inputs."""

import numpy as np
import pandas as pd
import pytest

from neuropad.engine.editing import arranging
from neuropad.engine.network import layout
from neuropad.engine.pictures.input_curves import learned_curves, own_curve
from neuropad.engine.pictures.wires import Wires, influences
from support.ensembles import ensemble_on_ramps
from support.projects import estimates, project_on


@pytest.fixture(scope="module")
def ensemble():
    return ensemble_on_ramps()


def wires_of(project):
    return Wires.of(project.network, layout.piles(project.network, project.positions))


def test_the_boldest_wires_are_those_of_the_main_driver(ensemble):
    wires, network = wires_of(ensemble), ensemble.network
    assert len(wires.places) == 3 * 3 + 3
    found, by_column = influences(ensemble, wires), {}
    for place, size, sign in zip(wires.bundles, found.sizes, found.signs, strict=True):
        if feature := network[network.connections[place][0]].feature:
            by_column.setdefault(feature.column, []).append((size, sign))
    spread = ensemble.data.table.y.std()
    for column, size, sign in (("main", 3 / 3**0.5, 1), ("valley", 1 / 3**0.5, 0)):
        assert by_column[column] == [(pytest.approx(size / spread, rel=0.15), sign)] * 3
    assert max(by_column["idle"])[0] < 0.03


def test_a_member_opens_and_closes_without_changing_an_answer(ensemble):
    for name, neurons in ensemble.network.members.items():
        opened = arranging.unfolded(ensemble, [neurons[0].id])
        piles = layout.piles(opened.network, opened.positions, opened.network.hidden)
        closed = {pile[0].member for pile in piles if isinstance(pile, layout.ClosedMember)}
        assert closed == ensemble.network.members.keys() - {name}
        assert np.array_equal(estimates(opened), estimates(ensemble))
        assert arranging.folded(opened, [neurons[-1].id]).positions == ensemble.positions


def test_a_column_on_ramps_shows_what_was_learned_of_it(ensemble):
    curves = learned_curves(ensemble)
    across = np.linspace(-0.98, 0.98, len(curves["main"].heights))
    for column, truth in (("main", 3 * across), ("valley", 2 * abs(across)), ("idle", 0 * across)):
        heights = curves[column].heights
        assert heights - heights.mean() == pytest.approx(truth - truth.mean(), abs=0.2)


def test_a_bent_column_shows_its_bend_and_a_plain_one_no_curve():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"skewed": random.lognormal(0, 1.5, 300), "plain": random.random(300)})
    project = project_on(table.assign(y=random.normal(size=300)), "y")
    skewed, plain = (own_curve(project, each) for each in project.network.input_features)
    assert plain is None
    assert (np.diff(skewed.heights) > 0).all() and (np.diff(skewed.heights, 2)[2:] < 0).all()
