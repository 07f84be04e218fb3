"""Each layer's gradients and spread, against a backward pass written out here."""

import numpy as np

from neuropad.engine.editing import operations
from neuropad.engine.evaluation.layer_flow import layer_flow
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.builtin import example
from neuropad.engine.project.train import examples
from support.projects import after


def rings(hidden, activation):
    return example("rings").built(hidden, activation)


def by_matrices(project, weights):
    network, rows = project.network, examples(project, project.split.training)
    values, matrices = [rows.inputs], []
    for sources, layer in zip(network.layers, network.layers[1:], strict=False):
        ids = [*(each.id for each in sources), BIAS]
        matrices.append(weights[np.array([[network.index[s, n.id] for n in layer] for s in ids])])
        values.append(1 / (1 + np.exp(-values[-1] @ matrices[-1][:-1] - matrices[-1][-1])))
    deltas, sizes = values[-1] - rows.targets, []
    for given, matrix in zip(values[-2::-1], matrices[::-1], strict=True):
        gradients = np.einsum("ri,rj->rij", np.column_stack([given, np.ones(len(given))]), deltas)
        sizes.insert(0, np.sqrt(np.square(gradients).mean()))
        deltas = deltas @ matrix[:-1].T * given * (1 - given)
    return sizes, [np.sqrt(each.var(axis=0).mean()) for each in values[1:]]


def test_every_checkpoint_has_its_true_gradients_and_spreads():
    project = after(rings([4, 3], Activation.SIGMOID), 40)
    flow, history = layer_flow(project), project.run.history
    assert flow.epochs.tolist() == history.checkpoint_epochs.tolist()
    true = np.array([by_matrices(project, each) for each in history.checkpoints])
    np.testing.assert_allclose(flow.gradients, true[:, 0])
    np.testing.assert_allclose(flow.spreads, true[:, 1])


def test_gradients_vanish_through_six_sigmoid_layers_and_not_through_relu():
    sigmoid, relu = (
        layer_flow(rings([8] * 6, each)).gradients[0]
        for each in (Activation.SIGMOID, Activation.RELU)
    )
    assert (np.diff(sigmoid) > 0).all() and sigmoid[-1] > 100 * sigmoid[0]
    assert relu.max() < 10 * relu.min()


def test_epochs_from_before_a_change_to_the_network_are_left_out():
    project = after(after(rings([3], Activation.TANH), 4).with_settings(rate=0.01), 2)
    assert layer_flow(project).epochs.tolist() == list(range(7))
    hidden = [neuron.id for neuron in project.network.hidden]
    changed = operations.changed(project, hidden, activation=Activation.RELU)
    assert layer_flow(changed).epochs.tolist() == [6]
    assert layer_flow(after(changed, 2)).epochs.tolist() == [7, 8]


def test_a_stray_neuron_counts_for_nothing():
    project = after(rings([3], Activation.TANH), 2)
    with_stray = operations.added(project, Kind.HIDDEN)
    np.testing.assert_allclose(layer_flow(with_stray).gradients, layer_flow(project).gradients[-1:])
