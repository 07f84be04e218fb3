"""What the canvas paints: colours, numbers, folds and exports."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from neuropad.engine.base.formatting import number
from neuropad.engine.editing import operations
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.builtin import example
from neuropad.engine.project.project import Project
from neuropad.gui.canvas.paint_context import brief
from neuropad.gui.session.view_state import Spotlight
from support.canvas import hand_on
from support.projects import project_on
from support.windows import caught_up


def texts(pairs):
    return [text for text, _ in pairs]


def one_weight(weight):
    return example("curve").built([]).with_weights({(1, 2): weight})


def test_colour_gives_the_sign_and_thickness_the_size(window):
    def ink(weight):
        hand = hand_on(window, one_weight(weight))
        image, middle = hand.canvas.grab().toImage(), hand.on((1, 2))
        colours = [image.pixelColor(middle + QPoint(0, step)) for step in range(-8, 9)]
        return sum(colour.blue() - colour.red() for colour in colours)

    assert ink(1.0) > 2 * ink(0.3) > 0 > 2 * ink(-0.3) > ink(-1.0)


def test_an_empty_canvas_says_what_to_do(window, written):
    assert "Drag neurons here from the left" in texts(written(hand_on(window, Project())))


def test_weight_labels_never_overlap_and_follow_the_units(window, written):
    hand = hand_on(window, example("spiral"))
    plain = written(hand)
    hand.keys("W")
    labels = [each for each in written(hand) if each not in plain]
    assert len(labels) > 30
    assert not any(one.intersects(other) for (_, one), (_, other) in combinations(labels, 2))
    hand.document.open(project := one_weight(0.5))
    hand.document.look(original_units=True)
    assert project.original_weights[0] != pytest.approx(0.5, abs=0.02)
    assert {brief(each) for each in project.original_weights} <= set(texts(written(hand)))


def test_hovering_gives_weight_and_gradient_and_gradients_can_be_drawn(window, written, qtbot):
    hand = hand_on(window, one_weight(0.5))
    pictures = hand.canvas.scene.pictures
    hand.move(hand.on((1, 2)))
    qtbot.waitUntil(lambda: pictures.gradient is not None, timeout=20_000)
    gradient = number(pictures.gradient[1][0], 3, signed=True)
    assert {"weight +0.5", f"gradient {gradient}"} <= set(texts(written(hand)))
    hand.move(hand.at(2))
    qtbot.waitUntil(lambda: pictures.large is not None and pictures.large[0] == 2, timeout=20_000)
    hand.keys("D")
    caught_up(qtbot, window)
    assert "gradient" in texts(written(hand))


def test_dead_and_saturated_neurons_are_marked(window, written, qtbot):
    project = operations.changed(example("xor"), [3], activation=Activation.RELU)
    hand = hand_on(window, project.with_weights({(0, 3): -50.0, (0, 4): 50.0}))
    qtbot.waitUntil(lambda: len(hand.canvas.scene.pictures.ailments) == 2, timeout=20_000)
    boxes = dict(written(hand))
    assert boxes["dead"].contains(hand.at(3))
    assert boxes["saturated"].contains(hand.at(4))


@pytest.mark.parametrize(("backward", "text"), [(False, "0.75 →"), (True, "← 0.75")])
def test_a_spotlights_numbers_travel_the_right_way(window, written, backward, text):
    hand = hand_on(window, one_weight(0.5))
    hand.document.look(
        spotlight=Spotlight({1: 1.5}, 1 if backward else 2, {(1, 2): 0.75}, backward)
    )
    assert dict(written(hand))["1.5"].contains(hand.at(1))
    travel, xs = hand.canvas.travel, []
    travel.pause()
    for time in (0, travel.duration()):
        travel.setCurrentTime(time)
        xs.append(dict(written(hand))[text].center().x())
    assert (xs[1] < xs[0]) == backward


def test_a_skip_link_bends_round_the_neuron_in_its_way(window):
    hand = hand_on(window, example("curve").built([1], skip=True))
    assert hand.state.diagram.node_at(hand.state.camera.under(hand.on((1, 3)))) is None


def assert_tidy(hand):
    boxes = [hand.state.camera.rect(node.rect) for node in hand.state.diagram.nodes]
    assert all(QRectF(hand.canvas.rect()).contains(box) for box in boxes)
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))


def test_a_wide_table_opens_with_its_categories_folded_and_every_column_named(window, written):
    random = np.random.default_rng(0)
    levels = [4, 0, 5, 10, 0, 5, 5, 0, 4, 3, 0, 4, 0, 3, 3, 0, 4, 0, 2, 2, 2]  # 0 for numbers
    names = [*(f"applicant_{letter * 3}" for letter in "abcdefghijklmnopqrst"), "class"]
    table = pd.DataFrame(
        {
            name: random.choice([f"<{n} or none" for n in range(count)], 400)
            if count
            else random.normal(size=400)
            for name, count in zip(names, levels, strict=True)
        }
    )
    hand = hand_on(window, project_on(table, "class", (16,)))
    assert_tidy(hand)
    assert set(table.columns) - set(texts(written(hand))) == {"class"}
    hand.click(hand.at(1))
    assert len(hand.state.selected) == 4
    hand.keys("G")
    assert len(hand.state.diagram.nodes) == 20 + 3 + 16 + 1


def test_big_layers_open_as_blocks_and_the_view_says_what_it_leaves_out(window, written):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 65))).add_prefix("c")
    hand = hand_on(window, project_on(table, "c64", (128, 64)))
    assert_tidy(hand)
    assert {"64 inputs", "128 neurons", "strongest 464 of 16,448"} <= set(texts(written(hand)))
    assert np.abs(hand.document.project.weights[:16_448]).argmax() in hand.state.drawn


def test_a_hidden_neuron_keeps_its_name_beside_its_picture(window, written, qtbot):
    hand = hand_on(window, example("rings"))
    caught_up(qtbot, window)
    assert 3 in hand.canvas.scene.pictures.images
    assert "h1" in texts(written(hand))


def test_the_canvas_renders_to_svg_and_pdf(window, qtbot, tmp_path):
    hand = hand_on(window, example("iris"))
    qtbot.waitUntil(lambda: len(hand.canvas.scene.pictures.images) == 11, timeout=20_000)
    svg = QSvgGenerator()
    svg.setFileName(str(tmp_path / "network.svg"))
    svg.setSize(hand.canvas.size())
    for device in (svg, QPdfWriter(str(tmp_path / "network.pdf"))):
        with QPainter(device) as painter:
            hand.canvas.render(painter, QPoint())
    drawing = (tmp_path / "network.svg").read_text("utf-8")
    assert "petal width" in drawing
    assert drawing.count("<image") >= 11
    assert (tmp_path / "network.pdf").read_bytes().count(b"/Subtype /Image") >= 11


def test_gradient_mode_shows_the_gradients_of_biases_too(window, written, qtbot):
    hand = hand_on(window, one_weight(0.5).with_weights({(0, 2): 0.77}))
    assert "+0.77" in texts(written(hand))
    hand.keys("D")
    pictures = hand.canvas.scene.pictures
    qtbot.waitUntil(lambda: pictures.gradient is not None, timeout=20_000)
    shown = texts(written(hand))
    assert brief(pictures.gradient[1][1]) in shown
    assert "+0.77" not in shown


def test_a_weights_gradient_is_named_and_stays_where_an_error_would_travel(window, written):
    hand = hand_on(window, one_weight(0.5))
    hand.document.look(spotlight=Spotlight({1: 1.5}, 2, {(1, 2): 0.75}, backward=True))
    first = dict(written(hand))
    hand.canvas.travel.setCurrentTime(hand.canvas.travel.duration())
    assert dict(written(hand))["gradient 0.75"] == first["gradient 0.75"]
    assert "← 0.75" not in first
