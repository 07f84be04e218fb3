"""The editor's edits: what they make, what they refuse, and that they keep what was learned."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from msgspec import msgpack

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.cells.columns import Role
from neuropad.engine.editing import arranging, copying, operations
from neuropad.engine.editing.column_roles import with_role
from neuropad.engine.network import layout
from neuropad.engine.network.activation import OUTPUT_ONLY, Activation
from neuropad.engine.network.graph import Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.builtin import example
from neuropad.engine.project.problems import columns_on_canvas, connect_layers, problem
from neuropad.engine.project.project import Project
from support.projects import after, estimates

INPUTS, HIDDEN, OUTPUTS = [1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11]


@pytest.fixture(scope="module")
def iris():
    return after(example("iris"), 30)


def emptied(name):
    return example(name).with_network(Network())


def assert_undisturbed(before, edited):
    np.testing.assert_allclose(estimates(edited), estimates(before), rtol=1e-9, atol=1e-9)


def assert_apart(project):
    for one, other in combinations(project.positions.values(), 2):
        assert max(abs(one[0] - other[0]), abs(one[1] - other[1])) >= layout.NEURON_SIZE


def test_inputs_take_the_columns_in_turn_and_then_stand_idle():
    project = emptied("rings")
    for _ in range(3):
        project = operations.added(project, Kind.INPUT)
    assert [neuron.label for neuron in project.network.neurons] == ["x", "y", "input 3"]
    assert_apart(project)
    with pytest.raises(NetworkError, match="already on the canvas"):
        operations.added(project, Kind.INPUT, many=True)
    with pytest.raises(NetworkError, match="Open a table"):
        operations.added(Project(), Kind.OUTPUT, many=True)


@pytest.mark.parametrize("order", ["iho", "ohi", "hio", "ioh", "oih", "hoi"])
def test_pieces_find_their_own_places_in_any_order(order):
    project = emptied("iris")
    for letter in order + "h":
        project = operations.added(project, next(k for k in Kind if k[0] == letter), many=True)
    xs = [project.positions[layer[0]][0] for layer in columns_on_canvas(project)]
    assert xs == sorted(set(xs))
    project = connect_layers(project)
    assert len(project.network.connections) == 4 * 4 + 4 * 4 + 4 * 3
    assert problem(project) is None


def test_two_classes_need_only_one_output():
    project = operations.added(emptied("rings"), Kind.OUTPUT, many=True)
    assert [n.activation for n in project.network.neurons] == [Activation.SIGMOID]
    with pytest.raises(NetworkError, match="already on the canvas"):
        operations.with_column(project, "ring")


def test_a_column_brings_all_its_neurons_and_a_left_out_one_becomes_an_input():
    project = operations.with_column(emptied("penguins"), "island", (0, 0))
    assert {f.detail for f in project.network.input_features} == {"Biscoe", "Dream", "Torgersen"}
    assert len(operations.with_column(project, "species").network.outputs) == 3
    for start in (project, emptied("penguins")):
        without = start.with_columns(with_role(start, "sex", Role.IGNORED))
        back = operations.with_column(without, "sex", (-300.0, 0.0))
        made = [n.id for n in back.network.inputs if n.feature.column == "sex"]
        assert layout.centre(back.positions[each] for each in made) == (-300, 0)
        assert without.positions.items() <= back.positions.items()


def test_rebinding_to_a_column_in_use_swaps_the_two(iris):
    swapped = operations.rebound(iris, 9, iris.network[11].feature).network
    assert [f.detail for f in swapped.output_features] == ["virginica", "versicolor", "setosa"]


def test_activations_on_offer_suit_the_target(iris):
    assert operations.activations_for(iris, OUTPUTS) == [Activation.SOFTMAX]
    assert set(Activation) - set(operations.activations_for(iris, HIDDEN)) == set(OUTPUT_ONLY)
    assert operations.activations_for(iris, INPUTS) == []
    assert operations.activations_for(example("rings"), [11]) == [
        Activation.SIGMOID,
        Activation.THRESHOLD,
    ]


def test_open_targets_are_just_those_that_the_network_would_not_refuse():
    network = operations.removed(example("rings"), cut=[(1, 3), (4, 9)]).network
    for source in network.by_id:
        allowed = {target for target in network.by_id if not network.refusal(source, target)}
        assert operations.open_targets(network, [source]) == dict.fromkeys(allowed, 1)


def test_wiring_many_passes_over_what_it_cannot_do_and_names_a_loop(iris):
    skipping = operations.wired(iris, INPUTS, HIDDEN + OUTPUTS)
    assert len(skipping.network.connections) == 28 + 12
    assert_undisturbed(iris, skipping)
    with pytest.raises(NetworkError, match="loop: h1 already feeds h6"):
        operations.wired(example("rings"), [8, 9], [3])


@pytest.mark.parametrize("name", ["iris", "saddle"])
@pytest.mark.parametrize("biased", [True, False])
@pytest.mark.parametrize("place", [0, -1])
def test_splicing_leaves_a_trained_output_exactly_as_it_was(name, biased, place):
    project = example(name)
    key, new = project.network.connections[place], project.network.next_id
    project = after(operations.changed(project, [key[1]], has_bias=biased), 10)
    result = operations.spliced(operations.added(project, Kind.HIDDEN, (90, 20)), key, new)
    assert key not in result.network.index
    assert (list(result.network.sources[new]), list(result.network.targets[new])) == (
        [key[0]],
        [key[1]],
    )
    assert_undisturbed(project, result)


def test_a_grown_neuron_is_silent_at_first_and_then_learns(iris):
    grown = operations.grown(iris, HIDDEN)
    assert (list(grown.network.sources[12]), list(grown.network.targets[12])) == (INPUTS, OUTPUTS)
    assert_undisturbed(iris, grown)
    assert after(grown, 3).weights[grown.network.index[12, 9]] != 0


def test_shrinking_takes_the_neuron_with_least_say(iris):
    quiet = iris.with_weights({(6, output): 0.0 for output in OUTPUTS})
    shrunk = operations.shrunk(quiet, HIDDEN)
    assert [neuron.id for neuron in shrunk.network.hidden] == [5, 7, 8]
    assert_undisturbed(quiet, shrunk)
    with pytest.raises(NetworkError, match="last neuron"):
        operations.shrunk(iris, [5])


def test_a_layer_that_grows_tall_folds_and_the_network_keeps_its_shape():
    project = example("iris")
    for size in range(5, 27):
        project = operations.grown(project, columns_on_canvas(project)[1])
        piles = arranging.piles_of(project, columns_on_canvas(project)[1])
        assert len(piles) == (size if size <= 24 else 1)
        width, height = np.ptp(list(project.positions.values()), axis=0)
        assert width > 0.9 * height


def test_pruning_spares_the_frozen_and_each_neurons_strongest(iris):
    size = dict(zip(iris.network.parameters, abs(iris.weights), strict=True))
    by_size = sorted(iris.network.connections, key=size.get)
    assert operations.weakest(iris, 3 / 28) == set(by_size[:3])
    assert operations.weakest(operations.frozen(iris, by_size[:1], True), 2 / 28) == set(
        by_size[1:3]
    )
    bare = operations.removed(iris, cut=operations.weakest(iris, 1.0)).network
    assert [len(bare.sources[each]) for each in HIDDEN + OUTPUTS] == [1] * 7


def test_a_duplicate_computes_the_same_and_disturbs_nothing(iris):
    result = copying.duplicated(iris, [5, 6])
    weight = dict(zip(result.network.parameters, result.weights, strict=True))
    assert [weight[s, 13] for s in [0, *INPUTS]] == [weight[s, 6] for s in [0, *INPUTS]]
    assert_undisturbed(iris, result)
    assert_apart(result)


def test_a_whole_network_pasted_on_an_empty_canvas_predicts_the_same(iris):
    pasted = copying.pasted(emptied("iris"), copying.copied(iris, iris.network.by_id))
    assert_undisturbed(iris, pasted)


@pytest.mark.parametrize(
    "damage",
    [
        {"neurons": [], "spots": [], "keys": b"", "weights": b""},
        {"neurons": [{}]},
        {"spots": [[0, 0]]},
        {"spots": [[0, 0], [0, np.nan]]},
        {"keys": b"odd"},
        {"keys": Keys.of([(1, 2), (0, 3)]).codes.tobytes()},
        {"keys": Keys.of([(1, 2), (0, 1)]).codes.tobytes()},
        {"weights": bytes(8)},
    ],
)
def test_a_damaged_clip_is_refused(iris, damage):
    whole = copying.copied(iris, [1, 5])
    copying.pasted(iris, whole)
    for clip in (msgpack.encode(msgpack.decode(whole) | damage), whole[:-1]):
        with pytest.raises(NetworkError, match="cannot be read"):
            copying.pasted(iris, clip)


def test_tidy_restores_the_columns_and_keeps_unwired_layers_apart(iris):
    assert arranging.tidied(iris) is iris
    assert arranging.tidied(iris.moved({5: (70.0, -500.0)})).positions == iris.positions
    unwired = operations.added(
        operations.added(emptied("iris"), Kind.HIDDEN, many=True), Kind.HIDDEN, many=True
    )
    assert len(columns_on_canvas(arranging.tidied(unwired))) == 2


def test_aligning_never_overlaps(iris):
    aligned = arranging.aligned(iris, [1, 5], axis=0)
    (x1, y1), (x5, y5) = aligned.positions[1], aligned.positions[5]
    assert (x1, abs(y1 - y5)) == (x5, layout.ROW_GAP)
    assert (
        len(
            {y for e, (_, y) in arranging.aligned(iris, HIDDEN, 1).positions.items() if e in HIDDEN}
        )
        == 1
    )


def test_folding_a_category_and_unfolding_it_only_moves_neurons():
    project = example("penguins")
    project = replace(project, positions=layout.tidy(project.network, fold=False))
    islands = [n.id for n in project.network.inputs if n.feature.column == "island"]
    folded = arranging.folded(project, islands[:1])
    assert len({folded.positions[each] for each in islands}) == 1
    assert folded.network is project.network
    assert arranging.unfolded(folded, islands).positions == project.positions


def test_a_duplicated_block_stands_clear_of_its_original():
    project = example("rings").built((128,))
    block = project.network.hidden
    result = copying.duplicated(project, [neuron.id for neuron in block])
    upper, lower = layout.piles(result.network, result.positions, result.network.hidden)
    gap = result.positions[lower[0].id][1] - result.positions[upper[0].id][1]
    assert (upper, len(lower)) == (block, 128)
    assert gap > layout.extent(block)[1]
