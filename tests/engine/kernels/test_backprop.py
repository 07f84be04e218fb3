"""Forward and backward, against finite differences and a plain second implementation."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neuropad.engine.base.errors import NetworkError, SettingError
from neuropad.engine.kernels import evaluate
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.kernels.plan import plan_of
from neuropad.engine.network.activation import HIDDEN_ACTIVATIONS, Activation
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.layered import layered
from neuropad.engine.network.neuron import Kind
from neuropad.engine.settings.declarations import Settings
from support.graphs import (
    classes,
    networks,
    numbers,
    plain_gradient,
    plain_losses,
    plain_values,
    rows_for,
    task,
)

SMOOTH = [each for each in HIDDEN_ACTIVATIONS if each is not Activation.THRESHOLD]
ENDINGS = [
    *((numbers(2, "y"), each, "squared") for each in HIDDEN_ACTIVATIONS),
    (classes(5), Activation.SOFTMAX, "squared"),
    (classes(1), Activation.SIGMOID, "cross_entropy"),
    (classes(3), Activation.SOFTMAX, "cross_entropy"),
]
ROW_COUNTS = st.sampled_from([1, 5, 16, 37])


def random_weights(network):
    return np.random.default_rng(1).uniform(-0.6, 0.6, len(network.parameters))


@pytest.mark.parametrize(("outputs", "ending", "loss"), [e for e in ENDINGS if e[1] != "threshold"])
@settings(max_examples=20)
@given(data=st.data())
def test_gradients_agree_with_finite_differences(outputs, ending, loss, data):
    network = data.draw(networks(outputs, ending, SMOOTH))
    rows, weights = rows_for(network, data.draw(ROW_COUNTS), weighted=True), random_weights(network)
    hyperparameters = Settings(
        loss=loss,
        decay=data.draw(st.sampled_from([0, 0.1])),
        l1=data.draw(st.sampled_from([0, 0.1])),
        decay_biases=data.draw(st.booleans()),
        reduction=data.draw(st.sampled_from(["mean", "sum", "half_sum"])),
    )
    nudges = 1e-7 * np.eye(len(weights))
    above, below = (
        evaluate.losses(network, trials, rows, hyperparameters)
        + evaluate.penalty(network, trials, hyperparameters)
        for trials in (weights + nudges, weights - nudges)
    )
    found = evaluate.trace(network, weights, rows, hyperparameters)
    np.testing.assert_allclose(
        found.gradient, (above - below) / 2e-7, rtol=1e-5, atol=1e-7 * (1 + found.objective)
    )


@pytest.mark.parametrize(("outputs", "ending", "loss"), ENDINGS)
@settings(max_examples=20)
@given(data=st.data())
def test_values_loss_and_gradient_agree_with_a_plain_implementation(outputs, ending, loss, data):
    network = data.draw(networks(outputs, ending))
    rows, weights = rows_for(network, data.draw(ROW_COUNTS), weighted=True), random_weights(network)
    found = evaluate.trace(network, weights, rows, Settings(loss=loss, reduction="sum"))
    plain = plain_values(network, weights, rows.inputs)
    close = {"rtol": 1e-11, "atol": 1e-12}
    np.testing.assert_allclose(found.values.T, [plain[n.id] for n in network.neurons], **close)
    np.testing.assert_allclose(
        found.loss, plain_losses(network, weights, rows, loss).sum(), **close
    )
    if len(weights):
        expected = plain_gradient(network, weights, rows, loss)
        np.testing.assert_allclose(found.gradient, expected, **close)
    for layout in "CF":
        inputs = np.array(rows.inputs, order=layout)
        assert (evaluate.values(network, weights, inputs) == found.values).all()
    places = [network.neurons.index(neuron) for neuron in network.outputs]
    assert (evaluate.outputs(network, weights, rows.inputs) == found.values[:, places]).all()


def test_a_trace_holds_the_factors_of_the_chain_rule():
    network, weights, rows = task(hidden=(4, 3), skip=True)
    found = evaluate.trace(network, weights, rows, Settings())
    place = {neuron.id: k for k, neuron in enumerate(network.neurons)}
    for k, (source, target) in enumerate(network.parameters):
        signal = 1 if source == BIAS else found.values[:, place[source]]
        assert found.gradient[k] == pytest.approx((signal * found.deltas[:, place[target]]).sum())
    hidden = [place[neuron.id] for neuron in network.hidden]
    np.testing.assert_allclose(found.values[:, hidden], np.tanh(found.sums[:, hidden]))
    np.testing.assert_allclose(found.slopes[:, hidden], np.cosh(found.sums[:, hidden]) ** -2)


def test_a_row_of_weight_two_counts_as_two_rows():
    network, weights, rows = task(count=3)
    doubled = EncodedRows(rows.inputs, rows.targets, np.array([2.0, 1, 0]))
    one, other = (
        evaluate.trace(network, weights, each, Settings())
        for each in (doubled, rows.take(np.array([0, 0, 1])))
    )
    assert one.loss == pytest.approx(other.loss)
    np.testing.assert_allclose(one.gradient, other.gradient)


@pytest.mark.parametrize("count", [1, 3])
def test_cross_entropy_is_exact_for_sums_far_beyond_overflow(count):
    network = layered(numbers(1), [], classes(count))
    weights = np.eye(2 * count)[0]  # the first output's sum is the input, and the others' are 0
    targets = np.eye(count)[[0, 0]]
    rows = EncodedRows(np.array([[-5000.0], [5000.0]]), targets, np.ones(2))
    found = evaluate.trace(network, weights, rows, Settings(reduction="sum"))
    assert found.loss == pytest.approx(5000 + np.log(max(count - 1, 1)), rel=1e-15)
    assert found.gradient[0] == 5000


def test_softmax_of_a_worked_example():
    network = layered(numbers(2), [], classes(3))
    weights = np.array([2.0, 0, 0, 0, 1, 0, 1, -1, 0])
    found = evaluate.outputs(network, weights, np.array([[2.0, 3.0]]))
    np.testing.assert_allclose(found, [[0.946499, 0.047123, 0.006377]], atol=1e-6)


def test_strays_have_values_but_no_gradient_and_no_decay():
    network, weights, rows = task(hidden=())
    stray = network.next_id
    network = network.add(Kind.HIDDEN, Activation.SINE, has_bias=False).connect([(1, stray)])
    weights = np.insert(weights, network.index[1, stray], 2.0)
    found = evaluate.trace(network, weights, rows, Settings(decay=1, l1=1))
    np.testing.assert_allclose(found.values[:, -1], np.sin(2 * rows.inputs[:, 0]))
    assert found.gradient[network.index[1, stray]] == 0


def test_impossible_outputs_and_losses_are_explained():
    network, weights, rows = task()
    with pytest.raises(SettingError, match="sigmoid or softmax"):
        evaluate.loss(network, weights, rows, Settings(loss="cross_entropy"))
    network, weights, rows = task(outputs=classes(3))
    mixed = network.change([network.outputs[0].id], activation=Activation.TANH)
    with pytest.raises(NetworkError, match="all of them or none"):
        evaluate.outputs(mixed, weights, rows.inputs)


def test_arrays_of_the_wrong_shape_never_reach_a_kernel():
    network, weights, rows = task()
    with pytest.raises(ValueError, match="weights"):
        evaluate.outputs(network, weights[1:], rows.inputs)
    with pytest.raises(ValueError, match="shape"):
        evaluate.outputs(network, weights, rows.inputs[:, 1:])
    with pytest.raises(ValueError, match="shape"):
        short = EncodedRows(rows.inputs, rows.targets[1:], rows.weights)
        evaluate.loss(network, weights, short, Settings())
    assert evaluate.outputs(network, weights, rows.inputs[:0]).shape == (0, 1)


def test_prediction_needs_little_more_memory_than_its_answers():
    network, weights, rows = task(hidden=(64, 64), count=100_000)
    evaluate.outputs(network, weights, rows.inputs[:1])
    tracemalloc.start()
    answers = evaluate.outputs(network, weights, rows.inputs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < answers.nbytes + 300_000


def test_a_plan_is_made_once_and_holds_only_real_connections():
    network, _, _ = task(hidden=(30, 30), skip=True)
    assert plan_of(network) is plan_of(network)
    assert len(plan_of(network).wiring.blocks) == 3
    sparse = network.remove(connections=network.connections[::7])
    blocks = plan_of(sparse).wiring.blocks
    assert (blocks["size"] * blocks["fan_in"]).sum() == len(sparse.parameters)
