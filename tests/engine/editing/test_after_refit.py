"""An edit of a refitted network reaches the neuron that the user sees."""

import pytest

import neuropad
from neuropad.engine.editing.after_refit import keeping_test_rows
from neuropad.engine.project.refit import refitted
from support.projects import after
from support.shops import shops


@pytest.fixture(scope="module")
def project():
    """One shop opens among the test rows, so only the refit has an input for it."""
    table = shops("sales")
    table.loc[135:, "shop"] = "late"
    return neuropad.train(table, "sales", hidden=[3], time="day", epochs=5).project


def without(neuron, project):
    return keeping_test_rows(lambda p: p.with_network(p.network.remove([neuron.id])), project)


def test_an_edit_that_both_networks_can_take_brings_the_test_rows_back(project):
    edited = without(project.network.hidden[0], project)
    assert len(edited.network.hidden) == 2
    assert edited.data.test_rows.tolist() == project.tested.data.test_rows.tolist()


def test_an_input_that_only_the_refit_has_can_be_edited(project):
    (late,) = set(project.network.inputs) - set(project.tested.network.inputs)
    assert set(without(late, project).network.inputs) == set(project.network.inputs) - {late}
    key = (late.id, project.network.hidden[0].id)
    edited = keeping_test_rows(lambda p: p.with_weights({key: 2.0}), project)
    assert edited.weights[edited.network.index[key]] == 2
    assert not len(edited.data.test_rows) and len(edited.rewound().data.test_rows)


def test_a_refit_with_other_hidden_neurons_is_edited_itself(project):
    winner = refitted(project.tested, learn=lambda whole, _: after(whole.built([4, 2]), 3))
    edited = without(winner.network.hidden[0], winner)
    assert [len(layer) for layer in edited.network.layers[1:]] == [3, 2, 1]
    assert not len(edited.data.test_rows) and len(edited.rewound().data.test_rows)
