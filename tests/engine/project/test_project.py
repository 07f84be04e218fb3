import numpy as np
import pandas as pd
import pytest

from neuropad.engine.cells.columns import Role
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.editing.column_roles import with_role
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.builtin import EXAMPLES, example, with_example, with_own_table
from neuropad.engine.project.problems import connect_layers, problem
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import Settings
from support.lessons import starting_project
from support.projects import after, estimates, project_on


@pytest.fixture(scope="module")
def iris():
    return after(example("iris"), 30)


def test_a_new_neuron_leaves_the_output_alone_and_then_learns(iris):
    new, output = iris.network.next_id, iris.network.outputs[0].id
    grown = iris.with_network(iris.network.add(Kind.HIDDEN, Activation.TANH), {new: (0, 0)})
    for pair in ((new, output), (1, new)):
        grown = grown.with_network(grown.network.connect([pair]))
    np.testing.assert_allclose(estimates(grown), estimates(iris), atol=1e-14)
    assert abs(after(grown, 5).weights[grown.network.index[new, output]]) > 1e-3
    assert grown.run.epoch == 30


def test_a_change_of_scale_keeps_the_function(iris):
    edited = iris.with_data(
        iris.data.with_cells(int(iris.data.training_rows[0]), {"petal width": 90.0})
    )
    for changed in (edited, iris.with_settings(scaling=False)):
        assert not np.allclose(changed.weights, iris.weights)
        np.testing.assert_allclose(estimates(changed, iris.data.table), estimates(iris), atol=1e-12)


def test_a_neuron_with_no_bias_has_none_in_the_tables_units():
    table = pd.DataFrame({"area": [1000, 1500, 2000], "price": [260, 350, 470]})
    line = project_on(table, "price", hidden=[])
    line = line.with_network(line.network.change([2], has_bias=False))
    line = line.with_weights({(1, 2): 0.2}, original=True)
    assert estimates(line)[:, 0] == pytest.approx([200, 300, 400])
    biased = line.with_network(line.network.change([2], has_bias=True))
    assert biased.original_weights == pytest.approx([0.2, 0], abs=1e-12)
    shifted = biased.with_weights({(BIAS, 2): 50}, original=True)
    assert estimates(shifted)[:, 0] == pytest.approx([250, 350, 450])


def test_inputs_of_0_and_1_are_not_scaled_so_textbook_weights_work():
    table = pd.DataFrame({"bit": [0, 1, 1, 0], "share": [0, 1, 0.5, 0], "y": [1, 2, 5, 3]})
    assert project_on(table, "y", hidden=[]).scaling.by_neuron.keys() == {2, 3}


def test_a_frozen_value_outlasts_every_way_of_starting_again(iris):
    held = iris.with_weights({(1, 5): 7.0})
    held = held.with_network(held.network.freeze([(1, 5)]))
    for again in (held.rewound(), held.randomised(), held.with_settings(start="range")):
        assert (again.run.epoch, again.weights[0]) == (0, 7)


def test_rewind_repeats_the_run_and_randomise_does_not(iris):
    np.testing.assert_array_equal(after(iris.rewound(), 30).weights, iris.weights)
    other = iris.randomised()
    assert other.run.epoch == 0
    assert not np.allclose(other.weights, iris.start)
    assert other.data is iris.data


def test_rows_that_were_trained_on_never_become_test_rows(iris):
    assert iris.with_settings(seed=1).run.epoch == 0
    shuffled = iris.data.table.sample(frac=1, random_state=1)
    reopened = iris.with_table(shuffled.reset_index(drop=True), iris.data.columns, "again.csv")
    assert reopened.run.epoch == 30
    now, before = (p.data.table[p.data.is_test].to_numpy().tolist() for p in (reopened, iris))
    assert sorted(now) == sorted(before)


def test_leaving_a_column_out_removes_its_neuron_and_keeps_the_other_weights(iris):
    fewer = iris.with_columns(with_role(iris, "sepal width", Role.IGNORED))
    assert len(fewer.network.inputs) == 3
    np.testing.assert_array_equal(fewer.weights, iris.weights[fewer.network.origins(iris.network)])
    back = fewer.with_columns(with_role(fewer, "sepal width", Role.INPUT))
    assert len(back.network.connections) == len(iris.network.connections)
    np.testing.assert_allclose(estimates(back), estimates(fewer), atol=1e-14)


def test_the_outputs_follow_a_new_target(iris):
    changed = iris.with_columns(with_role(iris, "petal width", Role.TARGET))
    (output,) = changed.network.outputs
    assert (output.label, output.activation) == ("petal width", Activation.LINEAR)
    assert changed.network.hidden == iris.network.hidden
    assert changed.run.epoch == 0
    assert problem(changed) is None


def test_neurons_drawn_before_the_data_bind_when_it_comes():
    network = Project().network.add(Kind.INPUT).add(Kind.INPUT).add(Kind.OUTPUT)
    bound = with_example(connect_layers(Project().with_network(network)), "xor")
    assert [neuron.label for neuron in bound.network.neurons] == ["x", "y", "signs = same"]
    assert bound.network.outputs[0].activation is Activation.SIGMOID


@pytest.mark.parametrize("lesson", [None, 1, 9, 16])
def test_an_example_or_a_lesson_stays_behind_when_a_table_is_opened(lesson):
    earlier = starting_project(lesson).randomised() if lesson else example("rings")
    table = example("moons").data.table
    columns = suggest_columns(table, ["moon"])
    opened = with_own_table(after(earlier, 3), table, columns, "mine.csv")
    expected = project_on(table, "moon", hidden=None)
    assert (opened.settings, opened.network) == (Settings(), expected.network)
    np.testing.assert_array_equal(opened.weights, expected.weights)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda n: n.remove(n.by_id), "empty"),
        (lambda n: n.remove(each.id for each in n.inputs), "No input"),
        (lambda n: n.remove(each.id for each in n.outputs), "No output"),
        (lambda n: n.remove([n.outputs[1].id]), "versicolor"),
        (lambda n: n.remove(connections=n.connections), "No path"),
        (lambda n: n.change((each.id for each in n.hidden), muted=True), "muted"),
    ],
)
def test_what_blocks_training_is_named_and_fixed_in_one_click(iris, spoil, cause):
    broken = iris.with_network(spoil(iris.network))
    found = problem(broken)
    assert cause in found.message
    assert problem(found.fix(broken)) is None


def test_adding_the_outputs_leaves_cut_connections_cut(iris):
    broken = iris.with_network(iris.network.remove([9, 10, 11], [(1, 5)]))
    assert (1, 5) not in problem(broken).fix(broken).network.connections


def test_strays_block_nothing(iris):
    strays = iris.network.add(Kind.HIDDEN).add(Kind.INPUT).add(Kind.OUTPUT)
    assert after(iris.with_network(strays), 1).run.epoch == 31


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_learns(name):
    history = after(example(name), 1500).run.history
    losses = history.test_loss if len(history.test_loss) else history.training_loss
    assert losses.min() < 0.5 * losses[0]
