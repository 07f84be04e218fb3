"""Networks for ordinary tables, at 1280 by 720: how they fill the canvas and what stands out."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QRectF

from neuropad.gui.canvas.paint_context import brief
from neuropad.gui.kit import theme
from support.canvas import Hand
from support.projects import project_on
from support.windows import caught_up

UNIT = "(kg in a cubic metre of the mixture)"


def network_of(numbers, categories, hidden, classes):
    rng = np.random.default_rng(0)
    table = {f"measured part {n} {UNIT}": rng.normal(size=60) for n in range(numbers)}
    table |= {f"kind {n}": list("abc") * 20 for n in range(categories)}
    table["y"] = [f"class {n % classes}" for n in range(60)]
    return project_on(pd.DataFrame(table), "y", hidden)


@pytest.fixture
def shown(qtbot, window):
    def show(project):
        window.resize(1280, 720)
        window.welcome.hide()
        window.document.open(project)
        caught_up(qtbot, window)
        return Hand(window)

    return show


def boxes(hand):
    return [hand.state.camera.rect(node.rect) for node in hand.state.diagram.nodes]


def assert_whole_and_apart(hand):
    assert all(map(QRectF(hand.canvas.rect()).contains, boxes(hand)))
    assert not any(one.intersects(other) for one, other in combinations(boxes(hand), 2))


@pytest.mark.parametrize("shape", [(11, 0, (16,), 3), (6, 13, (16,), 2)], ids=["11", "45"])
def test_it_fills_the_canvas_with_every_name_and_grows_when_presented(qtbot, shown, written, shape):
    hand = shown(project := network_of(*shape))
    network = project.network
    wanted = {neuron.label for neuron in network.hidden}
    wanted |= {brief(project.weights[network.index[0, neuron.id]]) for neuron in network.hidden}
    heights = []
    for presenting in (False, True):
        theme.apply(presenting)
        caught_up(qtbot, hand.window)
        texts = [text for text, _ in written(hand)]
        assert wanted <= set(texts)
        parts = [text for text in texts if text.startswith("mea")]
        assert len(set(parts)) == shape[0]
        assert_whole_and_apart(hand)
        whole = hand.state.camera.rect(hand.state.diagram.bounds)
        assert whole.width() > 0.55 * hand.canvas.width()
        assert whole.height() > 0.8 * hand.canvas.height()
        heights.append(np.array([box.height() for box in boxes(hand)]))
    assert heights[0].min() >= 15
    assert (heights[1] > 1.25 * heights[0]).all()


def test_neurons_placed_anywhere_are_fitted_without_being_moved_or_piled_up(shown):
    project, rng = network_of(5, 0, (9, 4), 3), np.random.default_rng(1)
    cells = [(100.0 * x, 80.0 * y) for x in range(6) for y in range(14)]
    for _ in range(4):
        spots = [cells[place] for place in rng.permutation(len(cells))]
        hand = shown(placed := project.moved(dict(zip(project.positions, spots, strict=False))))
        assert hand.document.project.positions == placed.positions
        assert_whole_and_apart(hand)


def test_dragging_snapping_and_dropping_follow_the_pointer_on_a_stretched_canvas(shown):
    hand = shown(network_of(11, 0, (16,), 3))
    camera, first, second = hand.state.camera, *(n.id for n in hand.network.hidden[:2])
    assert abs(camera.across / camera.down - 1) > 0.05
    aim = hand.at(first) + QPoint(130, 7)
    hand.drag(hand.at(first), aim)
    assert abs(hand.at(first).x() - aim.x()) <= 1
    hand.drag(hand.at(second), QPoint(aim.x() + 5, aim.y() + 70))
    positions = hand.document.project.positions
    assert positions[second][0] == positions[first][0]
    spot = QPoint(hand.at(hand.network.outputs[0].id).x(), hand.canvas.height() - 45)
    hand.drop("hidden neuron", spot)
    assert (hand.at(hand.network.hidden[-1].id) - spot).manhattanLength() <= 10
    for neuron in hand.network.hidden[2:16]:
        port = hand.state.camera.under(hand.port(neuron.id).toPointF())
        assert hand.state.diagram.port_at(port, hand.state.slack(11)).id == neuron.id


@pytest.mark.parametrize("way", ["move", "click"])
def test_a_neuron_brings_out_its_weights_and_dims_the_rest(shown, written, way):
    hand = shown(project := network_of(11, 0, (16,), 3))
    network, index = project.network, project.network.index
    chosen, other = network.hidden[5].id, network.hidden[9].id

    def ink():
        image = hand.canvas.grab(boxes(hand)[hand.state.diagram.places_of([other])[0]].toRect())
        return 255 - np.frombuffer(bytes(image.toImage().constBits()), np.uint8).mean()

    usual = ink()
    getattr(hand, way)(hand.at(chosen))
    if way == "click":
        hand.move(QPoint(3, 3))
    tags = written(hand)
    for source in network.sources[chosen]:
        text, level = brief(project.weights[index[source, chosen]]), hand.at(source).y()
        assert any(each == text and abs(box.center().y() - level) <= 1 for each, box in tags)
    assert ink() < 0.7 * usual


def test_a_folded_neuron_that_another_panel_chooses_is_named(shown, written):
    hand = shown(network_of(4, 0, (40,), 2))
    assert "h23" not in dict(written(hand))
    hand.document.look(neurons=frozenset([hand.network.hidden[22].id]))
    assert "h23" in dict(written(hand))
