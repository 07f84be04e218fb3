"""The inspector and its sliders."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from neuropad.engine.network.activation import Activation
from neuropad.engine.project.builtin import example
from support.canvas import LEFT, hand_on
from support.projects import project_on


@pytest.fixture
def hand(window):
    return hand_on(
        window, example("rings").with_weights({(1, 3): -0.8, (2, 3): 1.74, (0, 3): -1.37})
    )


def inspect(hand, neurons=(), connections=()):
    hand.state.select(neurons, connections)
    hand.look()
    return hand.window.workspace.panel("inspector")


def weight(hand, key):
    return hand.document.project.weights[hand.network.index[key]]


def enter(slider, text):
    slider.field.selectAll()
    QTest.keyClicks(slider.field, text)
    QTest.keyClick(slider.field, Qt.Key.Key_Return)


def choose(hand, chooser, text):
    chooser.activated.emit(chooser.findText(text))
    hand.look()


def test_the_formula_follows_a_typed_weight_and_bad_text_changes_nothing(hand):
    inspector = inspect(hand, [3])
    assert inspector.formula.text() == "tanh(−0.8·x + 1.74·y − 1.37), scaled"
    enter(inspector.sliders["from x"], "12,5")
    enter(inspector.sliders["bias"], "nan")
    hand.look()
    assert inspector.formula.text() == "tanh(12.5·x + 1.74·y − 1.37), scaled"
    assert inspector.sliders["from x"].reach > 12.5
    assert "not a number" in hand.window.notice.text.text()
    assert inspector.sliders["bias"].field.text() == "−1.37"


def test_one_drag_of_a_slider_is_one_step(hand):
    control = inspect(hand, connections=[(1, 3)]).sliders["weight"]
    slider = control.slider
    QTest.mousePress(slider, LEFT, pos=slider.rect().center())
    for x in (slider.width() * 3 // 4, slider.width() + 50):
        QTest.mouseMove(slider, QPoint(x, 8))
    QTest.mouseRelease(slider, LEFT)
    assert weight(hand, (1, 3)) == 5
    assert len(hand.document.undo_stack.done) == 1


def test_weights_are_typed_and_slid_in_original_units(window):
    area = np.linspace(500, 3000, 30).round()
    hand = hand_on(
        window,
        project_on(pd.DataFrame({"area": area, "price": 200 * area + area % 7}), "price", ()),
    )
    inspector = inspect(hand, [2])
    inspector.units.click()
    hand.look()
    assert 400 <= inspector.sliders["from area"].reach <= 2000
    enter(inspector.sliders["from area"], "200")
    enter(inspector.sliders["bias"], "0")
    estimate = hand.document.project.predictor.estimates(pd.DataFrame({"area": [2500.0]}))
    assert estimate.item() == pytest.approx(500_000)


def test_many_neurons_are_set_together(hand):
    inspect(hand, [3]).muted.click()
    inspector = inspect(hand, [3, 4])
    assert inspector.muted.checkState() == Qt.CheckState.PartiallyChecked
    inspector.muted.click()
    inspector.frozen.click()
    hand.look()
    enter(inspector.sliders["all biases"], "2")
    choose(hand, inspector.activation, "ReLU")
    for each in (3, 4):
        assert (hand.network[each].muted, hand.network[each].activation) == (True, Activation.RELU)
        assert weight(hand, (0, each)) == 2
    assert hand.network.frozen == {(source, each) for source in (0, 1, 2) for each in (3, 4)}


def test_a_threshold_neuron_shows_its_step_and_owns_up_to_its_slope(hand, qtbot):
    inspector = inspect(hand, [3])
    assert not inspector.note.isVisible()
    choose(hand, inspector.activation, "threshold")
    assert inspector.note.isVisible()
    assert "surrogate gradient" in inspector.note.text()
    qtbot.waitUntil(lambda: inspector.curve.values is not None, timeout=20_000)
    assert set(inspector.curve.values) == {0, 1}


def test_an_input_is_rebound(hand):
    choose(hand, inspect(hand, [1]).feature, "Reads y")
    assert (hand.network[1].label, hand.network[2].label) == ("y", "x")


def test_a_bias_slider_reaches_far_enough_to_cancel_unscaled_inputs(window):
    project = example("iris").with_settings(scaling=False).with_weights({(1, 5): 6.0})
    slider = inspect(hand_on(window, project), [5]).sliders["bias"]
    assert slider.reach > 6 * project.data.table["sepal length"].max()


def test_tab_goes_through_the_weights_and_on_round_the_window(hand, window):
    fields = [each.field for each in inspect(hand, [3]).sliders.values()]
    visited = []
    for _ in range(100):
        window.focusNextChild()
        if window.focusWidget() is window.canvas:
            break
        visited.append(window.focusWidget())
    assert window.workspace.panel("inspector").activation in visited
    assert [each for each in visited if each in fields] == fields
